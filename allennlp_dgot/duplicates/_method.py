"""From texts to scored pairs and a cut-off: within a list, or between two."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Optional

import numpy as np

from allennlp_dgot.duplicates._groups import Graph
from allennlp_dgot.duplicates._neighbours import (
    cosines,
    distinct_pairs,
    in_parts,
    near_pairs,
    nearest_pairs,
)
from allennlp_dgot.duplicates._same import ListOdds, cut_off, logit
from allennlp_dgot.duplicates._spelling import Frequencies, Spellings
from allennlp_dgot.duplicates._topics import topic_graph
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import READY_MODELS, Scorer
from allennlp_dgot.runtime import FolderBackend

# Only an exact copy scores 1, and so comes first.
_BEST_OF_OTHERS = 0.9999
_FEWEST_REREADS = 2000
_MOST_SHARING_A_CODE = 4
_CONTEXT = 10
_LONG_LIST = 200_000


@dataclass(frozen=True)
class Method:
    """The arguments of `dedupe` that have these names."""

    level: str = "same"
    scores: Optional[str] = None
    candidates: Optional[int] = None
    rereads: Optional[float] = None

    def __post_init__(self) -> None:
        if self.level not in ("same", "topic"):
            raise InputError(f"--level is same or topic, not {self.level!r}")
        if self.scores not in (None, "list", "model"):
            raise InputError(f"--scores is list or model, not {self.scores!r}")
        if self.candidates is not None and self.candidates < 1:
            raise InputError("--candidates must be at least 1")
        if not 0 <= (self.rereads or 0) < 1e6:
            raise InputError("--rereads is a number of pairs for each text, such as 5")
        if self.level == "topic" and (self.scores == "model" or self.rereads is not None):
            raise InputError(
                "topics come from the list alone; with --level topic leave out --rereads, "
                "--scores and --calibration"
            )

    def count(self, size: int) -> int:
        return self.candidates or (20 if size <= _LONG_LIST else 10)

    def uses_model_scores(self, scorer: Scorer) -> bool:
        if self.scores or self.level == "topic":
            return self.scores == "model"
        is_like_ours = isinstance(_for_lists(scorer), FolderBackend) or scorer.name in READY_MODELS
        return not is_like_ours or _is_calibrated(scorer)

    def graph(
        self,
        work: Work,
        texts: Sequence[str],
        vectors: np.ndarray,
        pairs: Optional[np.ndarray] = None,
        frequencies: Optional[Frequencies] = None,
        rereads: Optional[int] = None,
    ) -> tuple[Graph, float]:
        """The scores of `pairs`, or of the list's near pairs, and the cut-off for them.

        `frequencies` are those of a longer list that the texts are from.
        """
        size, scorer = len(texts), work.scorer
        if self.level == "topic":
            return topic_graph(vectors, self.count(size))
        found = near_pairs(vectors, self.count(size)) if pairs is None else pairs
        if self.uses_model_scores(scorer):
            scores = self._model_scores(work, texts, vectors, found)
            return Graph(size, found, _stored(scores), complete=True), scorer.threshold
        if not len(found):
            return Graph(size, found, np.empty(0, np.float32)), 0.5
        spellings = Spellings(texts)
        frequencies = frequencies or Frequencies(spellings)
        if pairs is None:
            scored = found = distinct_pairs(
                size, found, spellings.sharing_a_code(_MOST_SHARING_A_CODE)
            )
            wanted = None
        else:
            scored = distinct_pairs(size, pairs, near_pairs(vectors, _CONTEXT))
            wanted = np.searchsorted(scored @ [size, 1], pairs @ [size, 1])
        even = np.array((scorer if _is_calibrated(scorer) else _for_lists(scorer)).threshold)
        scores, is_apart = ListOdds(scored, vectors, spellings, frequencies).scores(
            lambda some: logit(work.scores(texts, some)) - logit(even),
            self._budget(size) if rereads is None else rereads,
            wanted,
        )
        graph = Graph(size, found, _stored(scores), is_apart=is_apart)
        return graph, cut_off(found, scores, size, frequencies.texts)

    def between(
        self, work: Work, ours: Sequence[str], theirs: Sequence[str], both_ways: bool
    ) -> tuple[Graph, float]:
        """In the graph `theirs` follow `ours`, and each pair has one of each."""
        if self.level == "topic":
            raise InputError("--level topic groups one list; for topics that last, use --index")
        texts = sorted({*ours, *theirs}, key=lambda text: (len(text), text))
        numbers = {text: number for number, text in enumerate(texts)}
        first, second = (np.array([numbers[text] for text in side]) for side in (ours, theirs))
        place1, place2 = np.full((2, len(texts)), -1)
        place1[first], place2[second] = np.arange(len(ours)), np.arange(len(theirs))
        vectors, spellings, count = work.vectors(texts), Spellings(texts), self.count(len(ours))
        coded = spellings.sharing_a_code(_MOST_SHARING_A_CODE)
        coded = np.concatenate([coded, coded[:, ::-1], first[:, None].repeat(2, axis=1)])
        coded = np.stack([place1[coded[:, 0]], place2[coded[:, 1]]], axis=1)
        parts = [nearest_pairs(vectors[first], vectors[second], count), coded[coded.min(1) >= 0]]
        if both_ways:
            parts.append(nearest_pairs(vectors[second], vectors[first], -(-count // 4))[:, ::-1])
        size = len(ours) + len(theirs)
        pairs = distinct_pairs(size, np.concatenate(parts) + [0, len(ours)])
        # A long bank matters only where it is near the list.
        used, ends = np.unique(np.concatenate([first, second])[pairs], return_inverse=True)
        ends = np.sort(ends.reshape(-1, 2))
        graph, least = self.graph(
            work,
            [texts[number] for number in used.tolist()],
            vectors[used],
            distinct_pairs(len(used), ends),
            Frequencies(spellings),
        )
        is_other, scores = ends[:, 0] != ends[:, 1], np.ones(len(pairs), np.float32)
        places = np.searchsorted(graph.pairs @ [len(used), 1], ends[is_other] @ [len(used), 1])
        scores[is_other] = graph.scores[places]
        return Graph(size, pairs, scores), least

    def _budget(self, size: int) -> int:
        if self.rereads is not None:
            return int(np.ceil(self.rereads * size))
        return max(_FEWEST_REREADS, min(size // 2, 5000 + size // 100))

    def _model_scores(
        self, work: Work, texts: Sequence[str], vectors: np.ndarray, pairs: np.ndarray
    ) -> np.ndarray:
        scorer = work.scorer
        if scorer.is_separable and scorer.backend.rereads is not None:
            most, scores = self._budget(len(texts)), _encoded_scores(work, texts, pairs, np.inf)
            due = np.sort(np.argsort(-scores, kind="stable")[:most])
            scores[due] = work.scores(texts, pairs[due])
            return scores
        # Such a model has no estimate for a pair that it does not read.
        most = len(pairs) if self.rereads is None else self._budget(len(texts))
        due = np.sort(np.argsort(-cosines(vectors, pairs), kind="stable")[:most])
        scores = np.zeros(len(pairs))
        is_separable = scorer.is_separable
        scores[due] = (
            _encoded_scores(work, texts, pairs[due], 0.0)
            if is_separable
            else work.scores(texts, pairs[due])
        )
        return scores


def _for_lists(scorer: Scorer) -> Any:
    return getattr(scorer.backend, "for_lists", scorer.backend)


def _is_calibrated(scorer: Scorer) -> bool:
    return scorer.threshold != scorer.backend.threshold


def _stored(scores: np.ndarray) -> np.ndarray:
    return scores.clip(0, _BEST_OF_OTHERS).astype(np.float32)


def _encoded_scores(
    work: Work, texts: Sequence[str], pairs: np.ndarray, reread_from: float
) -> np.ndarray:
    """Of many pairs a text. Each worker gets one share, and encodes the texts of that once."""

    def task(some: np.ndarray) -> tuple:
        used, ends = np.unique(some, return_inverse=True)
        own = [texts[number] for number in used.tolist()]
        return work.scorer, own, ends.reshape(-1, 2), work.workers.is_here, reread_from

    shares = in_parts(pairs, max(1, -(-len(pairs) // work.workers.slots)))
    return np.concatenate([np.empty(0), *work.workers.map(_compared, map(task, shares))])


def _compared(task: tuple) -> np.ndarray:
    scorer, texts, pairs, shown, reread_from = task
    return scorer.score_encoded(scorer.encode(texts, shown), pairs, shown, reread_from)

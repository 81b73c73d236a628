"""A probability for each candidate pair of texts.

Scores start as estimates. `check` has the cross-encoder read some pairs, and replaces theirs.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple, Optional

import numpy as np

from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.candidates import Candidates
from allennlp_dgot.duplicates.blocking.neighbours import cosines
from allennlp_dgot.duplicates.scoring.graph import Graph, Linkage
from allennlp_dgot.duplicates.scoring.topics import topic_graph
from allennlp_dgot.inference import Scorer

# Only the very same text scores 1, and so comes before a copy in other capitals.
BEST_OF_OTHERS = 0.9999
# Two texts that cannot both be true, as of two sizes of one product, get half the threshold.
MOST_IF_IN_CONFLICT = 0.25
# The cross-encoder can lift a pair over the threshold from about this estimate.
_PROMISING = 0.03
# So many pairs are read in some seconds, and so are read whether or not a group needs them.
_FREE_CHECKS, _FREE_CHECKS_A_TEXT, _FREE_CHARACTERS = 2000, 5, 500_000


@dataclass(frozen=True)
class Earlier:
    """What is known of the texts that an index holds already."""

    texts: int = 0
    grouped: int = 0
    """How many of them share their group with another."""
    level_counts: Optional[np.ndarray] = None
    """What `ColumnEvidence` has of this name, summed over the earlier rows."""


class ColumnWeight(NamedTuple):
    """What was learned of one column: the factors by which its cells change a pair's odds."""

    header: str
    kind: str
    if_equal: float
    """For a value of typical rarity."""
    if_different: float


@dataclass(frozen=True)
class ColumnEvidence:
    """What each column of a table says."""

    weights: dict[str, np.ndarray]
    """Under each header, the log-likelihood ratio that the column gives each pair."""
    level_counts: np.ndarray
    """How many duplicates each column has at each level of similarity."""
    learned: list[ColumnWeight]


class PairScores:
    """The current score of each candidate pair."""

    threshold: float
    _linkage = Linkage.AVERAGE
    _weights: Optional[np.ndarray] = None

    def __init__(self, work: Work, candidates: Candidates, is_copy: np.ndarray) -> None:
        self._work, self._candidates, self._is_copy = work, candidates, is_copy
        self._scores = np.zeros(len(candidates.pairs))
        texts, copied = candidates.texts, candidates.pairs[is_copy].tolist()
        are_equal = [texts[one] == texts[other] for one, other in copied]
        self._scores_of_copies = np.where(are_equal, 1, BEST_OF_OTHERS)
        self._is_checked = is_copy.copy()
        self._is_apart = np.zeros(len(candidates.pairs), bool)
        self._is_opposed = self._is_apart.copy()
        self._settled = np.full(len(candidates.pairs), np.nan, np.float32)
        self._free_checks = min(_FREE_CHECKS, _FREE_CHECKS_A_TEXT * candidates.new)

    def graph(self) -> Graph:
        scores = np.where(np.isnan(self._settled), self._scores, self._settled)
        scores = scores.clip(0, BEST_OF_OTHERS)
        scores[self._is_copy] = self._scores_of_copies
        return Graph(
            size=len(self._candidates.texts),
            pairs=self._candidates.pairs,
            scores=scores.astype(np.float32),
            linkage=self._linkage,
            is_apart=(self._is_apart | (self._settled == 0)) & ~self._is_copy,
            is_checked=None if self._is_checked.all() else self._is_checked.copy(),
            is_opposed=self._is_opposed,
            weights=self._weights,
        )

    def copy(self) -> "PairScores":
        """Scores that can be checked further while these stay as they are."""
        copied = copy(self)
        copied._scores, copied._is_apart = self._scores.copy(), self._is_apart.copy()
        copied._is_checked = self._is_checked.copy()
        return copied

    def check(self, places: np.ndarray) -> None:
        """Have the paraphrase model read the pairs at these places."""
        self._scores[places] = self._checked_scores(places)
        self._is_checked[places] = True

    def settle(self, places: np.ndarray, scores: np.ndarray) -> None:
        """Give these pairs scores that no model changes. Those with 0 never share a group."""
        self._settled = self._settled.copy()
        self._settled[places], self._is_checked[places] = scores, True

    def evidence(self) -> Optional[ColumnEvidence]:
        """None unless the texts are rows of several columns."""
        return None

    def promising(self) -> np.ndarray:
        """The places of the pairs that are worth reading even if they join no rows yet."""
        return self._best_estimates()

    def _checked_scores(self, places: np.ndarray) -> np.ndarray:
        return self._read(places)

    def _best_estimates(self) -> np.ndarray:
        best = self._best_for_free()
        return best[self._scores[best] >= _PROMISING]

    def _best_for_free(self) -> np.ndarray:
        best = np.argsort(-self._scores, kind="stable")[: self._free_checks]
        texts, pairs = self._candidates.texts, self._candidates.pairs[best].tolist()
        characters = np.cumsum([len(texts[one]) + len(texts[other]) for one, other in pairs])
        return best[characters <= _FREE_CHARACTERS]

    def _read(self, places: np.ndarray, scorer: Optional[Scorer] = None) -> np.ndarray:
        return self._work.scores(self._candidates.texts, self._candidates.pairs[places], scorer)


class JoinedScores(PairScores):
    """The scores of pairs of several kinds. Each part has the places of its pairs, and theirs.

    Where two parts have a pair, the later one counts.
    """

    def __init__(
        self,
        work: Work,
        candidates: Candidates,
        is_copy: np.ndarray,
        parts: Sequence[tuple[np.ndarray, PairScores]],
    ) -> None:
        super().__init__(work, candidates, is_copy)
        self._parts, self.threshold = parts, parts[0][1].threshold
        for places, part in parts:
            self._is_opposed[places] = part._is_opposed
            self._is_checked[places] = part._is_checked
        self._gather()

    def copy(self) -> PairScores:
        copied = super().copy()
        assert isinstance(copied, JoinedScores)
        copied._parts = [(places, part.copy()) for places, part in self._parts]
        return copied

    def evidence(self) -> Optional[ColumnEvidence]:
        return self._parts[0][1].evidence()

    def promising(self) -> np.ndarray:
        return np.concatenate([places[part.promising()] for places, part in self._parts])

    def check(self, places: np.ndarray) -> None:
        for own, part in self._parts:
            if len(among_own := np.flatnonzero(np.isin(own, places) & ~part._is_checked)):
                part.check(among_own)
        self._is_checked[places] = True
        self._gather()

    def _gather(self) -> None:
        for places, part in self._parts:
            self._scores[places], self._is_apart[places] = part._scores, part._is_apart


class ModelScores(PairScores):
    """The scores of `dgot score`, which depend on no other row."""

    # These scores know nothing of the list, so a group is only as good as its worst pair.
    _linkage = Linkage.COMPLETE

    def __init__(self, work: Work, candidates: Candidates, is_copy: np.ndarray) -> None:
        super().__init__(work, candidates, is_copy)
        scorer = work.scorer
        self.threshold = scorer.threshold
        self._has_estimates = scorer.is_separable and scorer.backend.rereads is not None
        if self._has_estimates and len(candidates.pairs):
            self._scores = work.encoded_scores(candidates.texts, candidates.pairs, np.inf)

    def promising(self) -> np.ndarray:
        candidates = self._candidates
        if not self._has_estimates:
            return np.argsort(-cosines(candidates.vectors, candidates.pairs), kind="stable")
        return self._best_for_free()

    def _checked_scores(self, places: np.ndarray) -> np.ndarray:
        if self._work.scorer.is_separable and not self._has_estimates:
            pairs = self._candidates.pairs[places]
            return self._work.encoded_scores(self._candidates.texts, pairs, 0.0)
        return super()._checked_scores(places)


class TopicScores(PairScores):
    """Scores that come from the list alone, on pairs of their own. No model checks them."""

    def __init__(self, work: Work, candidates: Candidates, count: int) -> None:
        super().__init__(work, candidates, np.zeros(len(candidates.pairs), bool))
        self._graph, self.threshold = topic_graph(candidates.vectors, count)

    def graph(self) -> Graph:
        return self._graph

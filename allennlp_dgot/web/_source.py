"""What is under review, whichever command wrote it: distinct texts, and scored pairs of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Optional

import numpy as np

from allennlp_dgot.inference import Scorer
from allennlp_dgot.tables import not_a_formula
from allennlp_dgot.text import tidy

Answers = Mapping[tuple[int, int], int]
"""1 or 0 for pairs of the texts' numbers, lower first."""

SHARE = "share_"
"""What stands before a header in the field of that column's share."""


def _key(text: str) -> str:
    # CSV puts an apostrophe before what looks like a formula, and it stays when read back.
    return not_a_formula(tidy(text))


class Source(ABC):
    """Identical texts have one number, and the id of their first row."""

    kind: str
    has_groups = False
    """Whether the file has groups of its own, which a `cut` of None stands for."""
    min_score: float
    """The cut-off to start from. This and `scores` are known once `compare` has run."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.ids: list[str] = []
        self.counts: list[int] = []
        self._numbers: dict[str, int] = {}
        self._keys, self.scores = np.empty(0, np.int64), np.empty(0)
        self._shares: dict[str, np.ndarray] = {}

    def _add(self, identifier: str, text: str) -> int:
        number = self._numbers.setdefault(_key(text), len(self.texts))
        if number == len(self.texts):
            self.texts.append(text)
            self.ids.append(identifier)
            self.counts.append(0)
        return number

    def number(self, text: str) -> Optional[int]:
        return self._numbers.get(_key(text))

    def _set_scores(
        self, pairs: np.ndarray, scores: np.ndarray, shares: Mapping[str, np.ndarray]
    ) -> None:
        """`shares` has, under the header of each compared column, its share of each score."""
        keys = pairs.min(axis=1) * len(self.texts) + pairs.max(axis=1)
        differ = pairs[:, 0] != pairs[:, 1]
        keys, first = np.unique(keys[differ], return_index=True)
        # In this order, since another thread may be looking a pair up.
        self.scores = scores[differ][first]
        self._shares = {header: own[differ][first] for header, own in shares.items()}
        self._keys = keys

    def pair(self, index: Any) -> Any:
        """The numbers of the texts that `scores[index]` belongs to."""
        return divmod(self._keys[index], len(self.texts))

    def indices(self, pairs: Iterable[tuple[int, int]]) -> np.ndarray:
        """Where in `scores` each pair stands, or -1."""
        keys = np.array([min(p) * len(self.texts) + max(p) for p in pairs], np.int64)
        if not len(known := self._keys):
            return np.full(len(keys), -1)
        places = np.searchsorted(known, keys).clip(max=len(known) - 1)
        return np.where(known[places] == keys, places, -1)

    def scores_of(self, pairs: Iterable[tuple[int, int]]) -> list[Optional[float]]:
        return [None if at < 0 else float(self.scores[at]) for at in self.indices(pairs)]

    def shares_of(self, pair: tuple[int, int]) -> dict[str, float]:
        """Empty unless the pair was scored on several columns."""
        [at] = self.indices([pair])
        known = ((header, float(own[at])) for header, own in self._shares.items() if at >= 0)
        return {header: round(share, 3) for header, share in known if not np.isnan(share)}

    @abstractmethod
    def compare(self, scorer: Scorer) -> None:
        """Find the scores. This is the slow step."""

    @abstractmethod
    def heads(self, cut: Optional[float], answers: Answers) -> np.ndarray:
        """For each text, the number of its group's representative."""

    @abstractmethod
    def table(
        self, cut: Optional[float], answers: Answers, heads: np.ndarray
    ) -> Iterator[dict[str, Any]]:
        """The file's rows, corrected."""


def components(size: int, pairs: Any) -> np.ndarray:
    """For each of `size` texts, the lowest number that `pairs` connect it to."""
    pairs, lowest = np.array(pairs, np.int64).reshape(-1, 2), np.arange(size)
    while len(pairs := pairs[lowest[pairs[:, 0]] != lowest[pairs[:, 1]]]):
        roots = lowest[pairs]
        np.minimum.at(lowest, roots.max(axis=1), roots.min(axis=1))
        while (lowest != lowest[lowest]).any():
            lowest = lowest[lowest]
    return lowest


def best_of_groups(groups: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """For each text, the first of its group that has the most merit."""
    order = np.argsort(-merit, kind="stable")
    _, first, inverse = np.unique(groups[order], return_index=True, return_inverse=True)
    heads = np.empty(len(groups), np.int64)
    heads[order] = order[first][inverse]
    return heads


def answered(answers: Answers, label: int) -> list[tuple[int, int]]:
    return [pair for pair, given in answers.items() if given == label]

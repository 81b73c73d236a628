"""What scoring gives, and grouping takes: a sparse graph of scores."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates.blocking.neighbours import places_among

LEAST_WEIGHT = 0.2
"""In a graph with weights, that of a pair of which nothing is known. Tables with gaps chose it."""


class Linkage(Enum):
    """How alike two groups are, given the scores between their texts."""

    AVERAGE = auto()
    COMPLETE = auto()
    """As their worst pair."""
    SINGLE = auto()
    """One pair that reaches the cut-off joins them, unless another pair is apart."""
    TREE = auto()
    """A score is mostly the height at which its texts join a tree, so any pair speaks for all."""


@dataclass(frozen=True)
class Graph:
    """Scored pairs of `size` texts. Each pair stands once, with its lower number first."""

    size: int
    pairs: np.ndarray
    scores: np.ndarray
    linkage: Linkage = Linkage.AVERAGE
    is_apart: Optional[np.ndarray] = None
    """The pairs, such as opposites, that share no group unless they score the cut-off."""
    is_checked: Optional[np.ndarray] = None
    """The pairs that the paraphrase model has read. None if none needs to be."""
    is_opposed: Optional[np.ndarray] = None
    """The pairs that cannot both be true, as of two sizes."""
    weights: Optional[np.ndarray] = None
    """How much each pair counts in an average, up to 1. None if all count the same."""

    def unchecked(self, places: np.ndarray) -> np.ndarray:
        """Those of some places of pairs that the paraphrase model has still to read."""
        return places[:0] if self.is_checked is None else places[~self.is_checked[places]]

    def best_first(self, places: np.ndarray) -> np.ndarray:
        return places[np.argsort(-self.scores[places], kind="stable")]

    def reaching(self, threshold: float) -> np.ndarray:
        """The places of the pairs with at least this score, best first."""
        return self.best_first(np.flatnonzero(self.scores >= threshold))

    @cached_property
    def floors(self) -> np.ndarray:
        """Each text's lowest score, which stands in for those of its pairs that were not scored."""
        floors = np.ones(self.size, self.scores.dtype)
        for side in () if self.linkage is Linkage.TREE else self.pairs.T:
            np.minimum.at(floors, side, self.scores)
        return floors

    def capped(self, threshold: float) -> int:
        """The number of texts with as many duplicates as candidates, which may have more."""
        if self.linkage in (Linkage.SINGLE, Linkage.TREE):
            return 0
        tried = np.bincount(self.pairs.ravel(), minlength=self.size)
        return int(((self.floors >= threshold) & (tried > 0) & (tried < self.size - 1)).sum())

    def scores_between(self, ones: np.ndarray, others: np.ndarray) -> list[Optional[float]]:
        """For pairs of texts: 1 for a text with itself, and None if they were not compared."""
        places = places_among(np.sort(np.stack([ones, others], axis=1)), self.pairs, self.size)
        scores = np.where(ones == others, 1, np.append(self.scores, np.nan)[places])
        return [None if np.isnan(score) else score for score in scores.tolist()]

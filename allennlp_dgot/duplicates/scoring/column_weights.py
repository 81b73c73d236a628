"""How much each column counts, learned from the table with no labels (Fellegi and Sunter 1969).

A column's similarities fall into levels. The weight of a level is the log of its share among
duplicates, m, over its share among all pairs, u. The shares u are counted on random pairs, and the
shares m are found by expectation-maximisation.
"""

from collections.abc import Sequence
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates.scoring.similarities import EXACT_ROLES, MOST_IF_UNEQUAL, Values

_EDGES = np.array([0.15, 0.35, 0.55, 0.75, (1 + MOST_IF_UNEQUAL) / 2])
_CENTRES = np.array([0.07, 0.25, 0.45, 0.65, 0.85])
CLOSE, EQUAL, EMPTY = 3, 5, 6
"""Three of the levels. The last is that of a pair with an empty cell."""
# What is expected of any column before the table is seen, and the number of pairs that this is
# worth. A table of a few rows gets little else.
USUAL_M = np.array([0.04, 0.04, 0.06, 0.11, 0.2, 0.55])
_USUAL_U = np.array([0.85, 0.1, 0.03, 0.01, 0.005, 0.005])
_USUAL_PAIRS, _UNSEEN_ROWS = 20, 50
# The user has named the column, so duplicates are taken to agree in it at least this often.
_LEAST_AGREEMENT = 0.5
_ROUNDS = 12
# A person's answer is surer than an estimate, and there are few.
_PAIRS_AN_ANSWER = 3


def levels_of(similarities: np.ndarray) -> np.ndarray:
    levels = np.searchsorted(_EDGES, similarities).astype(np.int8)
    return np.where(np.isnan(similarities), np.int8(EMPTY), levels)


def chance_shares(values: Values, of_random: np.ndarray, of_candidates: np.ndarray) -> np.ndarray:
    """A column's shares u. Random pairs miss the rare levels, which the candidates then show."""
    among_random = level_counts(levels_of(of_random)) + _UNSEEN_ROWS * _USUAL_U / 10
    filled = values.counts.sum() + _UNSEEN_ROWS
    among_candidates = (level_counts(levels_of(of_candidates)) + 1) / (filled**2 / 2)
    return np.maximum(among_random / among_random.sum(), among_candidates)


class ColumnWeights:
    """Log-likelihood ratios of the `similarities` of some pairs, whose shape is (columns, pairs).

    `earlier` holds the `counts` of an index's earlier rows.
    """

    def __init__(
        self,
        columns: Sequence[Values],
        u: np.ndarray,
        pairs: np.ndarray,
        similarities: np.ndarray,
        earlier: Optional[np.ndarray] = None,
    ) -> None:
        self._u, self._pairs, self._similarities = u, pairs, similarities
        self.levels = levels_of(similarities)
        is_exact = [[values.role in EXACT_ROLES] for values in columns]
        self.bounds = np.where(is_exact, EQUAL, CLOSE)
        """Cells differ below this level. A date that is a digit apart may be a series' next."""
        self._is_below = np.arange(EMPTY) < self.bounds
        self.rows = len(columns[0].of_row) + _UNSEEN_ROWS
        self.counts = np.zeros_like(u)
        """The expected number of duplicate pairs at each level. Shape: (columns, levels)"""
        self.earlier = self.counts if earlier is None else earlier
        self.crowding = 0.5
        """The number of likely duplicate pairs for each row that is in one."""
        self._chances = np.array([_chance_of_equal(values, pairs) for values in columns])

    @property
    def prior(self) -> float:
        """The log-odds that a row with duplicates has one in any given other row."""
        return float(np.log(max(1, 2 * self.crowding) / self.rows))

    @property
    def information(self) -> np.ndarray:
        """For each column, the mean weight that it gives a pair of duplicates."""
        return (self._m * np.log(self._m / self._u)).sum(axis=1).clip(min=0.01)

    @property
    def by_level(self) -> np.ndarray:
        """A closer pair of cells never counts for less. Shape: (columns, levels)"""
        from scipy.optimize import isotonic_regression

        columns = zip(self._m / self._u, self._u, strict=True)
        return np.log([isotonic_regression(ratios, weights=u).x for ratios, u in columns])

    @property
    def if_different(self) -> np.ndarray:
        """For each column, the mean weight of two unequal cells that are drawn at random."""
        return np.average(self.by_level[:, :EQUAL], axis=1, weights=self._u[:, :EQUAL])

    def of_pairs(self) -> np.ndarray:
        """An empty cell weighs nothing. Shape: (columns, pairs)"""
        columns = zip(self._similarities, self.by_level, strict=True)
        weights = np.array([np.interp(own, _CENTRES, known[:EQUAL]) for own, known in columns])
        # Equal cells count for more, the fewer other rows have their value.
        if_equal = np.log(self._m[:, EQUAL:] / self._chances).clip(min=0)
        return np.nan_to_num(np.where(self.levels == EQUAL, if_equal, weights)).astype(np.float32)

    def learn(self, new: int, labels: np.ndarray) -> np.ndarray:
        """Fit the shares m, and give each pair's vote in them.

        `labels` has 1 or 0 for the pairs that the user has answered, and NaN for the others.
        """
        share, is_equal = 0.5, self.levels == EQUAL
        rarity = (np.log(self._u[:, EQUAL:] / self._chances) * is_equal).sum(axis=0)
        for _ in range(_ROUNDS):
            by_level = np.pad(self.by_level, ((0, 0), (0, 1)))
            total = sum(map(np.take, by_level, self.levels), start=rarity)
            odds = np.exp(np.clip(total + self.prior, -50, 50)) * share / (1 - share)
            odds[labels == 0] = 0
            of_rows = np.bincount(self._pairs.ravel(), odds.repeat(2), self.rows)
            share = ((of_rows / (1 + of_rows))[:new].sum() + 1) / (new + 2)
            self.crowding = float(((odds > 1).sum() + 1) / ((of_rows > 1).sum() + 2))
            votes = self.count(odds, labels)
        return votes

    def count(self, odds: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Each row has a duplicate or has none, and shares one vote between its candidates.

        Were each pair to vote, the many pairs of a few large groups would decide.
        """
        of_rows = np.bincount(self._pairs.ravel(), odds.repeat(2), self.rows)
        votes = sum(odds / (2 + 2 * of_rows[side]) for side in self._pairs.T)
        votes = np.where(np.isnan(labels), votes, _PAIRS_AN_ANSWER * labels)
        counted = np.flatnonzero(votes > 1e-3)
        self.counts = np.array([level_counts(own[counted], votes[counted]) for own in self.levels])
        return votes

    def differing_and_agreeing(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each column, the sums of its counts by level below its bound and from there."""
        return (counts * self._is_below).sum(axis=1), (counts * ~self._is_below).sum(axis=1)

    @property
    def _m(self) -> np.ndarray:
        counts = self.counts + self.earlier + _USUAL_PAIRS * USUAL_M
        differing, agreeing = self.differing_and_agreeing(counts)
        allowed = (agreeing * (1 / _LEAST_AGREEMENT - 1) / differing).clip(max=1)
        counts = np.where(self._is_below, counts * allowed[:, None], counts)
        return counts / counts.sum(axis=1, keepdims=True)


def _chance_of_equal(values: Values, pairs: np.ndarray) -> np.ndarray:
    """For each pair, the chance that a third row has the value of its first row."""
    others = np.append(values.counts, 2)[values.of_row[pairs[:, 0]]] - 1
    return (others.clip(min=1) / (values.counts.sum() + _UNSEEN_ROWS)).astype(np.float32)


def level_counts(levels: np.ndarray, weights: Optional[np.ndarray] = None) -> np.ndarray:
    return np.bincount(levels, weights, EMPTY + 1)[:EMPTY]

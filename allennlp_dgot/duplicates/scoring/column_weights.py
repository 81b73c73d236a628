"""How much each column counts, learned from the table with no labels (Fellegi and Sunter 1969).

A column's similarities fall into levels. The weight of a level is the log of its share among
duplicates, m, over its share among all pairs, u. The shares u are counted on random pairs, and the
shares m are found by expectation-maximisation.
"""

from dataclasses import dataclass
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates.scoring.similarities import MOST_IF_UNEQUAL, Values

_EDGES = np.array([0.15, 0.35, 0.55, 0.75, (1 + MOST_IF_UNEQUAL) / 2])
_CENTRES = np.array([0.07, 0.25, 0.45, 0.65, 0.85])
_EQUAL = len(_EDGES)
# What is expected of any column before the table is seen, and the number of pairs that this is
# worth. A table of a few rows gets little else.
_USUAL_M = np.array([0.04, 0.04, 0.06, 0.11, 0.2, 0.55])
_USUAL_U = np.array([0.85, 0.1, 0.03, 0.01, 0.005, 0.005])
_USUAL_PAIRS, _UNSEEN_ROWS = 20, 50
_ROUNDS = 12
# A person's answer is surer than an estimate, and there are few.
_PAIRS_AN_ANSWER = 3


@dataclass(frozen=True)
class Agreement:
    """One column on the candidate pairs."""

    values: Values
    similarities: np.ndarray
    """1 for equal cells, and NaN if one is empty."""
    of_random_pairs: np.ndarray
    """The same for random pairs of rows, as far as it can be told without a model."""


class ColumnWeights:
    """Log-likelihood ratios of each column's similarities.

    `labels` has 1 or 0 for the pairs that the user has answered, and NaN for the others. `earlier`
    holds the `counts` of an index's earlier rows.
    """

    def __init__(
        self,
        columns: list[Agreement],
        pairs: np.ndarray,
        new: int,
        labels: np.ndarray,
        earlier: Optional[np.ndarray] = None,
    ) -> None:
        self._columns, self._pairs = columns, pairs
        self.rows = len(columns[0].values.of_row) + _UNSEEN_ROWS
        self._u = np.array([self._chances(column) for column in columns])
        self.counts = np.zeros_like(self._u)
        """The expected number of duplicate pairs at each level. Shape: (columns, levels)"""
        self.crowding = 0.5
        """The number of likely duplicate pairs for each row that is in one."""
        self._prior_counts = _USUAL_PAIRS * _USUAL_M + (0 if earlier is None else earlier)
        self._learn(new, labels)

    def _chances(self, column: Agreement) -> np.ndarray:
        """The shares u. Random pairs miss the rare levels, which the candidates then show."""
        among_random = _level_counts(column.of_random_pairs) + _UNSEEN_ROWS * _USUAL_U / 10
        filled = column.values.counts.sum() + _UNSEEN_ROWS
        among_candidates = (_level_counts(column.similarities) + 1) / (filled**2 / 2)
        return np.maximum(among_random / among_random.sum(), among_candidates)

    def of(self, number: int, similarities: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """The weights of one column for some pairs of rows. An empty cell weighs nothing."""
        values, m = self._columns[number].values, self._m[number]
        # A closer pair of cells never counts for less.
        by_level = np.maximum.accumulate(np.log(m / self._u[number])[:_EQUAL])
        weights = np.interp(similarities, _CENTRES, by_level)
        is_equal = similarities == 1
        # Equal cells count for more, the fewer other rows have their value.
        others = values.counts[values.of_row[pairs[is_equal, 0]]] - 1
        chance = others / (values.counts.sum() + _UNSEEN_ROWS)
        weights[is_equal] = np.log(m[_EQUAL] / chance).clip(min=0)
        typical = np.log(m[_EQUAL] / self._u[number, _EQUAL]).clip(min=0)
        weights[~is_equal] = weights[~is_equal].clip(max=typical)
        return np.nan_to_num(weights).astype(np.float32)

    @property
    def prior(self) -> float:
        """The log-odds that a row with duplicates has one in any given other row."""
        return float(np.log(max(1, 2 * self.crowding) / self.rows))

    @property
    def information(self) -> np.ndarray:
        """For each column, the mean weight that it gives a pair of duplicates."""
        return (self._m * np.log(self._m / self._u)).sum(axis=1).clip(min=0.01)

    @property
    def _m(self) -> np.ndarray:
        counts = self.counts + self._prior_counts
        return counts / counts.sum(axis=1, keepdims=True)

    def _learn(self, new: int, labels: np.ndarray) -> None:
        """Each row has a duplicate or has none, and shares one vote between its candidates.

        Were each pair to vote, the many pairs of a few large groups would decide.
        """
        pairs, share = self._pairs, 0.5
        is_answered = ~np.isnan(labels)
        for _ in range(_ROUNDS):
            total = sum(self.of(n, own.similarities, pairs) for n, own in enumerate(self._columns))
            odds = np.exp(np.clip(total + self.prior, -50, 50), dtype=float) * share / (1 - share)
            odds[labels == 0] = 0
            of_rows = np.bincount(pairs.ravel(), odds.repeat(2), self.rows)
            votes = (odds[:, None] / (1 + of_rows[pairs])).mean(axis=1)
            votes[is_answered] = _PAIRS_AN_ANSWER * labels[is_answered]
            share = ((of_rows / (1 + of_rows))[:new].sum() + 1) / (new + 2)
            self.crowding = float(((odds > 1).sum() + 1) / ((of_rows > 1).sum() + 2))
            counted = np.flatnonzero(votes > 1e-3)
            self.counts = np.array(
                [_level_counts(own.similarities[counted], votes[counted]) for own in self._columns]
            )


def _level_counts(similarities: np.ndarray, weights: Optional[np.ndarray] = None) -> np.ndarray:
    is_filled = ~np.isnan(similarities)
    levels = np.searchsorted(_EDGES, similarities[is_filled])
    return np.bincount(levels, None if weights is None else weights[is_filled], _EQUAL + 1)

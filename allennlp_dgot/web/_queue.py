"""Which pair to ask about next, and what the answers say of all the pairs.

The queue is a stratified random sample. Strata are fixed bands of score, and each has one seeded
order. The cut-off only steers how often each stratum has its turn, so it may move at any time: an
answer still stands for its stratum's size over the number of answers in it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Optional

import numpy as np

_EDGES = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95])
_LOWS, _HIGHS = np.append(0, _EDGES), np.append(_EDGES, 1)
_SEED = 0
# A stratum's share falls by e for each _WIDTH between it and the cut-off, down to _FLOOR.
_WIDTH, _FLOOR = 0.15, 0.05
_SHARE_ACCEPTED = 0.65
_Z = 1.96


@dataclass(frozen=True)
class Precision:
    value: float
    low: float
    high: float
    answers: int


class Queue:
    """Over pairs with these scores, which it knows by their indices."""

    def __init__(self, scores: np.ndarray) -> None:
        self._scores = scores
        self._strata = np.searchsorted(_EDGES, scores, "right").astype(np.int8)
        order = np.random.default_rng(_SEED).permutation(len(scores))
        strata = self._strata[order]
        self._orders = [order[strata == stratum] for stratum in range(len(_LOWS))]
        self._sizes = np.array(list(map(len, self._orders)))
        self._sorted = np.sort(scores)

    def reaching(self, cut: float) -> np.ndarray:
        """How many pairs of each stratum score at least `cut`."""
        below = np.searchsorted(self._sorted, cut)
        return (self._sizes.cumsum() - below).clip(0, self._sizes)

    def _shares(self, cut: float) -> np.ndarray:
        """Large strata get more, since they decide the precision."""
        distance = np.abs((_LOWS + _HIGHS) / 2 - cut)
        shares = np.maximum(np.exp(-distance / _WIDTH), _FLOOR) * self._sizes**0.25
        for side, share in ((cut < _HIGHS, _SHARE_ACCEPTED), (cut >= _HIGHS, 1 - _SHARE_ACCEPTED)):
            shares[side] *= share / (shares[side].sum() or 1)
        return shares

    def upcoming(
        self, cut: float, drawn: np.ndarray, is_open: Callable[[int], bool]
    ) -> Iterator[int]:
        """The open pairs in the order to ask about them, after those already `drawn`."""
        counts, shares = self._counts(drawn), self._shares(cut)
        left = {s: filter(is_open, map(int, order)) for s, order in enumerate(self._orders)}
        while left:
            # The small offset gives every stratum its first turn early.
            stratum = max(left, key=lambda s: shares[s] / (counts[s] + 0.05))
            if (pair := next(left[stratum], None)) is None:
                del left[stratum]
            else:
                counts[stratum] += 1
                yield pair

    def has_come_up(self, pair: int, is_open: Callable[[int], bool]) -> bool:
        """Whether no open pair stands before this one in the order of its stratum."""
        order = map(int, self._orders[self._strata[pair]])
        return next(each for each in order if each == pair or is_open(each)) == pair

    def _counts(self, pairs: np.ndarray, weights: Optional[np.ndarray] = None) -> np.ndarray:
        return np.bincount(self._strata[pairs], weights, len(_LOWS))

    def weights(
        self, pairs: np.ndarray, earlier: np.ndarray, is_answered: np.ndarray
    ) -> np.ndarray:
        """How many pairs each drawn one stands for; those answered add up to their stratum.

        `earlier` is NaN for a pair that is newly drawn. The others keep their ratios within a
        stratum, which differ from 1 only if they were drawn by another model's scores.
        """
        strata, is_new = self._strata[pairs], np.isnan(earlier)
        known = self._counts(pairs, ~is_new)
        usual = self._counts(pairs, np.nan_to_num(earlier)) / np.maximum(known, 1)
        weights = np.where(is_new, np.where(known, usual, 1)[strata], earlier)
        totals = self._counts(pairs, weights * is_answered)
        return weights * np.where(totals, self._sizes / np.where(totals, totals, 1), 1)[strata]

    def precision(
        self, cut: float, pairs: np.ndarray, labels: np.ndarray, weights: np.ndarray
    ) -> Optional[Precision]:
        """The weighted share of yes among the pairs that reach `cut`, if any has an answer.

        The 95% interval is Wilson's at Kish's effective sample size, with a correction for a finite
        population. It is widened by the share of pairs in strata that have no answer yet.
        """
        chosen = self._scores[pairs] >= cut
        if not chosen.any():
            return None
        weights, accepted = weights[chosen], self.reaching(cut)
        value = weights @ labels[chosen] / weights.sum()
        spread = _Z**2 * max(weights @ (weights - 1), 0) / weights.sum() ** 2
        middle = (value + spread / 2) / (1 + spread)
        half = np.sqrt(max(spread * value * (1 - value) + spread**2 / 4, 0)) / (1 + spread)
        unseen = accepted[self._counts(pairs, chosen) == 0].sum() / accepted.sum()
        low, high = (middle - half) * (1 - unseen), (middle + half) * (1 - unseen) + unseen
        return Precision(float(value), max(float(low), 0), min(float(high), 1), len(weights))

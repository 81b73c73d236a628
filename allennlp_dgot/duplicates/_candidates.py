"""The pairs of a list that are worth scoring, and their scores."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._neighbours import near_pairs
from allennlp_dgot.inference import Scorer, load

logger = logging.getLogger(__name__)

_FEWEST_REREADS = 2000

_Score = Callable[[np.ndarray, bool, float], np.ndarray]


class Candidates:
    """The scores of `count` pairs a text, as `near_pairs` chooses them."""

    def __init__(
        self,
        scorer: Scorer,
        texts: list[str],
        bank_start: Optional[int],
        count: int,
        least: float,
        rereads: Optional[float],
    ) -> None:
        summaries, self._score = _comparer(scorer, texts)
        self._size = len(texts)
        self._keys = near_pairs(summaries, count, bank_start)
        pairs = self._pairs(self._keys)
        rereads = scorer.backend.rereads if rereads is None else rereads
        budget = max(int((rereads or 0) * (bank_start or self._size)), _FEWEST_REREADS)
        self._reread_from = 0.0
        if scorer.backend.rereads is None or len(pairs) <= budget:
            self._scores = self._score(pairs, True, 0.0)
        else:
            # The closest pairs are where one changed word is the likeliest to mislead.
            self._scores = self._score(pairs, True, np.inf)
            self._reread_from = float(np.partition(self._scores, -budget - 1)[-budget - 1]) + 1e-6
            closest = self._scores >= self._reread_from
            self._scores[closest] = self._score(pairs[closest], True, 0.0)
        tried, accepted = (
            np.bincount(some.ravel(), minlength=self._size)[:bank_start]
            for some in (pairs, pairs[self._scores >= least])
        )
        self.capped = int(((accepted == tried) & (tried < self._size - (bank_start or 1))).sum())
        """Texts with as many duplicates as candidates, so that they may have more."""

    def _pairs(self, keys: np.ndarray) -> np.ndarray:
        return np.stack(np.divmod(keys, self._size), axis=1)

    def ranked(self, least: float) -> tuple[np.ndarray, np.ndarray]:
        """The pairs that score at least `least`, best first, and their scores."""
        chosen = np.flatnonzero(self._scores >= least)
        order = chosen[np.argsort(-self._scores[chosen], kind="stable")]
        return self._pairs(self._keys[order]), self._scores[order]

    def score(self, pairs: np.ndarray) -> np.ndarray:
        """Of any pairs; those of candidates are looked up."""
        keys = pairs.min(axis=1) * self._size + pairs.max(axis=1)
        indices = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        scores, is_new = self._scores[indices], self._keys[indices] != keys
        scores[is_new] = self._score(pairs[is_new], False, self._reread_from)
        return scores

    def forget_texts(self) -> None:
        """Free the encoded texts. Only `ranked` works afterwards."""
        del self._score


def _comparer(scorer: Scorer, texts: list[str]) -> tuple[np.ndarray, _Score]:
    """The texts' vectors, and a function from pairs of their numbers to scores."""
    if scorer.is_separable:
        encoded = scorer.encode(texts, True)
        return encoded.summaries, partial(scorer.score_encoded, encoded)
    logger.info("%s reads each pair anew, which is slow; fast finds the candidates.", scorer.name)

    def score(pairs: np.ndarray, shown: bool, _reread_from: float) -> np.ndarray:
        return np.array(scorer.score(((texts[a], texts[b]) for a, b in pairs.tolist()), shown))

    return load("fast").encode(texts, True).summaries, score

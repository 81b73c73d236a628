"""The pairs of a list that are worth scoring, and their scores."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Optional

import numpy as np

from allennlp_dgot.inference._load import load
from allennlp_dgot.inference._neighbours import near_pairs
from allennlp_dgot.inference._scorer import Scorer

logger = logging.getLogger(__name__)

_Score = Callable[[np.ndarray, bool], np.ndarray]


class Candidates:
    """The scores of `count` pairs a text, as `near_pairs` chooses them."""

    def __init__(
        self, scorer: Scorer, texts: list[str], bank_start: Optional[int], count: int, least: float
    ) -> None:
        summaries, self._score = _comparer(scorer, texts, least)
        self._size = len(texts)
        self._keys = near_pairs(summaries, count, bank_start)
        pairs = self._pairs(self._keys)
        self._scores = self._score(pairs, True)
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
        scores[is_new] = self._score(pairs[is_new], False)
        return scores

    def forget_texts(self) -> None:
        """Free the encoded texts. Only `ranked` works afterwards."""
        del self._score


def _comparer(scorer: Scorer, texts: list[str], least: float) -> tuple[np.ndarray, _Score]:
    """The texts' vectors, and a function from pairs of their numbers to scores."""
    if scorer.is_separable:
        encoded = scorer.encode(texts, True)
        return encoded.summaries, partial(scorer.score_encoded, encoded, least=least)
    logger.info("%s reads each pair anew, which is slow; fast finds the candidates.", scorer.name)

    def score(pairs: np.ndarray, shown: bool) -> np.ndarray:
        return np.array(scorer.score(((texts[a], texts[b]) for a, b in pairs.tolist()), shown))

    return load("fast").encode(texts, True).summaries, score

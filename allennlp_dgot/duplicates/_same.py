"""How likely two texts of a list are to be the same, in the light of the rest of the list.

The log-odds are a weighted sum of terms. Names and titles have one set of weights and sentences
another, and the list's share of function words says how much of each it gets.
"""

from collections.abc import Callable, Mapping
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._neighbours import cosines, in_parts
from allennlp_dgot.duplicates._spelling import Frequencies, Spellings

Terms = dict[str, np.ndarray]

# For names and for sentences. `python -m benchmarks.list_weights` fits them.
WEIGHTS = {
    "constant": (-1.9, -13.6),
    "cosine": (4.7, 14.5),
    "spelling": (2.1, 0.0),
    "contained": (2.6, 0.0),
    "shared_code": (1.8, 0.1),
    "other_code": (-1.8, -0.2),
    "other_word": (-0.8, 0.0),
    "length": (0.3, 0.0),
    "level": (-7.1, 2.8),
    "behind": (-2.2, -1.3),
    "lead": (0.0, 2.4),
}
_NEIGHBOURS = 10
# Nothing is a duplicate for being alone, and a crowd of near copies is still one.
_LEVELS = (0.45, 1.05)
_FUNCTION_WORDS = (0.25, 0.45)
_SAME_WORDS_ODDS = 3.0
# The model's log-odds count with this weight, from those that it gives an average reread pair.
_MODEL_WEIGHT, _USUAL_MODEL_ODDS, _SUREST_MODEL_ODDS = 0.35, 1.5, 4.5
# A list of this many texts counts as much as the model.
_EVEN_SIZE = 20
_LEAST_REREAD = 0.1
_VETO_ODDS = -1.0


def expit(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-odds.clip(-30, 30)))


def logit(scores: np.ndarray) -> np.ndarray:
    scores = np.clip(scores, 1e-6, 1 - 1e-6)
    return np.log(scores / (1 - scores))


def pair_terms(
    pairs: np.ndarray, vectors: np.ndarray, spellings: Spellings, frequencies: Frequencies
) -> Terms:
    """The terms that depend on no other pair, with `nearness` and `unshared_words`."""
    grams, unshared, worst_word, worst_code, best_code, words = spellings.transport(
        pairs, frequencies
    )
    cosine, spelling = cosines(vectors, pairs), np.sqrt(grams.prod(axis=0))
    shared_code, other_code = best_code.max(axis=0), worst_code.min(axis=0)
    # An encoder reads all words of a script that it lacks as one word.
    is_blind = (cosine > 0.9) & (spelling < 0.15)
    return {
        "constant": np.ones_like(cosine),
        "cosine": cosine,
        "spelling": spelling,
        "contained": grams.max(axis=0),
        "shared_code": shared_code,
        "other_code": other_code,
        "other_word": worst_word.min(axis=0),
        "length": np.log(words.min(axis=0).clip(3, 25)),
        "nearness": cosine + 0.5 * spelling + 0.15 * (shared_code - other_code),
        "unshared_words": np.where(is_blind, 1, unshared.max(axis=0)),
    }


def neighbour_terms(size: int, pairs: np.ndarray, nearness: np.ndarray) -> Terms:
    """How near the two texts' other neighbours are, and whether either has a nearer one."""
    order = np.argsort(-nearness, kind="stable")
    owners = pairs[order].ravel()
    places = np.argsort(owners, kind="stable")
    counts = np.bincount(owners, minlength=size)[:, None]
    ranks = (counts.cumsum()[:, None] - counts + np.arange(_NEIGHBOURS)).clip(max=len(places) - 1)
    best = np.where(np.arange(_NEIGHBOURS) < counts, nearness[order[places[ranks] // 2]], 0)
    first, second = best[:, 0][pairs], best[:, 1][pairs]
    margin = nearness - np.where(first <= nearness[:, None], second, first).max(axis=1)
    return {
        "level": best.mean(axis=1)[pairs].mean(axis=1).clip(*_LEVELS),
        "behind": (-margin).clip(min=0),
        "lead": margin.clip(0, 0.3),
    }


def sentence_share(frequencies: Frequencies) -> float:
    return float(np.interp(frequencies.function_words, _FUNCTION_WORDS, (0, 1)))


def _weighted(terms: Mapping[str, np.ndarray], share: float) -> np.ndarray:
    weights = {name: (1 - share) * one + share * other for name, (one, other) in WEIGHTS.items()}
    return np.sum([weights[name] * terms[name] for name in weights if name in terms], axis=0)


class ListOdds:
    """The log-odds of some pairs, from their vectors, spellings and neighbours."""

    def __init__(
        self, pairs: np.ndarray, vectors: np.ndarray, spellings: Spellings, frequencies: Frequencies
    ) -> None:
        share, parts = sentence_share(frequencies), []
        for some in in_parts(pairs, 1 << 19):
            terms = pair_terms(some, vectors, spellings, frequencies)
            parts.append((_weighted(terms, share), terms["nearness"], terms["unshared_words"]))
        odds, nearness, unshared = map(np.concatenate, zip(*parts, strict=True))
        odds += _weighted(neighbour_terms(len(vectors), pairs, nearness), share)
        self.pairs = pairs
        self._odds = np.where(unshared == 0, odds.clip(min=_SAME_WORDS_ODDS), odds)
        self._is_minimal = unshared <= 1
        self._is_serial = spellings.only_serials_differ(pairs)
        self._trust = list_trust(frequencies.texts)

    def scores(
        self, reread: Callable[[np.ndarray], np.ndarray], most: int, wanted: Optional[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The scores of the `wanted` pairs, and which of those must be kept apart.

        `reread` gives the model's log-odds, for `most` pairs. Those that differ in one word come
        first, since an encoder hardly sees that this word is "not".
        """
        chosen = slice(None) if wanted is None else wanted
        odds, is_minimal = self._odds[chosen].copy(), self._is_minimal[chosen]
        is_apart = self._is_serial[chosen].copy()
        chances = expit(odds)
        # In a short list the model may accept what the rest of the list does not.
        due = np.flatnonzero((chances >= _LEAST_REREAD * self._trust**_EVEN_SIZE) & ~is_apart)
        due = np.sort(due[np.argsort(-(chances + is_minimal)[due], kind="stable")[:most]])
        model = reread(self.pairs[chosen][due]).clip(-_SUREST_MODEL_ODDS, _SUREST_MODEL_ODDS)
        mixed = odds[due] + _MODEL_WEIGHT * (model - _USUAL_MODEL_ODDS)
        odds[due] = self._trust * mixed + (1 - self._trust) * model
        is_vetoed = is_minimal[due] & (model < _VETO_ODDS)
        odds[due[is_vetoed]] = np.minimum(odds[due], model - 0.5)[is_vetoed]
        odds[is_apart] = odds[is_apart].clip(max=-_SUREST_MODEL_ODDS)
        is_apart[due[is_vetoed]] = True
        return expit(odds), is_apart


def list_trust(size: int) -> float:
    """Near 0 for a list that is too short to say anything, and near 1 for a long one."""
    return size / (size + _EVEN_SIZE)


def cut_off(pairs: np.ndarray, scores: np.ndarray, texts: int, size: int) -> float:
    """Near the score that would give the best F1 if the scores were true chances.

    It is higher where few of the `texts` have a sure duplicate, or the list's `size` is small.
    """
    chances = np.sort(scores[scores > 0.05].astype(float))[::-1]
    expected_f1 = 2 * chances.cumsum() / (np.arange(1, len(chances) + 1) + chances.sum())
    # Half that F1 is best for pairs. Groups, which must average it, want less in a loose list.
    best = 0.5 * expected_f1.max(initial=0) ** 3
    sure_share = len(np.unique(pairs[scores >= 0.5])) / texts
    least = max(best, float(np.interp(sure_share, (0.03, 0.1), (0.5, 0.1))))
    return round(list_trust(size) * least + (1 - list_trust(size)) * 0.5, 2)

"""What a domain's own texts say about a pair of them, with no labels.

What all texts of a narrow domain share makes any two of them look alike. So a pair is measured
three times both in general and with the shared part taken out, and the gaps move its log-odds.
Stored domains depend on all of this, so a change here needs a new format version.
"""

import hashlib
from dataclasses import asdict, astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np

from allennlp_dgot.inference._relaxed_transport import relaxed_cost
from allennlp_dgot.inference.runtime import Arrays, EncodedTexts, cosines, in_order, unit
from allennlp_dgot.statistics import logit, sigmoid

DOMAIN = "domain.npz"

# Of the three gaps, in log-odds. `python -m recipes.domain_weights` fits them.
_WEIGHTS = (3.8, 3.0, 1.9)
# The constants below were chosen on validation pairs. The gaps are mostly negative, and this
# offset keeps the threshold where it was.
_OFFSET = 1.0
# Two texts this close may differ only in a word that is common in the domain, such as "enable" and
# "disable". Their score may fall, but never rises.
_CLOSE_COSINE = 0.8
# Whitening divides each direction by the root of its variance plus this many mean variances.
_SHRINKAGE = 4
# A domain counts in full from this mean cosine between its texts, and this share of rare words.
_NARROW, _RICH = 0.25, 0.3
# A word is rare if it stands in at most one text of 200.
_RARE, _ALWAYS_RARE = 0.005, 2
_MOST_WORDS_WHITENED = 40_000
_BUCKETS, _GRAM_LENGTH = 1 << 20, 4


class _Whitening(NamedTuple):
    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray) -> "_Whitening":
        variances, axes = np.linalg.eigh(np.cov(vectors.T))
        scales = np.sqrt(variances.clip(min=0) + _SHRINKAGE * variances.mean() + 1e-12)
        return cls(vectors.mean(axis=0), (axes / scales).astype(np.float32))

    def applied(self, vectors: np.ndarray) -> np.ndarray:
        return unit((vectors - self.centre) @ self.axes)


@dataclass(frozen=True)
class Domain:
    texts: np.ndarray
    """How many it was fitted on."""
    mean_cosine: np.ndarray
    """Between two of its texts. The narrower the domain, the higher this is."""
    rare_share: np.ndarray
    """The share of the words' weight that rare words have. Templates have hardly any."""
    text_centre: np.ndarray
    text_axes: np.ndarray
    word_centre: np.ndarray
    word_axes: np.ndarray
    word_counts: np.ndarray
    gram_counts: np.ndarray
    """Words and runs of four characters are counted by their hashes."""
    weights: np.ndarray

    @classmethod
    def fit(cls, texts: EncodedTexts) -> "Domain":
        summaries, words = unit(texts.summaries), texts.tokens
        buckets = words["spelling"][:, 0] % _BUCKETS
        word_counts = np.bincount(buckets, minlength=_BUCKETS).astype(np.int32)
        step = len(buckets) // _MOST_WORDS_WHITENED + 1
        vectors = words["vectors"][::step].astype(np.float32)
        is_rare = word_counts[buckets[::step]] <= max(_ALWAYS_RARE, _RARE * len(texts))
        grams = np.fromiter((gram for text in texts.texts for gram in _grams(text)), np.int64)
        return cls(
            np.array(len(texts)),
            np.array((summaries.mean(axis=0) ** 2).sum()),
            np.array(np.average(is_rare, weights=np.linalg.norm(vectors, axis=1))),
            *_Whitening.fit(summaries),
            *_Whitening.fit(unit(vectors)),
            word_counts,
            np.bincount(grams, minlength=_BUCKETS).astype(np.int32),
            np.array(_WEIGHTS),
        )

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / DOMAIN, **asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "Domain":
        with np.load(folder / DOMAIN) as stored:
            return cls(**stored)

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(each.tobytes() for each in astuple(self))).hexdigest()

    @property
    def strength(self) -> float:
        """From 0 to 1. A broad domain has little to take out, and in templates all words count."""
        return min(1, float(self.mean_cosine) / _NARROW) * min(1, float(self.rare_share) / _RICH)

    def scores(self, own: np.ndarray, texts: EncodedTexts, pairs: np.ndarray) -> np.ndarray:
        """From the model's `own` scores of these pairs to the domain's."""
        shift = self.strength * (self.gaps(texts, pairs) @ self.weights + _OFFSET)
        is_close = cosines(*texts.summaries[pairs.T]) > _CLOSE_COSINE
        shift[is_close] = shift[is_close].clip(max=0)
        # Identical texts stay certain.
        return np.where(own >= 1, 1.0, sigmoid(logit(own) + shift))

    def gaps(self, texts: EncodedTexts, pairs: np.ndarray) -> np.ndarray:
        """How much more alike each pair is in the domain than in general. Shape: (pairs, 3)

        The measures are the cosine of the texts' vectors, that of their runs of characters, and
        the cost of transport between their words.
        """
        summaries = unit(texts.summaries[pairs.T])
        whitened = _Whitening(self.text_centre, self.text_axes).applied(summaries)
        of_vectors = whitened.prod(axis=0).sum(axis=1) - summaries.prod(axis=0).sum(axis=1)
        of_spelling = [
            self._spelling_gap(texts.texts[a], texts.texts[b]) for a, b in pairs.tolist()
        ]
        of_words = in_order(
            [
                (batch, {"gap": self._transport_gap(*map(texts.padded, pairs[batch].T))})
                for batch in texts.pair_batches(pairs)
            ]
        )
        return np.stack([of_vectors, np.array(of_spelling), of_words["gap"]], axis=1)

    @cached_property
    def _squared_gram_weights(self) -> np.ndarray:
        return (np.log((1 + self.texts) / (1 + self.gram_counts)) + 1) ** 2

    def _spelling_gap(self, one: str, other: str) -> float:
        """The cosine with inverse document frequencies, less the cosine without them."""
        ours, theirs = _grams(one), _grams(other)
        if not (shared := ours & theirs):
            return 0.0
        both, first, second = (
            self._squared_gram_weights[list(s)].sum() for s in (shared, ours, theirs)
        )
        return both / np.sqrt(first * second) - len(shared) / np.sqrt(len(ours) * len(theirs))

    def _transport_gap(self, one: Arrays, other: Arrays) -> np.ndarray:
        """The usual cost, less that between whitened words in which the rare ones weigh more."""
        sides, whitening = (one, other), _Whitening(self.word_centre, self.word_axes)
        vectors = [unit(side["vectors"]) for side in sides]
        masses = [np.linalg.norm(side["vectors"], axis=2) for side in sides]
        rarities = [self._rarities(side["spelling"][..., 0]) for side in sides]
        is_real = one["mask"][:, :, None] & other["mask"][:, None]
        in_domain = relaxed_cost(
            map(whitening.applied, vectors), map(np.multiply, masses, rarities), is_real
        )
        return relaxed_cost(vectors, masses, is_real) - in_domain

    def _rarities(self, keys: np.ndarray) -> np.ndarray:
        return np.log((self.texts + 2) / self.word_counts[keys % _BUCKETS].clip(1, self.texts + 1))


def _grams(text: str) -> set[int]:
    padded = (f" {word} " for word in text.lower().split())
    grams = (
        w[at : at + _GRAM_LENGTH] for w in padded for at in range(max(1, len(w) - _GRAM_LENGTH + 1))
    )
    return {crc32(gram.encode(errors="replace")) % _BUCKETS for gram in grams}

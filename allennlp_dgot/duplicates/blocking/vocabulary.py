"""The words of some texts as arrays, and how often each word stands in a whole list."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from functools import cache, cached_property, lru_cache
from itertools import count
from math import log
from zlib import crc32

import numpy as np

from allennlp_dgot.inference.runtime import READY_DIRECTORY
from allennlp_dgot.text import Kind, kind_of, words_of

# Words and grams are counted by their hashes, so that memory does not grow with the list.
_BUCKETS = 1 << 21
_GRAM_LENGTH = 4
# BERT's vocabulary lists single characters first, and from here on words by falling frequency.
_FIRST_RANKED_WORD = 1996


class Vocabulary:
    """Numbers the distinct words of some texts, and lists the character 4-grams of each.

    The arrays are ragged: the distinct words of text `t` are `words[starts[t] : starts[t + 1]]`,
    and the grams of word `w` are `grams[gram_starts[w] : gram_starts[w + 1]]`.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        words, starts = array("i"), array("q", [0])
        for text in texts:
            words.extend(map(numbers.__getitem__, dict.fromkeys(words_of(text))))
            starts.append(len(words))
        self.words, self.starts = np.asarray(words), np.asarray(starts)
        self.spellings = list(numbers)
        self.kinds = [kind_of(word) for word in self.spellings]

        buckets, grams, gram_starts = array("i"), array("i"), array("q", [0])
        for word in self.spellings:
            own, *of_grams = _buckets(word)
            buckets.append(own)
            grams.extend(of_grams)
            gram_starts.append(len(grams))
        self.buckets = np.asarray(buckets)
        self.grams, self.gram_starts = np.asarray(grams), np.asarray(gram_starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def is_of(self, *kinds: Kind) -> np.ndarray:
        """For each word, whether it is of one of these kinds."""
        return np.array([kind in kinds for kind in self.kinds], bool)

    def grams_of(self, texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places in `grams` of these texts' grams, and for each its text's place in `texts`."""
        places, _, lengths = spans(self.starts, texts)
        grams, _, sizes = spans(self.gram_starts, self.words[places])
        return grams, np.arange(len(texts)).repeat(lengths).repeat(sizes)

    @cached_property
    def fillers(self) -> np.ndarray:
        """For each entry of `words`, how many texts are that text with any one word in its place.

        Where many are, the other words are a template and this one fills its slot, as the ordinal
        does in "Third Street School". Li et al. 2021 (Auto-FuzzyJoin) learn such slots too.
        """
        keys = np.random.default_rng(0).integers(1 << 63, size=len(self.spellings), dtype=np.uint64)
        own_keys = keys[self.words]
        templates = np.add.reduceat(own_keys, self.starts[:-1]).repeat(np.diff(self.starts))
        templates -= own_keys
        del own_keys
        # Few templates stand twice, so only those are counted. A text of one word leaves none.
        ordered = np.sort(templates)
        repeats = ordered[1:][(ordered[1:] == ordered[:-1]) & (ordered[1:] != 0)]
        del ordered
        counts = np.ones(len(templates), np.int32)
        counts += np.searchsorted(repeats, templates, "right")
        counts -= np.searchsorted(repeats, templates, "left")
        return counts


class Frequencies:
    """In how many texts of a list each word and each gram stands."""

    def __init__(self) -> None:
        self._counts = np.zeros(_BUCKETS, np.int32)
        self.texts = 0

    def update(self, vocabulary: Vocabulary, sign: int = 1) -> None:
        """Count more texts, or with a `sign` of -1 fewer."""
        counts = sign * np.bincount(vocabulary.words).astype(np.int32)
        np.add.at(self._counts, vocabulary.buckets, counts)
        np.add.at(self._counts, vocabulary.grams, counts.repeat(np.diff(vocabulary.gram_starts)))
        self.texts += sign * len(vocabulary)

    def copy(self) -> "Frequencies":
        return deepcopy(self)

    def counts(self, buckets: np.ndarray) -> np.ndarray:
        return self._counts[buckets].clip(min=1)

    def weights(self, buckets: np.ndarray) -> np.ndarray:
        """Inverse document frequencies: near 0 for what every text has, 1 for what one has."""
        texts = max(self.texts, 1) + 2
        counts = self.counts(buckets).clip(max=texts - 1)
        return (np.log(texts / counts) / np.log(texts)).astype(np.float32)


def rarity_in_english(word: str) -> float:
    """From 0 for "the" to 1 for a word that is not among the 22,000 commonest.

    A short list cannot show which of its words are rare, so this stands beside its own counts.
    """
    return _rarities().get(word, 1.0)


@cache
def _rarities() -> dict[str, float]:
    path = READY_DIRECTORY / "networks/all-MiniLM-L6-v2/tokenizer.json"
    numbers = json.loads(path.read_bytes())["model"]["vocab"]
    # Even the last word of the vocabulary is commoner than a word outside it.
    scale = log(2 * len(numbers))
    return {
        word: log(number - _FIRST_RANKED_WORD + 1) / scale
        for word, number in numbers.items()
        if number >= _FIRST_RANKED_WORD
    }


@lru_cache(maxsize=1 << 16)
def _buckets(word: str) -> tuple[int, ...]:
    """The word's own bucket, and then those of its grams."""
    padded = f" {word} "
    starts = range(max(1, len(padded) - _GRAM_LENGTH + 1))
    keys = [f"={word}", *(padded[start : start + _GRAM_LENGTH] for start in starts)]
    return tuple(crc32(key.encode(errors="replace")) % _BUCKETS for key in keys)


def spans(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For some rows of a ragged array: their elements' places, their starts there, their sizes."""
    sizes = starts[rows + 1] - starts[rows]
    offsets = sizes.cumsum() - sizes
    return (starts[rows] - offsets).repeat(sizes) + np.arange(sizes.sum()), offsets, sizes

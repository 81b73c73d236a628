"""Transport between the words of two texts by their spelling, with weights from the whole list.

A word weighs its inverse document frequency. Its cost is the share of its character 4-grams that
the other text lacks, so that `kdl46v51` is nearly at home beside `KDL-46V51B`.
"""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from typing import Optional
from zlib import crc32

import numpy as np

_SLOTS = 1 << 21
_GRAM = 4
_TARGETS_AT_A_TIME = 64
_JOINER = re.compile(r"(?<=\w)[-/.'’](?=\w)|(?<=\d),(?=\d{3})")
# In a script without spaces a character is a word, and so is an emoji.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2600-\u27bf\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}\U0001f000-\U0001faff]|[^\W_{_UNSPACED}]+")
_DIGIT = re.compile(r"\d")
# Sentences are full of these, and names and titles are not.
_FUNCTION_WORDS = frozenset(
    """a an the this that these those some any i me my you your he she his her it its we our they
    their is are was were be been am do does did have has had can could will would should what which
    who when where why how there of to in on at by for from about as if or and but not no so than
    der die das ein eine ich ist nicht wie und zu mein el los las una es que por para cómo qué le
    les un une je est pas comment mon il di che non come um uma não como het een ik hoe niet
    de la en""".split()  # noqa: SIM905
)

TRANSPORT_TERMS = ("grams", "unshared", "worst_word", "worst_code", "best_code", "words")
"""Of a text beside another: the weighted share of its grams that the other has; how many of its
words have any cost; the highest cost of a word, and of one with a digit; the weight of the rarest
such code that the other has too; and its number of words."""


def words_of(text: str) -> list[str]:
    plain = _JOINER.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _WORD.findall(plain) or [text]


@lru_cache(maxsize=1 << 16)
def _slots(word: str) -> tuple[int, ...]:
    """The word's own, and then those of its grams."""
    padded = f" {word} "
    grams = (padded[at : at + _GRAM] for at in range(max(1, len(padded) - _GRAM + 1)))
    return tuple(crc32(s.encode(errors="replace")) % _SLOTS for s in (f"={word}", *grams))


def _spans(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For some rows of a ragged array: their elements' places, their starts there, their sizes."""
    sizes = starts[rows + 1] - starts[rows]
    offsets = sizes.cumsum() - sizes
    return (starts[rows] - offsets).repeat(sizes) + np.arange(sizes.sum()), offsets, sizes


class Spellings:
    """The distinct words of some texts, and the grams of those words."""

    def __init__(self, texts: Iterable[str]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        words, starts, forms = array("i"), array("q", [0]), array("q")
        is_code: list[bool] = []
        for text in texts:
            own = words_of(text)
            words.extend(map(numbers.__getitem__, dict.fromkeys(own)))
            starts.append(len(words))
            has_digit = _DIGIT.search(text)
            frame = tuple("" if _DIGIT.search(w) else w for w in own) if has_digit else None
            forms.extend((hash(frame), hash(tuple(filter(_DIGIT.search, own)) if frame else ())))
        self._words, self._starts = np.asarray(words), np.asarray(starts)
        self._frames, self._codes = np.asarray(forms).reshape(-1, 2).T
        slots, ends = array("i"), array("q", [0])
        own_slots = array("i")
        for word in numbers:
            first, *grams = _slots(word)
            own_slots.append(first)
            slots.extend(grams)
            ends.append(len(slots))
            is_code.append(bool(_DIGIT.search(word)))
        self._grams, self._gram_starts = np.asarray(slots), np.asarray(ends)
        self._word_slots, self._is_code = np.asarray(own_slots), np.array(is_code, bool)
        self._is_function_word = np.array([word in _FUNCTION_WORDS for word in numbers], bool)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def only_serials_differ(self, pairs: np.ndarray) -> np.ndarray:
        one, other = pairs.T
        return (self._frames[one] == self._frames[other]) & (self._codes[one] != self._codes[other])

    def sharing_a_code(self, most: int) -> np.ndarray:
        """Pairs of texts with a long code that at most `most` texts have."""
        is_rare = np.bincount(self._words) <= most
        is_long = np.diff(self._gram_starts) >= 4
        places = np.flatnonzero((self._is_code & is_rare & is_long)[self._words])
        places = places[np.argsort(self._words[places], kind="stable")]
        words, texts = self._words[places], np.searchsorted(self._starts, places, "right") - 1
        steps = (
            np.stack([texts[:-step], texts[step:]], axis=1)[words[:-step] == words[step:]]
            for step in range(1, most)
        )
        return np.concatenate(list(steps))

    def transport(self, pairs: np.ndarray, frequencies: "Frequencies") -> np.ndarray:
        """`TRANSPORT_TERMS` of each text beside the other. Shape: (terms, 2, pairs)"""
        word_weights, gram_weights = map(frequencies.weights, (self._word_slots, self._grams))
        gram_weights **= 2
        _, grams = np.unique(self._grams, return_inverse=True)
        # For each gram, a bit for each of the block's targets that has it.
        holders = np.zeros(len(grams), np.uint64)
        sources, targets = pairs.T.ravel(), pairs.T[::-1].ravel()
        order = np.argsort(targets, kind="stable")
        blocks = targets[order] // _TARGETS_AT_A_TIME
        terms = np.zeros((len(TRANSPORT_TERMS), len(order)), np.float32)
        for block in np.split(order, np.flatnonzero(np.diff(blocks)) + 1) if len(order) else ():
            own = np.unique(targets[block])
            held, bits = self._spelled(own, own)[:2]
            np.bitwise_or.at(holders, grams[held], bits)
            for part in np.array_split(block, -(-len(block) // 2048)):
                places, bits, words, by_word, sizes, by_text = self._spelled(
                    sources[part], targets[part]
                )
                is_held = (holders[grams[places]] & bits).astype(bool)
                shares = np.add.reduceat(is_held, by_word, dtype=np.float32) / sizes
                weights, by_gram = gram_weights[places], by_word[by_text]
                costs, is_code = word_weights[words] * (1 - shares), self._is_code[words]
                kept_codes = word_weights[words] * shares**2 * (is_code & (sizes > 2))
                terms[:, part] = (
                    np.add.reduceat(weights * is_held, by_gram) / np.add.reduceat(weights, by_gram),
                    np.add.reduceat(shares < 1, by_text, dtype=np.float32),
                    np.maximum.reduceat(costs, by_text),
                    np.maximum.reduceat(word_weights[words] * (shares < 0.8) * is_code, by_text),
                    np.maximum.reduceat(kept_codes, by_text),
                    np.diff(by_text, append=len(words)),
                )
            holders[grams[held]] = 0
        return terms.reshape(len(terms), 2, -1)

    def _spelled(self, texts: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, ...]:
        """The texts' grams with their targets' bits; their words; where words and texts start."""
        places, by_text, lengths = _spans(self._starts, texts)
        words = self._words[places]
        grams, by_word, sizes = _spans(self._gram_starts, words)
        bits = np.uint64(1) << (targets % _TARGETS_AT_A_TIME).astype(np.uint64)
        return grams, bits.repeat(lengths).repeat(sizes), words, by_word, sizes, by_text


class Frequencies:
    """In how many texts of a list each word and each gram stands."""

    def __init__(self, spellings: Optional[Spellings] = None) -> None:
        self._counts = np.zeros(_SLOTS, np.int32)
        self.texts = self._words = self._function_words = 0
        if spellings is not None:
            self.update(spellings)

    def update(self, spellings: Spellings, sign: int = 1) -> None:
        """Count more texts, or with a `sign` of -1 fewer."""
        counts = sign * np.bincount(spellings._words, minlength=len(spellings._word_slots)).astype(
            np.int32
        )
        np.add.at(self._counts, spellings._word_slots, counts)
        np.add.at(self._counts, spellings._grams, counts.repeat(np.diff(spellings._gram_starts)))
        self.texts += sign * len(spellings)
        self._words += int(counts.sum())
        self._function_words += int(counts[spellings._is_function_word].sum())

    def weights(self, slots: np.ndarray) -> np.ndarray:
        """From near 0 for what every text has, to 1 for what one text has."""
        texts = max(self.texts, 1) + 2
        counts = self._counts[slots].clip(1, texts - 1)
        return (np.log(texts / counts) / np.log(texts)).astype(np.float32)

    @property
    def function_words(self) -> float:
        """Their share of all words: about a half in questions, and next to none in names."""
        return self._function_words / max(1, self._words)

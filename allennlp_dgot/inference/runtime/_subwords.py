"""Texts as a transformer's subwords, and those subwords as words."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from types import SimpleNamespace
from typing import Any, Optional

import numpy as np

from allennlp_dgot.errors import InputError

# "don't", "3.5" and "1,000" are one word each, and an accent stays with its letter.
_WORD = re.compile(r"\w+(?:(?:['’]|(?<=\d)[.,:](?=\d))\w+|[\u0300-\u036f]\w*)*|\S")
# Thai, Lao, Burmese, Khmer, kana and Chinese characters are written without spaces.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
# Transport compares every word with every word. Past so many, a word that was said before is added
# to that one; and past the second number, which takes text that never repeats, to the last.
_WORDS_IN_PLACE, _MOST_WORDS = 512, 2500


@dataclass(frozen=True)
class Words:
    """The words of one text that the transformer saw, and where their subwords are."""

    words: list[str]
    subwords: list[int]
    """Indices in the sequence."""
    owners: list[int]
    """For each of `subwords`, its index in `words`."""
    truncated: bool

    @classmethod
    def of(cls, text: str, encoding: Any, side: int = 0, split_unspaced: bool = False) -> "Words":
        """`side` is 1 for the second text of a pair that was encoded together.

        With `split_unspaced`, each subword of a script that has no spaces is a word.
        """
        bounds = [match.span() for match in _WORD.finditer(text)]
        if split_unspaced and _UNSPACED.search(text):
            bounds = _subwords_as_words(text, encoding)
        ends = [end for _, end in bounds]
        numbers: dict[int, int] = {}
        subwords, owners = [], []
        spans = enumerate(zip(encoding.sequence_ids, encoding.offsets, strict=True))
        for index, (sequence, (start, _)) in spans:
            if sequence == side:
                word = min(bisect_right(ends, start), len(ends) - 1)
                subwords.append(index)
                owners.append(numbers.setdefault(word, len(numbers)))
        truncated = bool(encoding.overflowing)
        if not subwords:
            # The tokenizer dropped every character, so the sequence's start stands for the text.
            return cls([text], [0], [0], truncated)
        read = cls([text[slice(*bounds[word])] for word in numbers], subwords, owners, truncated)
        return read._without_repeats() if len(numbers) > _WORDS_IN_PLACE else read

    def _without_repeats(self) -> "Words":
        words = self.words[:_WORDS_IN_PLACE]
        numbers = list(range(len(words)))
        known = dict(zip(words, numbers, strict=True))
        for word in self.words[_WORDS_IN_PLACE:]:
            if word not in known and len(words) < _MOST_WORDS:
                known[word] = len(words)
                words.append(word)
            numbers.append(known.get(word, len(words) - 1))
        owned = sorted(zip((numbers[owner] for owner in self.owners), self.subwords, strict=True))
        owners, subwords = map(list, zip(*owned, strict=True))
        return Words(words, subwords, owners, self.truncated)

    def summed(self, states: np.ndarray) -> np.ndarray:
        """From a row for each subword of the sequence to a row for each word."""
        starts = np.searchsorted(self.owners, np.arange(len(self.words)))
        return np.add.reduceat(states[self.subwords], starts)


def _subwords_as_words(text: str, encoding: Any) -> list[tuple[int, int]]:
    cuts = {at for s, e in encoding.offsets if _UNSPACED.search(text, s, e) for at in (s, e)}
    bounds = []
    for start, end in pairwise(sorted({0, *cuts, len(text)})):
        if _UNSPACED.search(text, start, end):
            bounds.append((end - len(text[start:end].lstrip()), end))
        else:
            bounds += [match.span() for match in _WORD.finditer(text, start, end)]
    return bounds


class SubwordTokenizer:
    """The tokenizer that a tokenizer.json describes. It cuts a sequence after `max_subwords`.

    With `whole_texts`, `read` goes on in further windows of that size.
    """

    def __init__(self, description: str, max_subwords: int, whole_texts: bool = False) -> None:
        from tokenizers import Tokenizer

        if not hasattr(Tokenizer, "encode_special_tokens"):
            raise InputError(
                "this version of tokenizers cannot run the model; use the light install, or the "
                "full one on Python 3.11"
            )
        self._tokenizer = Tokenizer.from_str(description)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_subwords)
        # A user's "[SEP]" or "</s>" is text.
        self._tokenizer.encode_special_tokens = True
        self.max_subwords, self.whole_texts = max_subwords, whole_texts
        if whole_texts:
            self._refuse_if_it_cuts()

    def _refuse_if_it_cuts(self) -> None:
        """Some versions of tokenizers silently drop most of what overflows the first window."""
        text = " ".join(["a"] * 3 * self.max_subwords)
        [windows] = self.windows([text])
        if max(end for _, end in windows[-1].offsets) < len(text):
            raise InputError(
                "this version of tokenizers cuts long texts short; "
                'run: pip install "tokenizers<1,!=0.23.1,!=0.23.2"'
            )

    def description(self) -> str:
        return self._tokenizer.to_str()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.description(), self.max_subwords, self.whole_texts)

    def __call__(self, texts: Sequence[str], seconds: Optional[Sequence[str]] = None) -> list[Any]:
        """An encoding of each text, joined with its partner in `seconds` if that is given."""
        if seconds is None:
            return self._tokenizer.encode_batch(list(texts))
        pairs = zip(map(self._cut, texts), map(self._cut, seconds), strict=True)
        return self._tokenizer.encode_batch(list(pairs))

    def windows(self, texts: Sequence[str]) -> list[list[Any]]:
        """For each text the encodings that together hold all of it."""
        return [[encoding, *encoding.overflowing] for encoding in self(texts)]

    def read(
        self, texts: Sequence[str], network: Callable, join: Callable = np.concatenate
    ) -> tuple[list[Any], list[Any]]:
        """Each text's encoding, and its subwords' states from `network`."""
        if not self.whole_texts:
            encodings = self(texts)
            return encodings, list(network(encodings))
        windows = self.windows(texts)
        states = iter(network(list(chain(*windows))))
        joined = [
            join(list(islice(states, len(own)))) if own[1:] else next(states) for own in windows
        ]
        return [_as_one(own) if own[1:] else own[0] for own in windows], joined

    def _cut(self, text: str) -> str:
        """The tokenizer keeps what overflows, and of a pair every combination of the two rests."""
        if len(text) <= self.max_subwords:
            return text
        [encoding] = self([text])
        return text[: max(end for _, end in encoding.offsets)] if encoding.overflowing else text


def _as_one(windows: Sequence[Any]) -> SimpleNamespace:
    """What `Words.of` reads of an encoding."""
    return SimpleNamespace(
        sequence_ids=[side for window in windows for side in window.sequence_ids],
        offsets=[span for window in windows for span in window.offsets],
        overflowing=[],
    )

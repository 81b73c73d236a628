"""How alike two cells of one column are, by the column's kind."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from allennlp_dgot.duplicates.blocking.neighbours import distinct_pairs, places_of
from allennlp_dgot.duplicates.blocking.rows import MOST_WORDS, opening
from allennlp_dgot.duplicates.blocking.vocabulary import Frequencies, Vocabulary
from allennlp_dgot.duplicates.scoring.differences import Differences
from allennlp_dgot.duplicates.scoring.overlap import spelling_features
from allennlp_dgot.text import words_of

MOST_IF_UNEQUAL = 0.97
# Cells that are alike but for a number, a letter, an opposite or a name get at most this.
_CONTRAST = 0.5

# Two unrelated words share about this much by edit distance.
_CHANCE_OF_EDITS = 0.25
_ONLY_SLIPS = 0.8
# An edit distance says little of cells that are longer than this.
_LONGEST_EDITED = 60
# A cell that holds all of the other is nearly as alike as its spelling allows.
_SHARE_IF_CONTAINED = 0.85
_FEWEST_DIGITS_FOR_A_SLIP, _SLIP = 4, 0.7


class Values:
    """A column's distinct values, and which of them each row has."""

    def __init__(self, cells: Sequence[str], kind: str) -> None:
        self.kind = kind
        key_of = {cell: _key(cell, kind) for cell in dict.fromkeys(cells) if cell}
        numbers: dict[str, int] = {}
        of_row = [numbers.setdefault(key_of[cell], len(numbers)) if cell else -1 for cell in cells]
        self.of_row = np.array(of_row, np.int32)
        """-1 for an empty cell."""
        found, firsts = np.unique(self.of_row, return_index=True)
        self.first_rows = firsts[found >= 0]
        self.keys, self.cells = list(numbers), [cells[row] for row in self.first_rows.tolist()]
        self.counts = np.bincount(self.of_row[self.of_row >= 0], minlength=len(self.keys))

    def between(self, pairs: np.ndarray) -> "ValuePairs":
        """The pairs of values that these pairs of rows hold."""
        ends = self.of_row[pairs]
        is_filled = (ends >= 0).all(axis=1)
        differ = is_filled & (ends[:, 0] != ends[:, 1])
        distinct = distinct_pairs(len(self.keys), ends[differ])
        places = np.zeros(len(pairs), np.int32)
        places[differ] = places_of(ends[differ], distinct, len(self.keys))
        return ValuePairs(distinct, places, is_filled, differ)

    @cached_property
    def mean_words(self) -> float:
        return sum(cell.count(" ") + 1 for cell in self.cells) / max(1, len(self.cells))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(map(opening, self.cells))

    @cached_property
    def frequencies(self) -> Frequencies:
        frequencies = Frequencies()
        frequencies.update(self.vocabulary)
        return frequencies

    def similarities(self, pairs: np.ndarray) -> np.ndarray:
        """From 0 to `MOST_IF_UNEQUAL`, for pairs of different values."""
        if not len(pairs) or self.kind == "exact":
            return np.zeros(len(pairs), np.float32)
        is_ordered = self.kind in ("number", "date")
        alike = self._nearness(pairs) if is_ordered else self._spelling(pairs)
        return alike.clip(0, MOST_IF_UNEQUAL)

    def contrasts(self, pairs: np.ndarray, similarities: np.ndarray) -> np.ndarray:
        """Which pairs of names are alike but for a number, a letter, an opposite or a name."""
        is_contrast = np.zeros(len(pairs), bool)
        if self.kind == "name" and 1 < self.mean_words <= MOST_WORDS:
            # Aligning words is slow, and only cells with a word in common can be such a pair.
            vocabulary = self.vocabulary
            bits = np.uint64(1) << (vocabulary.words % 64).astype(np.uint64)
            ours, theirs = np.bitwise_or.reduceat(bits, vocabulary.starts[:-1])[pairs.T]
            # Another group of digits in a telephone number is a slip, and no contrast.
            is_worded = np.array([not key.isdecimal() for key in self.keys])[pairs].all(axis=1)
            close = np.flatnonzero((similarities > _CONTRAST / 2) & (ours & theirs > 0) & is_worded)
            found = Differences(self.cells, vocabulary, self.frequencies).features(pairs[close])
            is_contrast[close] = (found["contrast"] > 0) | (found["exclusive"] > 0)
            similarities[is_contrast] = similarities[is_contrast].clip(max=_CONTRAST)
        return is_contrast

    def _edited(self, pairs: np.ndarray, measure: Any) -> np.ndarray:
        keys = np.array([key[:_LONGEST_EDITED] for key in self.keys], object)
        return cpdist(keys[pairs[:, 0]], keys[pairs[:, 1]], scorer=measure, dtype=np.float32)

    def _spelling(self, pairs: np.ndarray) -> np.ndarray:
        """By edit distance, which suits a slip, or by transport, which suits words that move."""
        edited = self._edited(pairs, OSA.normalized_similarity)
        alike = (edited - _CHANCE_OF_EDITS) / (1 - _CHANCE_OF_EDITS)
        if len(self.vocabulary.words) == len(self.keys):
            return alike
        found = spelling_features(pairs, self.vocabulary, self.frequencies)
        moved = np.maximum(found["spelling"], _SHARE_IF_CONTAINED * found["contained"])
        # Edits that leave a common word such as "street" alone say little without the rare words.
        return np.maximum(moved, np.where(edited > _ONLY_SLIPS, alike, alike / 2))

    def _nearness(self, pairs: np.ndarray) -> np.ndarray:
        """By how few of the column's values lie between the two, so that no scale is needed.

        Values that one mistyped digit sets apart are alike too, however far apart they lie.
        """
        amounts = np.array([_amount(key, self.kind) for key in self.keys])
        order = np.argsort(amounts)
        ranks = np.empty(len(order))
        ranks[order] = self.counts[order].cumsum() - self.counts[order] / 2
        rows = self.counts.sum()
        between = np.abs(ranks[pairs[:, 0]] - ranks[pairs[:, 1]]) / rows
        near = np.log(between.clip(min=1 / rows)) / -np.log(max(rows, 100))
        near[np.isnan(amounts[pairs]).any(axis=1)] = 0
        return np.maximum(near, _SLIP * self.slips(pairs))

    def slips(self, pairs: np.ndarray) -> np.ndarray:
        """Which pairs of numbers or dates one mistyped digit sets apart."""
        is_long = np.array([len(key) >= _FEWEST_DIGITS_FOR_A_SLIP for key in self.keys], bool)
        return (self._edited(pairs, OSA.distance) == 1) & is_long[pairs].all(axis=1)


@dataclass(frozen=True)
class ValuePairs:
    distinct: np.ndarray
    """Each pair of different values once."""
    places_of_rows: np.ndarray
    """The place in `distinct` of each pair of rows, if its cells `differ`."""
    is_filled: np.ndarray
    differ: np.ndarray

    def of_rows(self, measures: np.ndarray, if_equal: float = 1) -> np.ndarray:
        """From a measure of each distinct pair to one of each pair of rows, or NaN."""
        spread = np.where(self.is_filled, if_equal, np.nan).astype(np.float32)
        spread[self.differ] = measures[self.places_of_rows[self.differ]]
        return spread


def _key(cell: str, kind: str) -> str:
    """Cells with the same key are equal."""
    if kind == "date":
        return cell.replace("-", "")
    if kind not in ("text", "name"):
        return cell.casefold()
    words = words_of(cell)
    # Spaces part no words of a name or a telephone number, but 1 5 is not 15.
    is_short = sum(map(len, words)) < 2 * _FEWEST_DIGITS_FOR_A_SLIP - 1
    return (" " if is_short and all(map(str.isdecimal, words)) else "").join(words)


def _amount(key: str, kind: str) -> float:
    with suppress(ValueError):
        if kind == "date":
            return date(int(key[:4]), int(key[4:6]), int(key[6:])).toordinal()
        return float(key)
    return np.nan

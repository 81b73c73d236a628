"""How alike two cells of one column are, by the column's kind."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from os.path import commonprefix
from typing import Optional

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from allennlp_dgot.duplicates.blocking.neighbours import cosines, in_parts
from allennlp_dgot.duplicates.blocking.rows import opening
from allennlp_dgot.duplicates.blocking.vocabulary import Frequencies, Vocabulary
from allennlp_dgot.duplicates.scoring.overlap import spelling_features
from allennlp_dgot.inference.runtime import in_threads, unit
from allennlp_dgot.text import ADDRESS_KEYS, words_of

MOST_IF_UNEQUAL = 0.97
EXACT_ROLES = ("date", "code", "count")
"""Any difference in such a column may tell one event, or one size, from the next."""
ROLES = (*EXACT_ROLES, "amount", "name")
"""An amount may drift, and a name be respelled."""

# Two unrelated words share about this much by edit distance.
_CHANCE_OF_EDITS = 0.25
_ONLY_SLIPS = 0.73
# An edit distance says little of cells that are longer than this.
_LONGEST_EDITED = 60
# A cell that holds all of the other is nearly as alike as its spelling allows.
_SHARE_IF_CONTAINED = 0.85
_FEWEST_DIGITS_FOR_A_SLIP, _SLIP = 4, 0.7
_CODE = re.compile(r"(?=.*\d)\S+(?: \d\S*)?")
_SHARE_OF_CODES = 0.9
# Whole numbers are serial numbers if so many of the rows have one of their own.
_SHARE_OF_SERIALS = 0.8
_FEWEST_WITH_A_PREFIX = 10
_PAIRS_AT_A_TIME = 1 << 16


class Values:
    """A column's distinct values, and which of them each row has. Prose has `row_vectors`."""

    def __init__(
        self, cells: Sequence[str], kind: str, row_vectors: Optional[np.ndarray] = None
    ) -> None:
        self.kind = kind
        distinct = [cell for cell in dict.fromkeys(cells) if cell]
        key_of = dict(zip(distinct, _keys(distinct, kind), strict=True))
        numbers: dict[str, int] = {}
        of_row = [numbers.setdefault(key_of[cell], len(numbers)) if cell else -1 for cell in cells]
        self.of_row = np.array(of_row, np.int32)
        """-1 for an empty cell."""
        found, firsts = np.unique(self.of_row, return_index=True)
        firsts = firsts[found >= 0]
        self.keys, self.cells = list(numbers), [cells[row] for row in firsts.tolist()]
        self.counts = np.bincount(self.of_row[self.of_row >= 0], minlength=len(self.keys))
        self.vectors = None if row_vectors is None else unit(row_vectors[firsts])

    @cached_property
    def mean_words(self) -> float:
        return sum(cell.count(" ") + 1 for cell in self.cells) / max(1, len(self.cells))

    @cached_property
    def role(self) -> str:
        """One of `ROLES`. A count is a whole number that recurs, such as a year or a size."""
        if self.kind in ("date", "time"):
            return "date"
        if self.kind == "number" and any("." in key for key in self.keys):
            return "amount"
        if self.kind == "number":
            return "code" if len(self.keys) >= _SHARE_OF_SERIALS * self.counts.sum() else "count"
        codes = sum(_CODE.fullmatch(cell) is not None for cell in self.cells)
        is_coded = self.kind == "name" and codes >= _SHARE_OF_CODES * len(self.cells)
        return "code" if is_coded or self.kind == "exact" else "name"

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(map(opening, self.cells))

    @cached_property
    def frequencies(self) -> Frequencies:
        frequencies = Frequencies()
        frequencies.update(self.vocabulary)
        return frequencies

    def unequal(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which pairs of rows hold two values, each such pair of values once, and each one's."""
        first, second = self.of_row[rows.T].astype(np.int64)
        low, high = np.minimum(first, second), np.maximum(first, second)
        places = np.flatnonzero((low >= 0) & (low < high))
        keys, inverse = np.unique((low * len(self.keys) + high)[places], return_inverse=True)
        return places, np.stack(np.divmod(keys, max(1, len(self.keys))), axis=1), inverse

    def similarities(self, rows: np.ndarray) -> np.ndarray:
        """For pairs of rows: 1 if their cells are equal, and NaN if one is empty."""
        found = np.where((self.of_row[rows] >= 0).all(axis=1), 1, np.nan).astype(np.float32)
        places, pairs, inverse = self.unequal(rows)
        if len(places):
            found[places] = self._likeness(pairs).clip(0, MOST_IF_UNEQUAL)[inverse]
        return found

    def _likeness(self, pairs: np.ndarray) -> np.ndarray:
        if self.kind == "exact":
            return np.zeros(len(pairs))
        if self.kind in ADDRESS_KEYS:
            return _SLIP * self._slips(pairs)
        if self.kind not in ("name", "text"):
            return np.maximum(self._nearness(pairs), _SLIP * self._slips(pairs))
        alike = self._spelling(pairs)
        return alike if self.vectors is None else (alike + cosines(self.vectors, pairs).clip(0)) / 2

    @cached_property
    def _edited_keys(self) -> np.ndarray:
        """Without a prefix that half of the codes share, since that tells none of them apart."""
        ranked, prefix = sorted(self.keys), ""
        if self.kind == "name" and self.role == "code" and len(ranked) >= _FEWEST_WITH_A_PREFIX:
            prefix = commonprefix([ranked[len(ranked) // 4], ranked[len(ranked) * 3 // 4]])
        return np.array([key.removeprefix(prefix)[:_LONGEST_EDITED] for key in self.keys], object)

    def _spelling(self, pairs: np.ndarray) -> np.ndarray:
        """By edit distance, which suits a slip, or by transport, which suits words that move."""
        alike = edit_likeness(*self._edited_keys[pairs.T])
        if len(self.vocabulary.words) == len(self.keys):
            return alike
        vocabulary, frequencies = self.vocabulary, self.frequencies

        def moved(some: np.ndarray) -> np.ndarray:
            found = spelling_features(some, vocabulary, frequencies)
            return np.maximum(found["spelling"], _SHARE_IF_CONTAINED * found["contained"])

        by_words = np.concatenate(in_threads(moved, in_parts(pairs, _PAIRS_AT_A_TIME)))
        # Edits that leave a common word such as "street" alone say little without the rare words.
        has_one_word = (np.diff(vocabulary.starts)[pairs] == 1).all(axis=1)
        return np.maximum(
            by_words, np.where((alike > _ONLY_SLIPS) | has_one_word, alike, alike / 2)
        )

    def _nearness(self, pairs: np.ndarray) -> np.ndarray:
        """By how few of the column's values lie between the two, so that no scale is needed."""
        amounts = np.array([_amount(key, self.kind) for key in self.keys])
        order = np.argsort(amounts)
        ranks = np.empty(len(order))
        ranks[order] = self.counts[order].cumsum() - self.counts[order] / 2
        rows = self.counts.sum()
        between = np.abs(ranks[pairs[:, 0]] - ranks[pairs[:, 1]]) / rows
        near = np.log(between.clip(min=1 / rows)) / -np.log(max(rows, 100))
        return np.where(np.isnan(amounts[pairs]).any(axis=1), 0, near)

    def _slips(self, pairs: np.ndarray) -> np.ndarray:
        """Which pairs of values one mistyped character sets apart."""
        is_long = np.array([len(key) >= _FEWEST_DIGITS_FOR_A_SLIP for key in self.keys], bool)
        edits = cpdist(*self._edited_keys[pairs.T], scorer=OSA.distance, score_cutoff=1)
        return (edits == 1) & is_long[pairs].all(axis=1)


def edit_likeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of two arrays of texts: 1 for equal ones, and about 0 for unrelated ones."""
    edited = cpdist(first, second, scorer=OSA.normalized_similarity, dtype=np.float32)
    return (edited - _CHANCE_OF_EDITS) / (1 - _CHANCE_OF_EDITS)


def _keys(cells: Sequence[str], kind: str) -> list[str]:
    """Cells with the same key are equal."""
    if kind in ADDRESS_KEYS:
        return ADDRESS_KEYS[kind](cells)
    return list(map(_spelled_key if kind in ("text", "name") else str.casefold, cells))


def _spelled_key(cell: str) -> str:
    words = words_of(cell)
    # Spaces part no words of a name or a long number, but 1 5 is not 15.
    is_short = sum(map(len, words)) < 2 * _FEWEST_DIGITS_FOR_A_SLIP - 1
    return (" " if is_short and all(map(str.isdecimal, words)) else "").join(words)


def _amount(key: str, kind: str) -> float:
    with suppress(ValueError):
        if kind == "number":
            return float(key)
        return (datetime.fromisoformat(key[:19]) - datetime.min).total_seconds()
    return np.nan

"""What `dedupe` returns for a list that it compared with a bank."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import Any, Optional

import numpy as np

from allennlp_dgot.duplicates._list import Record, TextList
from allennlp_dgot.duplicates._result import Duplicates, pair_records

_FIELDS = ("duplicate_of", "duplicate_text", "score")


class BankDuplicates(Duplicates):
    """In the graph the bank's texts follow the list's. Texts with the same match share a group."""

    def __init__(self, bank: TextList, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._bank = bank

    @cached_property
    def capped(self) -> int:
        size = len(self._list.texts)
        tried = np.bincount(self._graph.pairs[:, 0], minlength=size)
        is_full = self._graph.floors[:size] >= self.min_score
        return int((is_full & (tried < len(self._bank.texts))).sum())

    def iter_pairs(self, min_score: Optional[float] = None) -> Iterator[Record]:
        most = self.candidates
        for one, other, score in self._ranked(min_score):
            ours, theirs = self._list.copies(one), self._bank.copies(other - len(self._list.texts))
            yield from pair_records(product(ours[:most], theirs[:most]), score)
            yield from pair_records(product(ours[most:], theirs[:1]), score)

    @cached_property
    def _matches(self) -> dict[int, tuple[int, float]]:
        """For the texts that have one, their best text of the bank, and its score."""
        texts, bank = self._list, self._bank
        self._corrections.warn_of_strangers(texts.numbers, bank.numbers)
        yeses, noes = self._corrections.between(texts.numbers, bank.numbers)
        best: dict[int, tuple[int, float]] = {one: (other, 1.0) for one, other in sorted(yeses)}
        for one, other, score in self._ranked(None):
            if one not in best and (one, other - len(texts.texts)) not in noes:
                best[one] = other - len(texts.texts), score
        return best

    @cached_property
    def _text_groups(self) -> np.ndarray:
        group = np.arange(len(self._list.texts))
        group[list(self._matches)] = [len(group) + other for other, _ in self._matches.values()]
        return group

    @cached_property
    def _centrality(self) -> np.ndarray:
        scores = [self._matches.get(number, (0, 0.0))[1] for number in self._list.of_row.tolist()]
        return np.array(scores)

    def _fields(self) -> set[str]:
        return super()._fields() | set(_FIELDS)

    def _answers(self) -> Iterator[Record]:
        for number, answer in zip(self._list.of_row.tolist(), super()._answers(), strict=True):
            found = dict.fromkeys(_FIELDS)
            if number in self._matches:
                other, score = self._matches[number]
                original = self._bank.copies(other)[0]
                found = dict(zip(_FIELDS, (original.id, original.text, score), strict=True))
                answer["exact_copy"] |= self._list.texts[number] == self._bank.texts[other]
            yield answer | found

    def _is_kept(self) -> np.ndarray:
        return super()._is_kept() & ~np.isin(self._list.of_row, list(self._matches))

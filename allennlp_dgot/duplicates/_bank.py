"""What `dedupe` returns for a list that it compared with a bank."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import Any, Optional

import numpy as np

from allennlp_dgot.duplicates._keeping import Removal
from allennlp_dgot.duplicates._list import Record, TextList
from allennlp_dgot.duplicates._partners import Link, Partners, places_of_links
from allennlp_dgot.duplicates._result import Duplicates, Kept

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
        for one, other, place in self._ranked(min_score):
            ours = self._list.copies(one)
            theirs = self._bank.copies(self._compared.old[other - len(self._list.texts)])
            yield from self._pair_records(product(ours[:most], theirs[:most]), place)
            yield from self._pair_records(product(ours[most:], theirs[:1]), place)

    def _warn_of_absent_texts(self) -> None:
        self._corrections.warn_of_absent_texts(self._list.numbers, self._bank.numbers)

    @cached_property
    def _matches(self) -> dict[int, Link]:
        return Partners(self._list, self._bank, self._compared, self._corrections).best()

    def _links(self) -> np.ndarray:
        return places_of_links(list(self._matches.values()))

    @cached_property
    def _text_groups(self) -> np.ndarray:
        group = np.arange(len(self._list.texts))
        group[list(self._matches)] = [len(group) + link.other for link in self._matches.values()]
        return group

    @cached_property
    def _centrality(self) -> np.ndarray:
        scores = np.zeros(len(self._list.texts))
        scores[list(self._matches)] = [link.score for link in self._matches.values()]
        return scores[self._list.of_row]

    def _removed_texts(self, sure: Optional[float]) -> dict[int, Removal]:
        """The list's texts were not compared with each other, so only its exact copies go."""
        return {}

    def _removed_with(self, sure: Optional[float]) -> dict[int, Kept]:
        removed = super()._removed_with(sure)
        for link in self._matches.values():
            if sure is None or link.score >= sure:
                kept = Kept(self._bank.copies(link.other)[0], link.score)
                removed |= dict.fromkeys(self._list.places(link.one), kept)
        return removed

    def _fields(self) -> set[str]:
        return super()._fields() | set(_FIELDS)

    def _answers(self) -> Iterator[Record]:
        for number, answer in zip(self._list.of_row.tolist(), super()._answers(), strict=True):
            found = dict.fromkeys(_FIELDS)
            if number in self._matches:
                _, other, score, _ = self._matches[number]
                original = self._bank.copies(other)[0]
                found = dict(zip(_FIELDS, (original.id, original.text, score), strict=True))
                answer["exact_copy"] |= self._list.texts[number] == self._bank.texts[other]
            yield answer | found

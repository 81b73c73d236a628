"""What `dedupe` returns for a list that it compared with a bank."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import Any, Optional, cast

import numpy as np

from allennlp_dgot.duplicates._keeping import Removal
from allennlp_dgot.duplicates._list import Record, TextList
from allennlp_dgot.duplicates._result import Duplicates, Kept
from allennlp_dgot.duplicates.editing.edits import Edit, Partner, edited_partners, named_rows
from allennlp_dgot.duplicates.grouping.partners import Partners, places_of_links
from allennlp_dgot.inputs import Text

_FIELDS = ("duplicate_of", "duplicate_text", "score")


class BankDuplicates(Duplicates):
    """In the graph the bank's texts follow the list's. Texts with the same match share a group."""

    _BEFORE_EDITS = ("_answered_partners",)

    def __init__(self, bank: TextList, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._bank = bank

    @cached_property
    def capped(self) -> int:
        if self._graph.is_chained:
            return 0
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

    def _known_texts(self) -> list[Mapping[str, int]]:
        return [self._list.numbers, self._bank.numbers]

    def _uses(self, edit: Edit) -> bool:
        return named_rows(edit, self._list, self._bank) is not None

    @cached_property
    def _answered_partners(self) -> dict[int, Partner]:
        return Partners(self._list, self._bank, self._compared, self._corrections).of_rows(False)

    @cached_property
    def _partners(self) -> dict[int, Partner]:
        edits = self._corrections.edits
        return edited_partners(self._answered_partners, edits, self._list, self._bank, False)

    def _links(self) -> np.ndarray:
        return places_of_links(self._answered_partners)

    def _row_labels(self) -> list[int]:
        labels = self._list.of_row.tolist()
        for place, partner in self._partners.items():
            labels[place] = len(self._list.texts) + partner.place
        return labels

    @cached_property
    def _row_order(self) -> np.ndarray:
        """The best match comes first."""
        scores = np.zeros(len(self._list.rows))
        scores[list(self._partners)] = [partner.score for partner in self._partners.values()]
        return np.argsort(-scores, kind="stable")

    def _removed_texts(self, sure: Optional[float]) -> dict[int, Removal]:
        """The list's texts were not compared with each other, so only its exact copies go."""
        return {}

    def _removed_with(self, sure: Optional[float]) -> dict[int, Kept]:
        removed, firsts = {}, dict[tuple[int, int], int]()
        for place, copy_of in enumerate(
            zip(self._list.of_row.tolist(), self._numbers, strict=True)
        ):
            partner = self._partners.get(place)
            if partner and (sure is None or partner.score >= sure):
                removed[place] = Kept(cast(Text, self._bank.rows[partner.place]), partner.score)
            # An edit can part two copies, and the one must then not go for the other.
            elif self._numbers[place] and (first := firsts.setdefault(copy_of, place)) != place:
                removed[place] = Kept(cast(Text, self._list.rows[first]), 1.0)
        return removed

    def _fields(self) -> set[str]:
        return super()._fields() | set(_FIELDS)

    def _answers(self) -> Iterator[Record]:
        for place, answer in enumerate(super()._answers()):
            found = dict.fromkeys(_FIELDS)
            if partner := self._partners.get(place):
                original = cast(Text, self._bank.rows[partner.place])
                found = dict(zip(_FIELDS, (original.id, original.text, partner.score), strict=True))
                text = self._list.texts[self._list.of_row[place]]
                answer["exact_copy"] |= text == self._bank.texts[self._bank.of_row[partner.place]]
            yield answer | found

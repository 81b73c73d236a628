"""The groups of a list that was matched with a bank. Rows with one partner share a group."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._list import Record
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import Comparison
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.grouping.grouping import (
    GroupedRow,
    Grouping,
    Kept,
    RowPairs,
    long_rows_of,
)
from allennlp_dgot.duplicates.grouping.pairing import Pairing
from allennlp_dgot.duplicates.scoring.graph import Linkage

_FIELDS = ("duplicate_of", "duplicate_text", "score")


class BankGrouping(Grouping):
    def __init__(self, pairing: Pairing) -> None:
        super().__init__(pairing.first, pairing.compared, pairing.corrections, pairing.options)
        self._pairing, self._bank, self._partners = pairing, pairing.second, pairing.partners
        self.outside_headers = self._bank.other_columns

    def again(self, compared: Comparison, corrections: Corrections, options: Options) -> Grouping:
        pairing = Pairing.of_scores(self.rows, self._bank, compared, corrections, options)
        return BankGrouping(pairing)

    def links(self) -> np.ndarray:
        return self._pairing.links()

    def known_texts(self) -> list[Mapping[str, int]]:
        return [self.rows.numbers, self._bank.numbers]

    def warn_of_unused_corrections(self) -> None:
        self._pairing.warn_of_unused_corrections()

    def capped(self) -> int:
        graph, size = self.compared.graph, len(self.rows.texts)
        if graph.linkage is Linkage.SINGLE:
            return 0
        tried = np.bincount(graph.pairs[:, 0], minlength=size)
        is_full = graph.floors[:size] >= self.compared.threshold
        return int((is_full & (tried < len(self._bank.texts))).sum())

    @cached_property
    def numbers(self) -> list[int]:
        labels = self.rows.of_row.tolist()
        for place, partner in self._partners.items():
            labels[place] = len(self.rows.texts) + partner.place
        return self.numbered(self.with_lone_rows(labels))

    @cached_property
    def order(self) -> np.ndarray:
        """The best match comes first."""
        scores = np.zeros(len(self.rows.rows))
        scores[list(self._partners)] = [partner.score for partner in self._partners.values()]
        return np.argsort(-scores, kind="stable")

    def pairs(self, min_score: Optional[float]) -> Iterator[RowPairs]:
        most = self.candidates
        for one, other, link in self.ranked(min_score):
            ours = self.rows.copies(one)
            theirs = self._bank.copies(self.compared.old[other - len(self.rows.texts)])
            yield RowPairs(product(ours[:most], theirs[:most]), link)
            yield RowPairs(product(ours[most:], theirs[:1]), link)

    def fields(self) -> set[str]:
        return super().fields() | set(_FIELDS)

    def answers(self) -> Iterator[Record]:
        for place, answer in enumerate(super().answers()):
            found = dict.fromkeys(_FIELDS)
            if partner := self._partners.get(place):
                original = self._bank.written(partner.place)
                found = dict(zip(_FIELDS, (original.id, original.text, partner.score), strict=True))
                text = self.rows.texts[self.rows.of_row[place]]
                answer["exact_copy"] |= text == self._bank.texts[self._bank.of_row[partner.place]]
            yield answer | found

    def outside_rows(self) -> Iterator[GroupedRow]:
        """All rows with a partner's text, since they may differ in their other columns."""
        in_graph = {text: number for number, text in enumerate(self.compared.old.tolist())}
        partners = {self.numbers[place]: each.place for place, each in self._partners.items()}
        for group, partner in partners.items():
            text = int(self._bank.of_row[partner])
            number = len(self.rows.texts) + in_graph.get(text, len(in_graph))
            for place in self._bank.places(text):
                yield GroupedRow(self._bank.written(place), group, number, age=0)
        yield from (row._replace(age=0) for row in long_rows_of(self._bank))

    def all_but_one(self) -> dict[int, Kept]:
        """Rows without a partner share a group only with their copies."""
        removed = {}
        for place, group in enumerate(self.numbers):
            if partner := self._partners.get(place):
                removed[place] = Kept(self._bank.written(partner.place), partner.score)
            elif group and (first := int(self.representatives[group])) != place:
                removed[place] = Kept(self.rows.written(first), 1.0)
        return removed

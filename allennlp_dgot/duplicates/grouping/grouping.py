"""What the groups of a list offer, whether they were formed within it, by a bank or in an index."""

from abc import ABC, abstractmethod
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Optional

import numpy as np

from allennlp_dgot.duplicates._list import Record, TextList, WrittenRow
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import Comparison
from allennlp_dgot.duplicates.blocking.neighbours import in_parts
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.editing.edits import move_of_rows
from allennlp_dgot.inputs import LongText, Text
from allennlp_dgot.text import copy_key

_FIELDS = ("group", "group_size", "representative", "exact_copy")
_NONE = -1


class GroupedRow(NamedTuple):
    row: WrittenRow
    group: Hashable
    text: int = _NONE
    """Its number in the graph."""
    place: int = _NONE
    """Its place in the list, if it is one of the list's."""
    age: float = np.inf
    """A row goes for one outside the list only if that has a lower number here."""
    surely_stays: bool = True
    """False for a row of an index that an earlier run may have deleted."""
    is_chosen: bool = False
    """Whether the user has chosen it to stay."""

    def is_newer_than(self, other: "GroupedRow") -> bool:
        return self.age > other.age


class Kept(NamedTuple):
    """The row that stays in place of a removed one, and their score if they were compared."""

    row: WrittenRow
    score: Optional[float]
    ground: str = "in one group with"
    """Why the removed row may go, in words that the kept row's name completes."""
    place: int = _NONE
    """The kept row's place, if it is one of the list's."""


class RowPairs(NamedTuple):
    rows: Iterable[tuple[Text, Text]]
    link: Optional[int] = None
    """The place of their texts' pair in the graph. None for rows with one text."""


class Grouping(ABC):
    outside_headers: Optional[Sequence[str]] = None
    """Those of the table that `outside_rows` are of, if it has a fixed set."""

    def __init__(
        self, rows: TextList, compared: Comparison, corrections: Corrections, options: Options
    ) -> None:
        self.rows, self.compared = rows, compared
        self.corrections, self.options = corrections, options
        self.candidates = options.candidates_for(len(rows.texts))

    @property
    @abstractmethod
    def numbers(self) -> list[int]:
        """Each row's group. Bad rows have 0."""

    @property
    @abstractmethod
    def order(self) -> np.ndarray:
        """The places of the rows. The first of a group to stand here represents it."""

    @abstractmethod
    def links(self) -> np.ndarray:
        """The places of the pairs that the groups rest on."""

    @abstractmethod
    def pairs(self, min_score: Optional[float]) -> Iterator[RowPairs]:
        """The rows that reach the score, best first."""

    @abstractmethod
    def all_but_one(self) -> dict[int, Kept]:
        """At the place of each row that goes if the score alone decides, the row that stays."""

    @abstractmethod
    def again(self, compared: Comparison, corrections: Corrections, options: Options) -> "Grouping":
        """The groups of the same scores under another threshold or other corrections."""

    def capped(self) -> int:
        """The number of texts with as many duplicates as candidates, which may have more."""
        return self.compared.graph.capped(self.compared.threshold)

    def known_texts(self) -> list[Mapping[str, int]]:
        """The texts that corrections can name."""
        return [self.rows.numbers]

    def warn_of_unused_corrections(self) -> None:
        self.corrections.warn_of_absent_texts(*self.known_texts())
        self.corrections.warn_of_unused_edits(lambda edit: bool(move_of_rows(edit, self.rows)))

    def fields(self) -> set[str]:
        """The keys of `answers`."""
        return set(_FIELDS)

    def answers(self) -> Iterator[Record]:
        """For each row, what the output adds to it."""
        rows, sizes = self.rows.rows, np.bincount(self.numbers).tolist()
        chosen, is_copy = self.representatives.tolist(), self.rows.is_copy.tolist()
        for place, group in enumerate(self.numbers):
            values = group, sizes[group], rows[chosen[group]].id, is_copy[place]
            yield dict(zip(_FIELDS, values, strict=True))

    def summary_fields(self, group: int) -> Record:
        return {}

    @cached_property
    def representatives(self) -> np.ndarray:
        """At each group's number, the place of its first row in `order`."""
        groups, first = np.unique(np.array(self.numbers)[self.order], return_index=True)
        places = np.zeros(groups.max() + 1, np.int64)
        places[groups] = self.order[first]
        return places

    def outside_rows(self) -> Iterable[GroupedRow]:
        """Those of a bank or an index that share a group with rows of the list, oldest first."""
        return ()

    def own_rows(self, also_alone: Container[Hashable]) -> Iterator[GroupedRow]:
        """In `order`, those that share their group, and those of the groups `also_alone`."""
        sizes, texts = np.bincount(self.numbers).tolist(), self.rows.of_row.tolist()
        for place in self.order.tolist():
            if (group := self.numbers[place]) and (sizes[group] > 1 or group in also_alone):
                row = self.rows.written(place)
                age, is_chosen = self.age(place), place in self.chosen
                yield GroupedRow(row, group, texts[place], place, age, is_chosen=is_chosen)
        yield from self.long_rows()

    @property
    def chosen(self) -> Container[int]:
        """The places of the rows that the user has chosen to stay."""
        return ()

    def long_rows(self) -> Iterator[GroupedRow]:
        return long_rows_of(self.rows)

    def age(self, place: int) -> float:
        return np.inf

    def ranked(self, min_score: Optional[float]) -> Iterator[tuple[int, int, int]]:
        """The two texts of each pair that reaches the score, and its place in the graph."""
        graph = self.compared.graph
        places = graph.reaching(self.compared.threshold if min_score is None else min_score)
        for some in in_parts(places):
            yield from zip(*graph.pairs[some].T.tolist(), some.tolist(), strict=True)

    def numbered(self, labels: list[int]) -> list[int]:
        """Groups from 1 in the order of their first rows, from labels that are equal in a group."""
        numbers: dict[int, int] = {}
        return [
            numbers.setdefault(label, len(numbers) + 1) if isinstance(row, Text) else 0
            for row, label in zip(self.rows.rows, labels, strict=True)
        ]

    def with_lone_rows(self, labels: list[int]) -> list[int]:
        """With a label of its own for each row that shares no group with its copies."""
        for place in self._lone_rows():
            labels[place] = -1 - place
        return labels

    def _lone_rows(self) -> set[int]:
        """The places of the placeholders, and of the copies that an answer parts by their ids."""
        texts = self.rows
        empty = np.flatnonzero(texts.is_placeholder).tolist()
        lone = {place for number in empty for place in texts.places(number)}
        for no in self.corrections.answers:
            if not no.label and no.text1 == no.text2 and no.text1 in texts.numbers:
                places = texts.places(texts.numbers[no.text1])
                named = [place for place in places if texts.rows[place].id in (no.id1, no.id2)]
                lone.update(named[1:])
        return lone


def long_rows_of(table: TextList) -> Iterator[GroupedRow]:
    """A text that is too long for the model is in no group, but it may still have copies."""
    for place in np.flatnonzero(table.of_row < 0).tolist():
        if isinstance(row := table.rows[place], LongText):
            yield GroupedRow(table.written(place), copy_key(row.text), place=place)

"""The groups of a list that was added to an index."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._list import Record, TextList, WrittenRow
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import Comparison
from allennlp_dgot.duplicates.deleting.cells import written_row
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.grouping.grouping import GroupedRow, Grouping, Kept, RowPairs
from allennlp_dgot.duplicates.index.addition import Addition
from allennlp_dgot.duplicates.index.metadata import read_metadata
from allennlp_dgot.duplicates.index.store import Row
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import Text
from allennlp_dgot.text import tidy

_FIELDS = ("index_id", "duplicate_of", "duplicate_text", "score")


class IndexGrouping(Grouping):
    """Groups, their sizes and their representatives are those of the index."""

    def __init__(self, rows: TextList, added: Addition, answers: Corrections) -> None:
        super().__init__(rows, added.compared, answers, added.options)
        self._added = added
        places = np.flatnonzero(rows.of_row >= 0).tolist()
        self._stored = dict(zip(places, added.rows, strict=True))

    def again(self, compared: Comparison, corrections: Corrections, options: Options) -> Grouping:
        raise InputError("an index keeps its groups; give min_score and corrections to dedupe")

    def links(self) -> np.ndarray:
        return self._added.links

    def capped(self) -> int:
        return 0 if self.compared.graph.size > len(self.rows.texts) else super().capped()

    def summary_fields(self, group: int) -> Record:
        return {"group_size": len(self._added.members[group])}

    def pairs(self, min_score: Optional[float]) -> Iterator[RowPairs]:
        for number in np.flatnonzero(~self.rows.is_placeholder).tolist():
            rows = self._holders(number)
            yield RowPairs(product(rows[:-1], rows[-1:]))
        for one, other, link in self.ranked(min_score):
            if one < len(self.rows.texts):
                ours, theirs = (self._holders(n)[: self.candidates] for n in (one, other))
                yield RowPairs(product(ours, theirs), link)

    def _holders(self, number: int) -> list[Text]:
        row = self._added.earlier[number]
        own = self.rows.copies(number) if number < len(self.rows.texts) else []
        return own + ([Text(row.id, row.text)] if row else [])

    @cached_property
    def numbers(self) -> list[int]:
        stored = iter(self._added.rows)
        return [next(stored).group if number >= 0 else 0 for number in self.rows.of_row]

    @cached_property
    def order(self) -> np.ndarray:
        return np.argsort(-self.rows.counts[self.rows.of_row], kind="stable")

    def fields(self) -> set[str]:
        return super().fields() | {*_FIELDS, *self._returned_columns}

    @cached_property
    def _ages(self) -> dict[int, int]:
        """For each text of the list, the number in the index of its first row."""
        numbers = self.rows.of_row[self.rows.of_row >= 0].tolist()
        return {
            text: row.number
            for text, row in reversed(list(zip(numbers, self._added.rows, strict=True)))
        }

    def _older(self, text: int, row: Optional[Row]) -> Optional[Row]:
        """When an old file is run again, the index also holds rows that came after it."""
        return row if row and row.number < self._ages.get(text, 0) else None

    @cached_property
    def _best_earlier(self) -> dict[tuple[int, int], tuple[Row, float]]:
        """For a text and a group, the earlier row of that group that is most like the text."""
        earlier = self._added.earlier
        own_rows = ((number, self._older(number, row)) for number, row in enumerate(earlier))
        best = {(number, row.group): (row, 1.0) for number, row in own_rows if row}
        for one, other, place in self.ranked(None):
            for own, row in ((one, earlier[other]), (other, earlier[one])):
                if row and self._older(own, row):
                    best.setdefault(
                        (own, row.group), (row, float(self.compared.graph.scores[place]))
                    )
        return best

    @cached_property
    def _returned_columns(self) -> dict[str, str]:
        """Under each field of the output, the column of the earlier rows that it holds."""
        stored = (read_metadata(row.metadata) for row, _ in self._best_earlier.values())
        names = dict.fromkeys(name for metadata in stored for name in metadata)
        return {f"duplicate_{'input_' * (name in ('of', 'text'))}{name}": name for name in names}

    def answers(self) -> Iterator[Record]:
        entries = iter(self._added.rows)
        for number, is_copy in zip(self.rows.of_row, self.rows.is_copy.tolist(), strict=True):
            if number < 0:
                yield {}
                continue
            entry = next(entries)
            members = self._added.members[entry.group]
            row, score = self._best_earlier.get((number, entry.group), (None, None))
            found = entry.id, row and row.id, row and row.text, score
            metadata = read_metadata(row.metadata if row else None)
            yield {
                "group": entry.group,
                "group_size": len(members),
                "representative": members[0].id,
                "exact_copy": is_copy or bool(self._older(number, self._added.earlier[number])),
                **dict(zip(_FIELDS, found, strict=True)),
                **{field: metadata.get(name) for field, name in self._returned_columns.items()},
            }

    def age(self, place: int) -> float:
        """A row goes only for an older row of the index, so that a repeated run keeps the same."""
        return self._stored[place].number

    def outside_rows(self) -> Iterator[GroupedRow]:
        ours = {row.id for row in self._added.rows}
        for group, members in self._added.members.items():
            for row in (row for row in members if row.id not in ours):
                text = self._added.numbers.get(tidy(row.text), -1)
                # The index also holds the rows that went, and only a group's oldest never did.
                is_oldest = row is members[0]
                yield GroupedRow(
                    self._written(row), group, text, age=row.number, surely_stays=is_oldest
                )

    def all_but_one(self) -> dict[int, Kept]:
        places = {row.id: place for place, row in self._stored.items()}
        oldest = {place: self._added.members[row.group][0] for place, row in self._stored.items()}
        going = [place for place, row in self._stored.items() if oldest[place].id != row.id]
        theirs = [self._added.numbers.get(tidy(oldest[place].text), -1) for place in going]
        scores = self.compared.graph.scores_between(self.rows.of_row[going], np.array(theirs, int))

        def kept(row: Row) -> WrittenRow:
            is_ours = row.id in places
            return self.rows.written(places[row.id]) if is_ours else self._written(row)

        return {
            place: Kept(kept(oldest[place])._replace(id=oldest[place].id), score)
            for place, score in zip(going, scores, strict=True)
        }

    def _written(self, row: Row) -> WrittenRow:
        return written_row(row.id, row.text, read_metadata(row.metadata), self.options.schema)

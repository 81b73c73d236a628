"""The cells by which two rows are compared, as the user wrote them."""

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Optional

from allennlp_dgot.duplicates._list import WrittenRow
from allennlp_dgot.duplicates._schema import Column, Schema
from allennlp_dgot.inputs import simplified, split_cells
from allennlp_dgot.text import (
    Wording,
    beside_the_number,
    date_readings,
    number_readings,
    time_of_day,
    wording_of,
)


class Cell(NamedTuple):
    header: str
    text: str
    wording: Wording
    value: Optional[Hashable] = None
    """In a column of numbers or dates, the value with its currency or its time."""
    is_scored: bool = False
    """Whether the rows were grouped by it."""
    is_prose: bool = False
    """Whether it may be reworded."""
    readings: Optional[Mapping[str, str]] = None
    """What a number or a date may stand for, under each convention."""
    is_guessed: bool = False
    """Whether its value is one of two readings, between which its column does not decide."""

    @property
    def is_empty(self) -> bool:
        return not self.wording.tokens

    @property
    def key(self) -> Hashable:
        """Equal for cells that say the same."""
        return self.value or self.wording.key

    def says_the_same(self, other: "Cell") -> bool:
        if (self.is_guessed or other.is_guessed) and self.readings != other.readings:
            return False
        if self.value or other.value:
            return self.value == other.value
        return self.wording.says_the_same(other.wording)


@dataclass(frozen=True)
class ComparedColumns:
    """Those of `schema`, or else the column of texts; and then the `others`."""

    schema: Optional[Schema]
    others: Sequence[str] = ()

    def cells(self, row: WrittenRow) -> list[Cell]:
        if self.schema is None:
            [text] = row.written
            cells = [Cell("text", text, wording_of(text), is_scored=True, is_prose=True)]
        else:
            readings = split_cells(row.text, len(self.schema.columns))
            of_column = partial(_of_column, row.settled)
            cells = list(map(of_column, self.schema.columns, row.written, readings))
        by_header = _by_simple_header(row.cells) if self.others else {}
        for header in self.others:
            # Two headers of one table may be alike but for their signs, as price $ and price € are.
            text = as_written(row.cells.get(header, by_header.get(simplified(header))))
            cells.append(Cell(header, text, wording_of(text)))
        return cells

    def shared_with(self, headers: Iterable[str]) -> "ComparedColumns":
        """Without the other columns that a second table lacks."""
        theirs = set(map(simplified, headers))
        shared = [header for header in self.others if simplified(header) in theirs]
        return ComparedColumns(self.schema, shared)


def _of_column(settled: frozenset[str], column: Column, text: str, reading: str) -> Cell:
    """`reading` is the cell's standard spelling, which is sure if its column is `settled`."""
    value: Optional[Hashable] = None
    readings = {}
    if column.kind == "number":
        readings = number_readings(text)
        if reading in readings.values():
            value = reading, beside_the_number(text, reading)
    elif column.kind in ("date", "time"):
        readings = date_readings(text)
        if reading[:10] in readings.values():
            value = reading[:10], time_of_day(text)
    is_guessed = len(set(readings.values())) > 1 and column.header not in settled
    is_prose = column.kind == "text"
    return Cell(column.header, text, wording_of(text), value, True, is_prose, readings, is_guessed)


def written_row(
    name: str, text: str, metadata: Mapping[str, Any], schema: Optional[Schema]
) -> WrittenRow:
    """A row of an index, whose metadata holds the compared cells as they were written."""
    if schema is None:
        return WrittenRow(name, text, [text], metadata)
    by_header, written = _by_simple_header(metadata), []
    for column, reading in zip(schema.columns, split_cells(text, len(schema.columns)), strict=True):
        # The reading of a value has lost its currency or its time, and so proves nothing.
        fallback = "" if column.kind in ("number", "date", "time") else reading
        written.append(as_written(by_header.get(simplified(column.header), fallback)))
    return WrittenRow(name, text, written, metadata)


def _by_simple_header(cells: Mapping[str, Any]) -> dict[str, Any]:
    return {simplified(header): cell for header, cell in cells.items()}


def as_written(cell: Any) -> str:
    """A cell of any type as text, with nothing left out."""
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, (Mapping, list, tuple)):
        # In braces, so that it is read as a program is, in which every character counts.
        return f"{{{json.dumps(cell, default=as_written)}}}"
    return str(cell)

"""What every format is read into, and the limits that they share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Optional, Union

from allennlp_dgot.errors import InputError
from allennlp_dgot.tables._unreadable import UNREADABLE_COLUMN, Source

MAX_LINE_CHARACTERS = 5_000_000
MAX_NESTING = 32
# The header must be among this many rows that are not empty.
HEADER_SEARCH_ROWS = 50


class Cell(str):
    """A workbook's cell that is not text: its text, with the `value` that a workbook gets back.

    The value of an error cell, such as #N/A, is None. So is that of a formula that was saved
    without its result, whose text is the formula.
    """

    value: Any = None
    number_format = "General"


class Heading(str):
    """A column's name, with what a copy of its table needs in order to have the same column."""

    written: str
    """The header as the file has it, which may be empty, padded or repeated."""
    arrow_type: Any = None
    """The column's type, if it comes from Parquet."""

    @classmethod
    def of(cls, name: str, written: str, arrow_type: Any = None) -> "Heading":
        heading = cls(name)
        heading.written, heading.arrow_type = written, arrow_type
        return heading


@dataclass(frozen=True)
class Row:
    """One row by column name. Cells are strings, except in JSON and Parquet, which have types.

    `number` is the line, or the place in the list for a JSON document, whose rows can share a
    line. `missing` counts the cells that the row lacked at its end; they read as empty.
    """

    line: int
    number: int
    cells: dict[str, Any]
    missing: int = 0
    header_line: Optional[int] = field(default=None, compare=False, repr=False)
    """Where the columns are named, if that is not in the row itself."""


@dataclass(frozen=True)
class BadRow:
    """A row that cannot be used, and why. Its id is its line number if no better one is known."""

    id: str
    line: int
    error: str
    cells: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """In a list of texts, the row's other columns."""
    own_cells: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The whole row, as a copy of its table gets it. Empty if it was too long to be held."""

    def as_record(self) -> dict[str, Any]:
        """What stands in an output in the row's place."""
        return {"id": self.id, "line": self.line, "error": self.error}


RowOrBad = Union[Row, BadRow]


@dataclass(frozen=True)
class Header:
    """A caller's verdict that a row heads the table.

    With `is_data` the table has no header: the row is its first, and `names` are made up. With
    `literal_quotes` a tab-separated table is known to use quotes as plain characters. A row that
    `is_doubtful` could as well be data, so what is above it must look like a title.
    """

    names: Sequence[str]
    is_data: bool = False
    literal_quotes: bool = False
    is_doubtful: bool = False


FindHeader = Callable[[list[str]], Optional[Header]]


class NoHeaderError(InputError):
    """No row was accepted as the header. `columns` are the cells of the likeliest one."""

    columns: Sequence[str] = ()


def bad_line(
    line: int, error: str, text: str, format: Optional[str] = None, width: int = 0
) -> BadRow:
    """A row that cannot be parsed. `format` and `width` are those of its `Source`."""
    cells = {UNREADABLE_COLUMN: Source.of(text, format, width)} if text else {}
    return BadRow(str(line), line, error, own_cells=cells)

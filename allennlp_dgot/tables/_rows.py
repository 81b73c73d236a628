"""What every format is read into, and the limits that they share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError

MAX_LINE_CHARACTERS = 1_000_000
MAX_NESTING = 32
# The header must be among this many rows that are not empty.
HEADER_SEARCH_ROWS = 50


@dataclass(frozen=True)
class Row:
    """One row by column name. Cells are strings, except in JSON, where values keep their types.

    `number` is the line, or the place in the list for a JSON document, whose rows can share a
    line. `missing` counts the cells that the row lacked at its end; they read as empty.
    """

    line: int
    number: int
    cells: dict[str, Any]
    missing: int = 0


@dataclass(frozen=True)
class BadRow:
    """A row that cannot be used, and why. Its id is its line number if no better one is known."""

    id: str
    line: int
    error: str
    cells: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """In a list of texts, the row's other columns."""

    def as_record(self) -> dict[str, Any]:
        """What stands in an output in the row's place."""
        return {"id": self.id, "line": self.line, "error": self.error}


RowOrBad = Union[Row, BadRow]


@dataclass(frozen=True)
class Header:
    """A caller's verdict that a row heads the table.

    With `is_data` the table has no header: the row is its first, and `names` are made up. With
    `literal_quotes` a tab-separated table is known to use quotes as plain characters.
    """

    names: Sequence[str]
    is_data: bool = False
    literal_quotes: bool = False


FindHeader = Callable[[list[str]], Optional[Header]]


class NoHeaderError(InputError):
    """No row was accepted as the header. `columns` are the cells of the likeliest one."""

    columns: Sequence[str] = ()


def no_header(path: PathLike, candidates: Iterable[tuple[int, list[str]]]) -> InputError:
    """The error for a table whose candidate headers, given with their lines, were all refused."""
    filled = [(line, [cell for cell in cells if cell.strip()]) for line, cells in candidates]
    # A title has one cell; further down, a row with commas in its texts could be the widest.
    wide = [candidate for candidate in filled if len(candidate[1]) > 1] or filled
    if not wide:
        return InputError("the file is empty; give a table with at least one row", path)
    first_line = wide[0][0]
    columns = max((cells for line, cells in wide if line == first_line), key=len)
    error = NoHeaderError(
        "no header was found; name the columns in the first row", path, first_line
    )
    error.columns = [name.strip() for name in columns]
    return error


def bad_line(line: int, error: str) -> BadRow:
    return BadRow(str(line), line, error)


def is_blank(cells: Iterable[str]) -> bool:
    return not any(cell.strip() for cell in cells)


def column_names(header: Iterable[str]) -> list[str]:
    """Strip the names and make them distinct, so that no column hides another."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = cell.strip()
        if not name or name in names:
            name = f"{name} [column {position}]".lstrip()
        names[name] = None
    return list(names)


def named_row(line: int, names: Sequence[str], cells: Sequence[str]) -> Row:
    missing = max(len(names) - len(cells), 0)
    return Row(line, line, dict(zip(names, [*cells, *[""] * missing], strict=False)), missing)

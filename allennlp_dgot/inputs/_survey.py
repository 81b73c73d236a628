"""What holds for a file as a whole: its columns, and the ids that its rows have taken."""

import re
from array import array
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import Any, Optional

from more_itertools import strip

from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs._columns import is_unnamed
from allennlp_dgot.tables import BadRow, Row, RowOrBad, look_ahead

_LEADING_ROWS = 1000
_COULD_BE_A_LINE = re.compile("[1-9][0-9]{0,11}")


def leading_columns(
    rows: Iterator[RowOrBad],
) -> tuple[dict[tuple[str, ...], int], Iterator[RowOrBad]]:
    """Each set of columns among the first rows with the line that names it, and all the rows."""

    def column_sets(start: Iterator[RowOrBad]) -> dict[tuple[str, ...], int]:
        found: dict[tuple[str, ...], int] = {}
        for row in islice(start, _LEADING_ROWS):
            if isinstance(row, Row):
                found.setdefault(tuple(row.cells), row.header_line or row.line)
        return found

    return look_ahead(rows, column_sets)


def with_spare_ids(
    rows: Iterator[RowOrBad], stated_id: Optional[Callable[[Row], str]]
) -> Iterator[tuple[RowOrBad, str]]:
    """Each row with the id it gets if it states none: "3", or "row 3" if another row states 3."""
    stated = array("q")

    def lacks_id(row: RowOrBad) -> bool:
        identifier = ""
        with suppress(InputError):
            identifier = stated_id(row) if stated_id and isinstance(row, Row) else ""
        if _COULD_BE_A_LINE.fullmatch(identifier):
            stated.append(int(identifier))
        return not identifier

    def clashes(rest: Iterator[RowOrBad]) -> set[str]:
        return set(map(_number, filter(lacks_id, rest))).intersection(map(str, stated))

    for row in rows:
        if stated_id and lacks_id(row):
            taken, rest = look_ahead(chain([row], rows), clashes)
            for later in rest:
                yield later, f"row {number}" if (number := _number(later)) in taken else number
        else:
            yield row, _number(row)


def _number(row: RowOrBad) -> str:
    return row.id if isinstance(row, BadRow) else str(row.number)


def without_margin(cells: Mapping[str, Any]) -> Mapping[str, Any]:
    """Without the empty cells that have no header, to the left and to the right of a table.

    A table need not start in a sheet's first column, and some programs end each line with a
    separator.
    """
    items = list(cells.items())
    if items and (_is_margin(items[0]) or _is_margin(items[-1])):
        return dict(strip(items, _is_margin))
    return cells


def _is_margin(item: tuple[str, Any]) -> bool:
    name, cell = item
    return isinstance(cell, str) and not cell and is_unnamed(name)

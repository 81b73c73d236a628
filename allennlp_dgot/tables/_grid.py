"""From a grid of cells, as CSV and workbooks have, to a header and named rows."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables._rows import (
    HEADER_SEARCH_ROWS,
    BadRow,
    FindHeader,
    Header,
    Heading,
    NoHeaderError,
    Row,
    RowOrBad,
)

logger = logging.getLogger(__name__)

# A table that was copied from Markdown has this above and below it.
_FENCE = "```"


class Record(NamedTuple):
    line: int
    last_line: int
    cells: list[str]
    delimiter: str = ""


def filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if cell]


def locate_header(
    rows: Iterable[Sequence[Record]], find_header: FindHeader, name: PathLike
) -> tuple[Record, Header, int]:
    """The header and the number of rows above it. Each row is its readings, likeliest first."""
    above: list[Record] = []
    for readings in islice(rows, HEADER_SEARCH_ROWS):
        for record in readings:
            header = find_header(record.cells)
            if header and (not above or _may_follow(header, record, above)):
                return record, header, len(above)
        above.append(readings[0])
    raise _no_header(above, name)


def _may_follow(header: Header, record: Record, above: Sequence[Record]) -> bool:
    """Whether the rows above are comments, or a title: narrower than its table, or set apart."""
    titles = (row.cells for row in above if not row.cells[0].startswith(("# ", _FENCE, "sep=")))
    is_narrower = all(len(filled(cells)) < len(filled(record.cells)) for cells in titles)
    is_apart = record.line > above[-1].last_line + 1
    return not header.is_data and (is_narrower or is_apart or not header.is_doubtful)


def _no_header(rows: Sequence[Record], name: PathLike) -> InputError:
    if not rows:
        return InputError("the file is empty; give a table with at least one row", name)
    # A title has one cell; further down, a row with commas in its texts could be the widest.
    place = next((n for n, row in enumerate(rows) if len(filled(row.cells)) > 1), 0)
    line, columns = rows[place].line, filled(rows[place].cells)
    before = rows[place - 1]
    if place and len(before.cells) == len(columns) == 2 and not before.cells[0]:
        # pandas gives its index no name.
        line, columns = before.line, column_names(before.cells)
    error = NoHeaderError("no header was found; name the columns in the first row", name, line)
    error.columns = columns
    return error


def column_names(header: Iterable[str]) -> list[str]:
    """Strip the names and make them distinct, so that no column hides another."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = cell.strip()
        while not name or name in names:
            name = f"{name} [column {position}]".lstrip()
        names[name if name == cell else Heading.of(name, cell)] = None
    return list(names)


def named_rows(
    records: Iterable[Union[Record, BadRow]], header: Header, line: int, above: int, name: PathLike
) -> Iterator[RowOrBad]:
    """The rows under the header on `line`. Those that are passed over are counted in a warning."""
    names = column_names(header.names)
    # Files joined end to end repeat their header; a header of one name could be a text.
    may_repeat = not header.is_data and len(filled(header.names)) > 1
    passed = Counter({"above the header": above})
    for record in records:
        if isinstance(record, BadRow):
            yield record
        elif not any(map(str.strip, record.cells)) or (above and record.cells == [_FENCE]):
            passed["without content"] += 1
        elif may_repeat and record.cells == header.names:
            passed["repeating the header"] += 1
        else:
            missing = len(names) - len(record.cells)
            if missing < 0:
                names, missing = column_names(names + [""] * -missing), 0
            cells = dict(zip(names, record.cells + [""] * missing, strict=True))
            yield Row(record.line, record.line, cells, missing, line)
    counts = [f"{n:,} row{'s' * (n > 1)} {why}" for why, n in passed.items() if n]
    if counts:
        logger.warning("%s: passed over %s", os.fspath(name), " and ".join(counts))

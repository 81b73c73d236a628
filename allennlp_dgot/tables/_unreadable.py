"""A row that could not be parsed, on its way into a copy of its table.

It must lose nothing and must not pass for a good row there. It is written as it was read if it is
sure to be as bad in the copy. Otherwise it stands in a column of its own, with the others empty.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Optional

from allennlp_dgot.tables._formulas import is_formula

UNREADABLE_COLUMN = "unreadable_row"


class Source(str):
    """What a file holds in place of a row, and the kind of table in which that is no row."""

    format: Any = None
    """One of jsonl, csv and tsv, or None if its text alone does not show the fault."""
    width = 0
    """The number of columns of its CSV or TSV table."""

    @classmethod
    def of(cls, text: str, format: Optional[str], width: int = 0) -> "Source":
        source = cls(text)
        source.format, source.width = format, width
        return source


def source_of(row: Mapping[str, Any]) -> Optional[Source]:
    """None for any row but an unreadable one."""
    source = row.get(UNREADABLE_COLUMN) if len(row) == 1 else None
    return source if isinstance(source, Source) else None


def stay_unreadable(rows: Iterable[Mapping[str, Any]], format: str, width: int) -> bool:
    """Whether the sources among these rows can be lines of a CSV or TSV table as they are."""
    delimiter = "," if format == "csv" else "\t"
    # After a quote that was never closed, a later one could close it.
    closing_quote, is_open = re.compile(f'"(?:[{delimiter}"\r\n]|$)'), False
    for row in rows:
        source = source_of(row)
        if source is None:
            if UNREADABLE_COLUMN in row:
                return False
            # A cell that needs quotes has its first character right behind the opening one.
            if is_open and any(closing_quote.match(f'"{cell}.') for cell in row.values()):
                return False
            continue
        cells = (cell.strip('"') for cell in re.split(f"[{delimiter}\n]", source))
        if source.format != format or source.width < width or any(map(is_formula, cells)):
            return False
        if is_open and closing_quote.search(source):
            return False
        is_open = is_open or '"' in source
    return True

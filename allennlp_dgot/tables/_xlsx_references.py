"""What becomes of the references to a sheet's cells when some of its rows are removed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import Optional

# A cell, a range of cells, whole rows or whole columns.
_AREA = re.compile(r"(\$?[A-Z]{1,3}\$?|\$?)(\d*)(?::(\$?[A-Z]{1,3}\$?|\$?)(\d*))?", re.IGNORECASE)
_LAST_LINE = 1_048_576
# These find their cells by position, so no reference shows which cells they read.
_BY_POSITION = re.compile(r"(?:OFFSET|ROW|CELL|.*:.*)\(", re.IGNORECASE)


class UnsafeRemoval(Exception):
    """The rows cannot be removed without changing something else, which the message names."""


class Shift:
    """The removal of some lines from the sheet `title`."""

    def __init__(self, title: str, lines: Iterable[int]) -> None:
        self.title, self._lines = title, sorted(lines)
        self.names: set[str] = set()
        """Those of the tables and named ranges that lose rows, in lower case."""

    def line(self, line: int) -> int:
        """A removed line gives that of the row which takes its place."""
        return line - bisect_left(self._lines, line)

    def count(self, first: int, last: int) -> int:
        """How many lines from `first` to `last` are removed."""
        return bisect_right(self._lines, last) - bisect_left(self._lines, first)

    def loses_rows(self, area: str) -> bool:
        lines = lines_of(area)
        return lines is not None and self.count(*lines) > 0

    def is_gone(self, area: str) -> bool:
        lines = lines_of(area)
        return lines is not None and self.count(*lines) > lines[1] - lines[0]

    def area(self, area: str) -> str:
        """It shrinks to the rows that stay."""
        found, lines = _AREA.fullmatch(area), lines_of(area)
        if not found or not found[2] or lines is None:
            return area
        first = self.line(lines[0])
        last = lines[1] if lines[1] == _LAST_LINE else max(first, self.line(lines[1] + 1) - 1)
        return f"{found[1]}{first}" + (f":{found[3]}{last}" if found[4] else "")

    def areas(self, areas: str) -> str:
        """Of a list with spaces, those that are left."""
        return " ".join(self.area(area) for area in areas.split() if not self.is_gone(area))

    def formula(self, formula: str, is_on_the_sheet: bool) -> tuple[str, bool]:
        """The formula afterwards, and whether its result may then be another."""
        from openpyxl.formula.tokenizer import Token, Tokenizer

        parts, is_affected, concerns_the_sheet, is_by_position = [], False, is_on_the_sheet, False
        for token in Tokenizer(f"={formula}").items:
            parts.append(token.value)
            if token.type == Token.FUNC:
                is_by_position |= bool(_BY_POSITION.fullmatch(token.value))
                is_affected |= token.value.upper() == "INDIRECT("
            if token.subtype != Token.RANGE:
                continue
            sheet, mark, area = token.value.rpartition("!")
            name, _, columns = area.lower().partition("[")
            is_affected |= name in self.names and "#this row" not in columns
            title = sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet
            # A reference through several sheets may include ours.
            is_affected |= ":" in title
            if title.lower() == self.title.lower() if mark else is_on_the_sheet:
                concerns_the_sheet = True
                is_affected |= self.loses_rows(area)
                parts[-1] = sheet + mark + self.area(area)
        return "".join(parts), is_affected or (is_by_position and concerns_the_sheet)


def lines_of(area: str) -> Optional[tuple[int, int]]:
    """The first and the last. None for what is no area, such as a name."""
    found = _AREA.fullmatch(area)
    if not found or not (found[2] or ":" in area):
        return None
    return (int(found[2]), int(found[4] or found[2])) if found[2] else (1, _LAST_LINE)

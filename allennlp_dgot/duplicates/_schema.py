"""Which columns of a table are compared, and the kind of each."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import abridged, joined_cells, split_cells
from allennlp_dgot.text import (
    ADDRESS_KEYS,
    Kind,
    address_kind,
    date_readings,
    is_placeholder,
    kind_of,
    number_readings,
    tidy,
    time_readings,
    words_of,
)

logger = logging.getLogger(__name__)

ColumnNames = Union[str, Sequence[str], None]
KINDS = ("text", "name", "exact", "number", "date", "time", *ADDRESS_KEYS)
BLOCK = "block"
"""The kind of a column in which two rows must agree in order to be compared."""

_READERS = {"date": date_readings, "time": time_readings, "number": number_readings}
_CELLS_SEEN = 500
# Some cells of a real column are mistyped, or hold a remark.
_SHARE_READABLE = 0.9
# English prose has 25 to 50% function words, and names of things have under 10%.
_FUNCTION_WORDS_IN_PROSE, _FEWEST_WORDS_IN_PROSE = 0.15, 4
_MOST_WORDS_IN_A_NAME = 25
# A long whole number, or one with a leading zero, is a telephone number or a code and no amount.
_CODE = re.compile(r"\+?0\d+|\+?\d{7,}")


@dataclass(frozen=True)
class Column:
    header: str
    second_header: str
    """Its header in the second table, if there is one."""
    kind: Optional[str] = None
    """None until it is seen from the cells."""


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]

    @classmethod
    def parse(cls, on: ColumnNames, block: ColumnNames) -> Optional["Schema"]:
        """From items of the form HEADER[=SECOND_HEADER][:KIND]. None if no column is named."""
        columns = [_column(item) for item in _items(on)]
        blocks = [replace(_column(item), kind=BLOCK) for item in _items(block)]
        if blocks and not columns:
            raise InputError("--block needs --on, which names the columns to compare")
        for header, count in Counter(column.header for column in columns).items():
            if count > 1:
                raise InputError(f"--on names {abridged(header)} twice")
        # All rows that are compared agree in a block's column, so it says nothing more.
        compared = [each for each in columns if all(each.header != own.header for own in blocks)]
        if blocks and not compared:
            raise InputError("--on needs a column that is not that of --block")
        return cls((*compared, *blocks)) if columns else None

    @classmethod
    def from_stored(cls, stored: Optional[list[list[str]]]) -> Optional["Schema"]:
        columns = tuple(Column(header, header, kind) for header, kind in stored or ())
        return cls(columns) if columns else None

    @property
    def stored(self) -> list[list[Optional[str]]]:
        return [[column.header, column.kind] for column in self.columns]

    @property
    def is_plain(self) -> bool:
        """Whether it names just one column, of texts."""
        return len(self.columns) == 1 and self.columns[0].kind in (None, "text")

    def headers(self, is_second: bool = False) -> list[str]:
        return [column.second_header if is_second else column.header for column in self.columns]

    def places_of(self, *kinds: str) -> list[int]:
        return [place for place, column in enumerate(self.columns) if column.kind in kinds]

    def cells(self, texts: Sequence[str]) -> list[Sequence[str]]:
        """For each column, its cell in each of these joined rows."""
        rows = [split_cells(text, len(self.columns)) for text in texts]
        return list(zip(*rows, strict=True)) or [() for _ in self.columns]

    def with_kinds(self, texts: Sequence[str]) -> "Schema":
        """With each kind that the user did not give seen from the cells of these joined rows."""
        seen = self.cells(sorted(texts)[:: len(texts) // _CELLS_SEEN + 1])
        columns = zip(self.columns, seen, strict=True)
        return Schema(
            tuple(replace(own, kind=own.kind or _kind(own.header, cells)) for own, cells in columns)
        )

    def standardised(
        self, texts: Sequence[str], table: Optional[PathLike]
    ) -> tuple[list[str], frozenset[str]]:
        """One table's joined rows, with numbers and dates in one spelling and no placeholders.

        With them come the headers of the columns that settle how each of their values is read.
        """
        columns, settled = [], set()
        for column, cells in zip(self.columns, self.cells(texts), strict=True):
            values = {cell: "" if _is_missing(cell, column) else tidy(cell) for cell in set(cells)}
            if column.kind in _READERS:
                name = f"{table}: {abridged(column.header)}" if table else abridged(column.header)
                filled = sorted(set(values.values()) - {""})
                standard, is_settled = _standard_values(filled, column.kind, name)
                settled |= {column.header} if is_settled else set()
                values = {cell: standard.get(value, value) for cell, value in values.items()}
            columns.append([values[cell] for cell in cells])
        compared = len(self.places_of(*KINDS))
        rows = zip(*columns, strict=True)
        joined = [joined_cells(row) if any(row[:compared]) else "N/A" for row in rows]
        return joined, frozenset(settled)

    def __str__(self) -> str:
        return ", ".join(f"{column.header}:{column.kind}" for column in self.columns)


def _items(names: ColumnNames) -> list[str]:
    items = names.split(",") if isinstance(names, str) else names or []
    return [str(item).strip() for item in items if str(item).strip()]


def _column(item: str) -> Column:
    # A header may hold a colon too, so only a known kind is taken for one.
    headers, colon, kind = item.rpartition(":")
    has_kind = bool(colon) and kind.strip().lower() in KINDS
    first, _, second = (part.strip() for part in (headers if has_kind else item).partition("="))
    return Column(first, second or first, kind.strip().lower() if has_kind else None)


def _is_missing(cell: str, column: Column) -> bool:
    # NA may be Namibia, in a column that holds codes.
    return column.kind not in ("exact", BLOCK) and is_placeholder(cell)


def _kind(header: str, cells: Sequence[str]) -> str:
    filled = [cell for cell in cells if not is_placeholder(cell)]
    if not filled:
        return "name"
    enough = _SHARE_READABLE * len(filled)
    if sum(bool(date_readings(cell)) for cell in filled) >= enough:
        has_time = [time_readings(cell) != date_readings(cell) for cell in filled]
        # Where one table has times and the other only days, the days are what can agree.
        return "time" if sum(has_time) >= enough else "date"
    if sum(bool(number_readings(cell)) and not _CODE.fullmatch(cell) for cell in filled) >= enough:
        return "number"
    if kind := address_kind(filled, header):
        return kind
    words = [word for cell in filled for word in words_of(cell)]
    function_words = sum(kind_of(word) is Kind.FUNCTION_WORD and len(word) > 1 for word in words)
    length = len(words) / len(filled)
    is_prose = function_words >= _FUNCTION_WORDS_IN_PROSE * len(words)
    if length > _MOST_WORDS_IN_A_NAME or (is_prose and length >= _FEWEST_WORDS_IN_PROSE):
        return "text"
    return "exact" if max(map(len, filled)) == 1 else "name"


def _standard_values(cells: Sequence[str], kind: str, name: str) -> tuple[dict[str, str], bool]:
    """The standard spelling of each cell that can be read, and whether the clear cells agree.

    Those decide how the others are read.
    """
    readings = {cell: _READERS[kind](cell) for cell in cells}
    votes = Counter(next(iter(own)) for own in readings.values() if len(own) == 1)
    unclear = [cell for cell, own in readings.items() if len(set(own.values())) > 1]
    convention = max(readings[unclear[0]], key=votes.__getitem__) if unclear else ""
    if unclear and len(votes) != 1:
        logger.warning(
            "%s: %s can be read in two ways, and the other cells do not settle which. Such "
            "cells (%d) are read with %s, this one as %s.",
            *(
                name,
                abridged(unclear[0]),
                len(unclear),
                convention,
                readings[unclear[0]][convention],
            ),
        )
    if unread := [cell for cell, own in readings.items() if not own]:
        logger.warning(
            "%s: values that are no %s (%d, such as %s) are compared by their spelling.",
            *(name, kind, len(unread), abridged(unread[0])),
        )
    standard = {
        cell: own.get(convention) or next(iter(own.values()))
        for cell, own in readings.items()
        if own
    }
    return standard, len(votes) == 1

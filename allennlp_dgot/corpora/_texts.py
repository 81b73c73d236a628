"""A list of single texts: plain lines, or one column of a table."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.corpora._columns import (
    Choices,
    checked_choices,
    column_for,
    how_to_choose,
    listed,
    matches,
)
from allennlp_dgot.corpora._pair import as_text, checked_text, is_empty
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables import (
    BadRow,
    Header,
    NoHeaderError,
    Row,
    read_lines,
    read_table,
    rereadable,
    shown_name,
)

_KEYS = ("text", "id")
_TABLE_ENDINGS = {".csv", ".tsv", ".xlsx"}
# Further down, a line such as "question" is more likely a text than a header.
_LAST_ROW_OF_UNSURE_HEADER = 4


@dataclass(frozen=True)
class Text:
    id: str
    text: str
    line: Optional[int] = None
    cells: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The row's other columns."""


def scan_texts(
    path: PathLike, *, columns: Optional[Choices] = None, lines: bool = False
) -> Iterator[Union[Text, BadRow]]:
    """Stream every row as a `Text` or a `BadRow`. `lines` takes each line as it stands.

    `columns` maps text and id to a column's name or number.
    """
    choices = checked_choices(columns, _KEYS)
    if lines and choices:
        raise InputError("plain lines have no columns; give --lines or --column, not both")
    name = shown_name(path)
    with rereadable(path) as file:
        is_table = bool(_TABLE_ENDINGS & set(Path(str(path).lower()).suffixes))
        try:
            rows = read_lines(file) if lines else _rows(file, choices, is_table)
            yield from _texts(rows, choices)
        except InputError as error:
            raise InputError(error.cause, name, error.line) from None


def _rows(path: PathLike, choices: Mapping[str, str], is_table: bool) -> Iterator[Any]:
    seen = count(1)

    def find_header(cells: list[str]) -> Optional[Header]:
        row, names = next(seen), [cell for cell in cells if cell.strip()]
        if choices and all(choice.isdecimal() for choice in choices.values() if choice):
            has_names = any(matches(key, names, {}) for key in _KEYS)
            numbers = [str(number) for number in range(1, len(cells) + 1)]
            return Header(cells) if has_names else Header(numbers, is_data=True)
        if len(names) > 1:
            is_plausible = is_table or (row <= _LAST_ROW_OF_UNSURE_HEADER and _are_names(names))
            found = _text_columns(names, choices)
        else:
            is_plausible = row <= (_LAST_ROW_OF_UNSURE_HEADER if is_table else 1)
            found = matches("text", names, choices)
        return Header(cells) if found and (is_plausible or choices) else None

    try:
        rows = read_table(path, find_header)
        return chain([next(rows)], rows)
    except NoHeaderError as error:
        if choices or (len(error.columns) > 1 and (is_table or _has_even_columns(path))):
            raise InputError(_no_text(error.columns), line=error.line) from None
    return read_table(path, _without_header) if is_table else read_lines(path)


def _are_names(cells: Sequence[str]) -> bool:
    return all(
        len(cell.split()) <= 3 and not cell.rstrip().endswith(tuple("?!.")) for cell in cells
    )


def _without_header(cells: list[str]) -> Header:
    return Header(["text"], is_data=True)


def _has_even_columns(path: PathLike) -> bool:
    """Whether the first lines are a header of short names over rows of as many cells."""
    start = [row.cells["text"] for row in islice(read_lines(path), 10) if isinstance(row, Row)]
    for delimiter in "\t,;":
        try:
            header, *rows = csv.reader(start, delimiter=delimiter)
        except (csv.Error, ValueError):
            continue
        is_header = delimiter == "\t" or _are_names(header)
        if len(header) > 1 and is_header and {len(row) for row in rows} == {len(header)}:
            return True
    return False


def _text_columns(names: Sequence[str], choices: Mapping[str, str]) -> list[str]:
    """Those that are named as texts, or else the only one beside an id."""
    named, ids = matches("text", names, choices), matches("id", names, choices)
    others = [name for name in names if name not in ids]
    return named or (others if len(others) == 1 and ids and "text" not in choices else [])


def _no_text(names: Sequence[str]) -> str:
    return (
        f"no text column among {listed(names)}; choose with {how_to_choose('text')}, "
        "or give --lines if each line is one text"
    )


def _texts(rows: Iterator[Any], choices: Mapping[str, str]) -> Iterator[Union[Text, BadRow]]:
    @lru_cache(maxsize=64)
    def columns_of(names: tuple[str, ...]) -> tuple[str, Optional[str]]:
        found = _text_columns(names, choices)
        if not found:
            raise InputError(_no_text(names))
        return column_for("text", names, choices) or found[0], column_for("id", names, choices)

    is_recognised = False
    for row in rows:
        if isinstance(row, BadRow):
            yield row
            continue
        identifier, others = str(row.number), dict(row.cells)
        try:
            text_column, id_column = columns_of(tuple(row.cells))
            is_recognised = True
            del others[text_column]
            if id_column:
                identifier = as_text(row.cells[id_column], id_column) or identifier
                others.pop(id_column, None)
            text = checked_text(row.cells[text_column], "the text")
            if is_empty(text):
                raise InputError("the text is empty; fill it in or remove the row")
        except InputError as error:
            if not is_recognised:
                raise InputError(error.cause, line=row.line) from None
            yield BadRow(identifier, row.line, error.cause, others)
        else:
            yield Text(identifier, text, row.line, others)

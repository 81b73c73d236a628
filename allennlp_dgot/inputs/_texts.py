"""A list of single texts: plain lines, or one column of a table."""

import csv
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs._chats import as_list, chat_text, is_chat
from allennlp_dgot.inputs._columns import (
    CHAT_COLUMNS,
    Choices,
    checked_choices,
    column_for,
    how_to_choose,
    is_unnamed,
    listed,
    matches,
    no_such_column,
    simplified,
)
from allennlp_dgot.inputs._joined import joined_cells
from allennlp_dgot.inputs._nested import FieldPath, with_nested_fields
from allennlp_dgot.inputs._pair import MAX_TEXT_CHARACTERS, as_id, checked_text, is_empty
from allennlp_dgot.inputs._survey import leading_columns, with_spare_ids, without_margin
from allennlp_dgot.tables import (
    UNREADABLE_COLUMN,
    BadRow,
    Header,
    NoHeaderError,
    Row,
    RowOrBad,
    check_encoding,
    read_lines,
    read_table,
    rereadable,
    shown_name,
)

logger = logging.getLogger(__name__)

_KEYS = ("text", "id")
_TABLE_ENDINGS = {".csv", ".tsv", ".xlsx"}
# Further down, a line such as "question" is more likely a text than a header.
_LAST_ROW_OF_UNSURE_HEADER = 4
# Shared, since a long list would hold millions of empty ones.
_NO_CELLS: Mapping[str, Any] = {}


@dataclass(frozen=True, slots=True)
class Text:
    """One row of a list: its id, its text and its line."""

    id: str
    text: str
    line: Optional[int] = None
    cells: Mapping[str, Any] = field(default_factory=lambda: _NO_CELLS, compare=False, repr=False)
    """The row's other columns."""
    all_cells: Mapping[str, Any] = field(
        default_factory=lambda: _NO_CELLS, compare=False, repr=False
    )
    """The whole row, under the user's headers."""

    @property
    def own_cells(self) -> Mapping[str, Any]:
        """`cells`, with the text and the id too where they have other headers than those."""
        return {k: v for k, v in self.all_cells.items() if k in self.cells or k not in _KEYS}


@dataclass(frozen=True)
class LongText(BadRow):
    """A row whose text is too long for a model. Its exact copies can still be told."""

    text: str = ""


def scan_texts(
    path: PathLike,
    *,
    columns: Optional[Choices] = None,
    lines: bool = False,
    encoding: Optional[str] = None,
    joined: Sequence[str] = (),
    longest: int = MAX_TEXT_CHARACTERS,
) -> Iterator[Union[Text, BadRow]]:
    """Stream every row of a list of texts, the bad ones too.

    Args:
        path: The file, or "-" for standard input. Its format is recognised by its content.
        columns: The name or number of the column for any of `text` and `id`.
        lines: Take each line as one text, whatever it looks like.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.
        joined: Columns whose cells together make a row's text.
        longest: A text of more characters is a bad row.

    Returns:
        A `Text` or a `BadRow` for each row.

    Raises:
        InputError: The file is empty, or no single column holds its texts.

    Examples:
        >>> first = next(scan_texts("tickets.csv"))
        >>> first.id, first.cells
        ('101', {'Channel': 'chat'})
    """
    choices = _choices(columns, joined)
    if lines and choices:
        flag = "--on" if joined else "--column"
        raise InputError(f"plain lines have no columns; give --lines or {flag}, not both")
    is_table = bool(_TABLE_ENDINGS & set(Path(str(path).lower()).suffixes))
    check_encoding(encoding)
    with rereadable(path) as file:
        rows = (
            read_lines(file, encoding=encoding)
            if lines
            else _rows(file, choices, is_table, encoding, joined)
        )
        yield from _texts(rows, choices, shown_name(path), joined, longest)


def _choices(columns: Optional[Choices], joined: Sequence[str]) -> dict[str, str]:
    """The header is found by the first of the `joined` columns."""
    choices = checked_choices(columns, _KEYS)
    if joined and "text" in choices:
        raise InputError("--on names the columns to compare; leave out --column text=")
    return choices | ({"text": joined[0]} if joined else {})


def is_dataset(table: Any) -> bool:
    """Whether it is a Hugging Face `Dataset`, which is told without importing that library."""
    return hasattr(table, "features") and hasattr(table, "from_list")


def frame_records(frame: Any) -> list[dict[str, Any]]:
    """The rows of a frame of pandas or Polars, or of a Hugging Face `Dataset`."""
    if is_dataset(frame):
        return frame.to_list()
    if hasattr(frame, "to_dicts"):
        return frame.to_dicts()
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return [{str(name): cell for name, cell in row.items()} for row in rows]


def frame_texts(
    frame: Any,
    columns: Optional[Choices] = None,
    joined: Sequence[str] = (),
    longest: int = MAX_TEXT_CHARACTERS,
) -> Iterator[Union[Text, BadRow]]:
    """`scan_texts` for a frame or a Series. Without a column of ids, its index gives them."""
    records = frame_records(frame.to_frame("text") if hasattr(frame, "to_frame") else frame)
    index = getattr(frame, "index", range(len(records)))
    return record_texts(zip(index, records, strict=True), columns, joined, "the frame", longest)


def record_texts(
    records: Iterable[tuple[Any, Any]],
    columns: Optional[Choices],
    joined: Sequence[str],
    name: str,
    longest: int = MAX_TEXT_CHARACTERS,
) -> Iterator[Union[Text, BadRow]]:
    """`scan_texts` for mappings from headers to cells, each after its default id."""

    def rows() -> Iterator[Row]:
        for line, (key, cells) in enumerate(records, 1):
            if not isinstance(cells, Mapping):
                cause = f"give each row as a mapping with the keys {listed(joined)}"
                raise InputError(cause, line=line)
            yield Row(line, key, {str(header): cell for header, cell in cells.items()})

    return _texts(rows(), _choices(columns, joined), name, joined, longest)


def _rows(
    path: PathLike,
    choices: Mapping[str, str],
    is_table: bool,
    encoding: Optional[str],
    joined: Sequence[str],
) -> Iterator[RowOrBad]:
    seen: list[list[str]] = []

    def find_header(cells: list[str]) -> Optional[Header]:
        seen.append(names := [cell.strip() for cell in cells if cell.strip()])
        row = len(seen)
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
        is_sure = bool(choices) or all(matches(key, names, {}) for key in _KEYS)
        return (
            Header(cells, is_doubtful=not is_sure) if found and (is_plausible or choices) else None
        )

    try:
        rows = read_table(path, find_header, encoding=encoding)
        first = next(rows)
    except NoHeaderError as error:
        columns = error.columns
        has_columns = len(columns) > 1 and (is_table or _has_even_columns(path, encoding))
        if has_columns and is_unnamed(columns[0]) and _text_columns(columns, choices):
            return read_table(path, partial(_over_an_index, columns[1]), encoding=encoding)
        if choices or has_columns:
            raise InputError(_no_text(columns, choices, joined), error.path, error.line) from None
        if is_table:
            return read_table(path, _without_header, encoding=encoding)
        return read_lines(path, encoding=encoding)
    if seen and not choices and seen[-1] == list(first.cells)[-1:] != ["text"]:
        logger.warning("%s: %r is taken for a header, not a text", shown_name(path), *seen[-1])
    return chain([first], rows)


def _are_names(cells: Sequence[str]) -> bool:
    return all(
        len(cell.split()) <= 3 and not cell.rstrip().endswith(tuple("?!.")) for cell in cells
    )


def _over_an_index(name: str, cells: list[str]) -> Optional[Header]:
    return Header(cells) if [cell.strip() for cell in cells] == ["", name] else None


def _without_header(cells: list[str]) -> Header:
    return Header([*takewhile(lambda cell: not cell, cells), "text"], is_data=True)


def _has_even_columns(path: PathLike, encoding: Optional[str]) -> bool:
    """Whether the first lines are a header of short names over rows of as many cells."""
    rows = islice(read_lines(path, encoding=encoding), 10)
    start = [row.cells["text"] for row in rows if isinstance(row, Row)]
    for delimiter in "\t,;":
        try:
            header, *body = csv.reader(start, delimiter=delimiter)
        except (csv.Error, ValueError):
            continue
        is_header = delimiter == "\t" or _are_names(header)
        if len(header) > 1 and is_header and {len(row) for row in body} == {len(header)}:
            return True
    return False


def _text_columns(names: Sequence[str], choices: Mapping[str, str]) -> list[str]:
    """Those that are named as texts, or else the only one beside an id or an unnamed index."""
    named, ids = matches("text", names, choices), matches("id", names, choices)
    taken = [*ids, UNREADABLE_COLUMN]
    others = [name for name in names if name not in taken and not is_unnamed(name)]
    return named or (others if len(others) == 1 < len(names) and "text" not in choices else [])


def _no_text(names: Sequence[str], choices: Mapping[str, str], joined: Sequence[str]) -> str:
    if "text" in choices:
        remedy = "mend --on or --block" if joined else f"choose with {how_to_choose('text')}"
        return f"{no_such_column(choices['text'], names)}; {remedy}"
    return (
        f"no text column among {listed(names)}; choose with {how_to_choose('text')}, "
        "or give --lines if each line is one text"
    )


def _file_columns(
    column_sets: Sequence[Sequence[str]], choices: Mapping[str, str], joined: Sequence[str]
) -> list[str]:
    """The id's column and then the text's. They hold for the file, even if its rows differ."""
    names: list[str] = []
    seen: set[str] = set()
    for row in column_sets:
        names += [name for name in row if simplified(name) not in seen]
        seen.update(map(simplified, row))
    texts = []
    for own in [{**choices, "text": header} for header in joined] or [dict(choices)]:
        if not (found := _text_columns(names, own)):
            raise InputError(_no_text(names, own, joined))
        texts.append(column_for("text", names, own) or found[0])
    return [column_for("id", names, choices) or "", *texts]


def _texts(
    rows: Iterator[RowOrBad],
    choices: Mapping[str, str],
    name: PathLike,
    joined: Sequence[str],
    longest: int,
) -> Iterator[Union[Text, BadRow]]:
    column_sets, rows = leading_columns(with_nested_fields(rows, [*choices.values(), *joined]))
    try:
        chosen = _file_columns(list(column_sets), choices, joined) if column_sets else ["", "text"]
    except InputError as error:
        raise InputError(error.cause, name, min(column_sets.values())) from None

    @lru_cache(maxsize=64)
    def columns_of(names: tuple[str, ...]) -> list[str]:
        """As this row spells them; empty for one that it lacks."""
        alike = {simplified(name): name for name in names}
        return [c if c in names else alike.get(simplified(c) or c, "") for c in chosen]

    def id_of(row: Row) -> str:
        column = chosen[0] and columns_of(tuple(row.cells))[0]
        return column and as_id(row.cells[column], column)

    # An object whose `text` lists strings may hold a whole column, so that needs the user's word.
    takes_any_list = "text" in choices or simplified(chosen[1]) in CHAT_COLUMNS

    def cell_of(row: Row, column: str) -> Any:
        cell = row.cells.get(column)
        if isinstance(cell, str) or as_list(cell) is None:
            return cell
        if not (takes_any_list or is_chat(cell)):
            raise InputError(f"the text is a list; if it is one text, give --column text={column}")
        return chat_text(cell)

    def text_of(row: Row, columns: list[str]) -> str:
        if joined:
            cells = [checked_text(cell_of(row, own), own, longest) for own in columns]
            if all(map(is_empty, cells)):
                raise InputError("the compared cells are empty; fill one in or remove the row")
            return checked_text(joined_cells(cells), "the row", longest)
        if not columns[0]:
            raise InputError(f"the row has no {chosen[1]!r}; fill it in or remove the row")
        if is_empty(text := checked_text(cell_of(row, columns[0]), "the text", longest)):
            raise InputError("the text is empty; fill it in or remove the row")
        return text

    has_paths = any(isinstance(name, FieldPath) for name in chosen)
    for row, identifier in with_spare_ids(rows, id_of if chosen[0] else None):
        if isinstance(row, BadRow):
            yield replace(row, id=identifier)
            continue
        ours, cells = columns_of(tuple(row.cells)), without_margin(row.cells)
        if has_paths:
            cells = {name: cell for name, cell in cells.items() if not isinstance(name, FieldPath)}
        # Cells that are joined stay among the row's own too, where they can be read.
        taken = ours[:1] if joined else ours
        others = {
            column: cell for column, cell in cells.items() if not column or column not in taken
        }
        try:
            identifier = id_of(row) or identifier
            text = text_of(row, ours[1:])
        except InputError as error:
            cell = None if joined else row.cells.get(ours[1])
            if as_list(cell) is not None:
                cell = chat_text(cell)
            if isinstance(cell, str) and len(cell) > longest:
                cause = f"{error.cause}, or use dedupe --level near"
                yield LongText(identifier, row.line, cause, others, cells, text=cell)
            else:
                yield BadRow(identifier, row.line, error.cause, others, cells)
        else:
            yield Text(identifier, text, row.line, others or _NO_CELLS, cells)

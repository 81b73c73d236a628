"""The table of answers and edits, on disk."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot._files import replacing
from allennlp_dgot.duplicates import Edit
from allennlp_dgot.duplicates.revising import EDIT_COLUMNS, correction_rows, lacks_a_text
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import as_number, respelled
from allennlp_dgot.tables import ANSWERS_SHEET, BadRow, EditedSheet, format_of, write_table

COLUMNS = ("id1", "id2", "text1", "text2", "label", "score", "weight")
_WIDTHS = (10, 10, 60, 60, 9, 9, 9)
_ALL_COLUMNS = (*COLUMNS, *EDIT_COLUMNS)
_NEEDED = {"text1", "text2", "label"}


@dataclass(frozen=True)
class Label:
    """A row. Without a label or an edit it is skipped, or if it has a weight still to be asked."""

    cells: Mapping[str, Any]
    label: Optional[int]
    weight: float
    pair: Optional[tuple[int, int]] = None
    """The numbers of its texts, lower first, if both are under review and it is no edit."""
    edit: Optional[Edit] = None
    line: Optional[int] = None
    """Where it stands in a workbook. None for a row that is new."""
    turn: int = 0
    """Higher for a row that was changed later. A row that was only read has 0."""
    is_note: bool = False
    """Whether it lacks a text, as a total or a remark under the table does. It stays as it is."""
    has_comment: bool = False

    @property
    def is_done(self) -> bool:
        return self.label is not None or not self.weight

    @property
    def is_annotated(self) -> bool:
        """Whether the user has written a comment on it, or in a column of their own."""
        own = (cell for name, cell in self.cells.items() if name not in _ALL_COLUMNS)
        return self.has_comment or any(cell not in (None, "") for cell in own)


def read_labels(path: Path) -> Iterator[Label]:
    """All of the file is written again later, so a row that cannot be read is an error."""
    rows = list(correction_rows(path)) if path.exists() else []
    if any(not isinstance(pair, BadRow) and not _has_our_headers(cells) for pair, cells in rows):
        raise InputError("name the columns of the answers text1, text2 and label", path)
    commented = _sheet(path).commented if rows and format_of(path) == "xlsx" else set()
    for pair, given in rows:
        cells = respelled(given, _ALL_COLUMNS)
        if isinstance(pair, BadRow) and lacks_a_text(pair):
            yield Label(cells, None, 0, line=pair.line, is_note=True)
            continue
        if isinstance(pair, BadRow):
            raise InputError(pair.error, path, pair.line)
        weight = as_number(cells.get("weight") or 0)
        if weight is None or weight < 0:
            raise InputError("the weight must be a number from 0, or empty", path, pair.line)
        try:
            edit = Edit.of_row(pair, cells)
        except InputError as error:
            raise InputError(error.cause, path, pair.line) from None
        cells = {**cells, "text1": pair.text1, "text2": pair.text2}
        has_comment = pair.line in commented
        yield Label(cells, pair.label, weight, edit=edit, line=pair.line, has_comment=has_comment)


def write_labels(
    path: Path, labels: Sequence[Label], stored: Optional[Sequence[Label]] = None
) -> list[Label]:
    """Write the file whole or not at all, and give the rows with their lines in a workbook.

    `stored` are the rows that the file holds now. With them, only the cells that change are written
    to a workbook, so that its other sheets, its comments and its formatting stay.
    """
    format = format_of(path)
    is_edited = format == "xlsx" and stored is not None and path.exists()
    if not labels and not is_edited:
        # No reader takes a table without rows.
        path.unlink(missing_ok=True)
        return []
    with replacing(path) as temporary:
        if is_edited:
            labels = _edit_workbook(path, temporary, labels, stored or ())
        else:
            write_table(temporary, (_cells(row, format) for row in labels), format, COLUMNS)
        if format == "xlsx" and not is_edited:
            _make_fillable(temporary)
            labels = [replace(row, line=line) for line, row in enumerate(labels, 2)]
        with open(temporary, "rb+") as file:
            os.fsync(file.fileno())
    return list(labels)


def _cells(row: Label, format: str) -> dict[str, Any]:
    """A workbook says yes and no."""
    if row.is_note:
        return dict(row.cells)
    words: dict[Any, Any] = {1: "yes", 0: "no"} if format == "xlsx" else {1: 1, 0: 0}
    return {**row.cells, "label": words.get(row.label), "weight": float(f"{row.weight:.6g}")}


def _edit_workbook(
    path: Path, target: Path, labels: Sequence[Label], stored: Sequence[Label]
) -> list[Label]:
    """No row moves, since comments and formulas refer to its place. One that goes is emptied."""
    sheet = _sheet(path)
    columns, free_columns = _columns(sheet.header), count(len(sheet.header) + 1)
    free_lines = count(sheet.last_line + 1)
    labels = [row if row.line else replace(row, line=next(free_lines)) for row in labels]
    old, new = ({row.line or 0: _our_cells(row) for row in rows} for rows in (stored, labels))
    for line in sorted(old.keys() | new.keys()):
        before, after = old.get(line, {}), new.get(line, {})
        for name in before | after:
            if before.get(name) == after.get(name) or not (name in columns or name in after):
                continue
            if name not in columns:
                columns[name] = next(free_columns)
                sheet.set(sheet.header_line, columns[name], name)
            sheet.set(line, columns[name], after.get(name))
    sheet.save(target)
    return labels


def _sheet(path: Path) -> EditedSheet:
    return EditedSheet(path, _has_our_headers)


def _has_our_headers(header: Iterable[str]) -> bool:
    return _columns(header).keys() >= _NEEDED


def _columns(header: Iterable[str]) -> dict[str, int]:
    return dict(respelled({name.strip(): n for n, name in enumerate(header, 1)}, _ALL_COLUMNS))


def _our_cells(row: Label) -> dict[str, Any]:
    cells, names = _cells(row, "xlsx"), _ALL_COLUMNS if row.edit else COLUMNS
    return {name: cells[name] for name in names if cells.get(name) not in (None, "")}


def _make_fillable(path: Path) -> None:
    import openpyxl
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    workbook = openpyxl.load_workbook(path)
    sheet = workbook.active
    sheet.title, sheet.freeze_panes = ANSWERS_SHEET, "A2"
    wrapped, tinted = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", "FFF6D6")
    for heading, width in zip(sheet[1], _WIDTHS, strict=False):
        heading.font = Font(bold=True)
        column = sheet.column_dimensions[heading.column_letter]
        column.width, column.alignment = width, wrapped
    for row in sheet.iter_rows(min_row=2):
        row[COLUMNS.index("label")].fill = tinted
        for cell in row:
            cell.alignment = wrapped
    choice = DataValidation("list", '"yes,no"', allow_blank=True, showErrorMessage=True)
    choice.prompt, choice.showInputMessage = "Do they mean the same? Leave empty if unsure.", True
    choice.add(f"E2:E{sheet.max_row}")
    sheet.add_data_validation(choice)
    # A zip file that meets a full disk complains a second time when it is collected.
    workbook.save(saved := io.BytesIO())
    path.write_bytes(saved.getvalue())

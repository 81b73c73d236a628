"""The table of answers, on disk."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot._files import replacing
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import scan_with_cells
from allennlp_dgot.tables import BadRow, format_of, write_table

COLUMNS = ("id1", "id2", "text1", "text2", "label", "score", "weight")
_WIDTHS = (10, 10, 60, 60, 9, 9, 9)


@dataclass(frozen=True)
class Label:
    """A row. Without a label it is skipped, or if it has a weight still to be asked."""

    cells: Mapping[str, Any]
    label: Optional[int]
    weight: float
    pair: Optional[tuple[int, int]] = None
    """The numbers of its texts, lower first, if both are under review."""

    @property
    def is_done(self) -> bool:
        return self.label is not None or not self.weight


def read_labels(path: Path) -> Iterator[Label]:
    """All of the file is written again later, so a row that cannot be read is an error."""
    try:
        rows = list(scan_with_cells(path, None, None)) if path.exists() else []
    except InputError as error:
        if "has no rows" in error.cause:
            return
        raise
    for pair, given in rows:
        cells = respelled(given, COLUMNS)
        if isinstance(pair, BadRow):
            raise InputError(pair.error, path, pair.line)
        if not {"text1", "text2", "label"} <= set(cells):
            raise InputError("name the columns of the answers text1, text2 and label", path)
        weight = as_number(cells.get("weight") or 0)
        if weight is None or weight < 0:
            raise InputError("the weight must be a number from 0, or empty", path, pair.line)
        yield Label({**cells, "text1": pair.text1, "text2": pair.text2}, pair.label, weight)


def respelled(cells: Mapping[str, Any], names: Sequence[str]) -> Mapping[str, Any]:
    """With a header such as "Score" spelled as in `names`, unless that is there too."""
    usual = {name.lower().replace(" ", ""): name for name in cells}
    renamed = {usual[name]: name for name in names if name in usual and name not in cells}
    return {renamed.get(name, name): cell for name, cell in cells.items()} if renamed else cells


def as_number(cell: Any) -> Optional[float]:
    with suppress(ValueError):
        return number if math.isfinite(number := float(str(cell).replace(",", "."))) else None
    return None


def write_labels(path: Path, labels: Sequence[Label]) -> None:
    """Whole or not at all, and on the disk before it returns. A workbook says yes and no."""
    if not labels:
        # No reader takes a table without rows.
        return path.unlink(missing_ok=True)
    format = format_of(path)
    words: dict[Any, Any] = {1: "yes", 0: "no"} if format == "xlsx" else {1: 1, 0: 0}
    rows = (
        {**row.cells, "label": words.get(row.label), "weight": float(f"{row.weight:.6g}")}
        for row in labels
    )
    with replacing(path) as temporary:
        write_table(temporary, rows, format, COLUMNS)
        if format == "xlsx":
            _make_fillable(temporary)
        with open(temporary, "rb+") as file:
            os.fsync(file.fileno())


def _make_fillable(path: Path) -> None:
    import openpyxl
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    workbook = openpyxl.load_workbook(path)
    sheet = workbook.active
    sheet.title, sheet.freeze_panes = "Same meaning", "A2"
    for heading, width in zip(sheet[1], _WIDTHS, strict=False):
        heading.font = Font(bold=True)
        sheet.column_dimensions[heading.column_letter].width = width
    wrapped, tinted = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", "FFF6D6")
    for row in sheet.iter_rows(min_row=2):
        row[COLUMNS.index("label")].fill = tinted
        for cell in row:
            cell.alignment = wrapped
    choice = DataValidation("list", '"yes,no"', allow_blank=True, showErrorMessage=True)
    choice.prompt, choice.showInputMessage = "Do they mean the same? Leave empty if unsure.", True
    choice.add(f"E2:E{sheet.max_row}")
    sheet.add_data_validation(choice)
    workbook.save(path)

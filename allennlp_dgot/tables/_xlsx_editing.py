"""Changing some cells of a workbook that is the user's own."""

from collections.abc import Callable, Sequence
from typing import Any, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables._write import xlsx_text
from allennlp_dgot.tables._xlsx import visible_titles
from allennlp_dgot.tables._xlsx_package import (
    WORKBOOK,
    Package,
    children,
    descendants,
    drop_attributes,
    made,
    numbered_rows,
    remove,
    set_text,
)

Value = Union[str, int, float, None]

# What stands before the settings of calculation in a workbook, whose parts have a fixed order.
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


class EditedSheet:
    """The sheet that is read, with a row that `is_header`. Lines and columns count from 1."""

    def __init__(self, path: PathLike, is_header: Callable[[Sequence[str]], bool]) -> None:
        self._path, self._package = path, Package(path)
        title, grid, self.header_line = _located(path, is_header)
        self.header = grid[self.header_line - 1]
        """Its cells, as far as any row has one."""
        self._member = self._package.member_of(title)
        parts = self._package.related(self._member, "comments")
        comments = (comment for part in parts for comment in descendants(part, "comment"))
        self.commented = {_line_of(comment.getAttribute("ref")) for comment in comments}
        """The lines that have a comment."""
        filled = (line for line, cells in enumerate(grid, 1) if any(cells))
        self.last_line = max((*filled, *self.commented))
        self._sheet = self._package.changed(self._package.root(self._member))
        self._rows = numbered_rows(self._sheet)

    def set(self, line: int, column: int, value: Value) -> None:
        """The cell keeps its style. A text is stored as text, whatever it starts with."""
        cell = self._cell(self._row(line), line, column)
        if children(cell, "f"):
            cause = f"the cell {cell.getAttribute('r')} holds a formula; replace it by its value"
            raise InputError(cause, self._path, line)
        cell.childNodes[:] = []
        cell.setAttribute("t", "inlineStr" if isinstance(value, str) else "n")
        if isinstance(value, str):
            text = cell.appendChild(made(cell, "is")).appendChild(made(cell, "t"))
            text.setAttribute("xml:space", "preserve")
            set_text(text, xlsx_text(value, self._path, line))
        elif value is not None:
            set_text(cell.appendChild(made(cell, "v")), str(value))
        if value is not None:
            self.last_line = max(self.last_line, line)

    def save(self, target: PathLike) -> None:
        # This optional hint at the sheet's size may no longer hold.
        for dimension in children(self._sheet, "dimension"):
            remove(dimension)
        self._extend_tables()
        self._ask_for_calculation()
        self._package.save(target)

    def _extend_tables(self) -> None:
        """A table under our header takes in the new rows, unless it ends in a row of totals."""
        for table in self._package.related(self._member, "table"):
            first, _, last = table.getAttribute("ref").partition(":")
            is_ours = _line_of(first) == self.header_line and _line_of(last) < self.last_line
            if is_ours and table.getAttribute("totalsRowCount") in ("", "0"):
                for each in (self._package.changed(table), *children(table, "autoFilter")):
                    each.setAttribute("ref", f"{first}:{last.rstrip('0123456789')}{self.last_line}")

    def _ask_for_calculation(self) -> None:
        """The stored results of the user's formulas may no longer hold."""
        workbook = self._package.changed(self._package.root(WORKBOOK))
        if not children(workbook, "calcPr"):
            *_, before = (e for e in children(workbook) if e.localName in _BEFORE_CALCULATION)
            workbook.insertBefore(made(workbook, "calcPr"), before.nextSibling)
        children(workbook, "calcPr")[0].setAttribute("fullCalcOnLoad", "1")

    def _row(self, line: int) -> Any:
        if line not in self._rows:
            [data] = children(self._sheet, "sheetData")
            following = min((other for other in self._rows if other > line), default=0)
            self._rows[line] = data.insertBefore(made(data, "row"), self._rows.get(following))
            self._rows[line].setAttribute("r", str(line))
        drop_attributes(self._rows[line], "spans")
        return self._rows[line]

    def _cell(self, row: Any, line: int, column: int) -> Any:
        from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

        following, number = None, 0
        for cell in children(row, "c"):
            place = cell.getAttribute("r")
            number = coordinate_to_tuple(place)[1] if place else number + 1
            if number == column:
                return cell
            if number > column:
                following = cell
                break
        cell = row.insertBefore(made(row, "c"), following)
        cell.setAttribute("r", f"{get_column_letter(column)}{line}")
        if style := self._style_of_column(column):
            cell.setAttribute("s", style)
        return cell

    def _style_of_column(self, column: int) -> str:
        spans = (span for each in children(self._sheet, "cols") for span in children(each, "col"))
        for span in spans:
            if int(span.getAttribute("min")) <= column <= int(span.getAttribute("max")):
                return span.getAttribute("style")
        return ""


def _line_of(cell: str) -> int:
    return int("".join(filter(str.isdecimal, cell.partition(":")[0])) or 0)


def _located(
    path: PathLike, is_header: Callable[[Sequence[str]], bool]
) -> tuple[str, list[list[str]], int]:
    """The sheet's title, its cells as text, and the line of its header."""
    from python_calamine import CalamineWorkbook

    with open(path, "rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    for title in visible_titles(workbook):
        values = workbook.get_sheet_by_name(title).to_python(skip_empty_area=False)
        grid = [list(map(str, row)) for row in values]
        if line := next((line for line, row in enumerate(grid, 1) if is_header(row)), 0):
            return title, grid, line
    raise InputError("no sheet has the table's header; restore it, or choose another file", path)

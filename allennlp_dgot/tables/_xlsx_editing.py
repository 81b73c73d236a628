"""Changing some cells of a workbook that is the user's own.

A library that loads a workbook and saves it again drops what it does not know, such as charts and
the results of formulas. So only one sheet's XML is changed here, and every other part is copied.
"""

import zipfile
from collections.abc import Callable, Sequence
from typing import Any, Union
from xml.dom import minidom

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables._write import xlsx_text
from allennlp_dgot.tables._xlsx_details import WorkbookDetails

Value = Union[str, int, float, None]


class EditedSheet:
    """The first visible sheet with a row that `is_header`. Lines and columns count from 1."""

    def __init__(self, path: PathLike, is_header: Callable[[Sequence[str]], bool]) -> None:
        self._path = path
        title, grid, self.header_line = _located(path, is_header)
        self.header = grid[self.header_line - 1]
        """Its cells, as far as any row has one."""
        self.last_line = max(line for line, cells in enumerate(grid, 1) if any(cells))
        with zipfile.ZipFile(path) as archive:
            self._member = WorkbookDetails(archive, path).member_of(title)
            self._document = minidom.parseString(archive.read(self._member))
        self._sheet: Any = self._document.documentElement
        [self._data] = _children(self._sheet, "sheetData")
        self._rows, line = dict[int, Any](), 0
        for row in _children(self._data, "row"):
            line = int(row.getAttribute("r") or line + 1)
            self._rows[line] = row

    def set(self, line: int, column: int, value: Value) -> None:
        """The cell keeps its style. A text is stored as text, whatever it starts with."""
        cell = self._cell(self._row(line), line, column)
        if _children(cell, "f"):
            cause = f"the cell {cell.getAttribute('r')} holds a formula; replace it by its value"
            raise InputError(cause, self._path, line)
        while cell.firstChild:
            cell.removeChild(cell.firstChild)
        cell.setAttribute("t", "inlineStr" if isinstance(value, str) else "n")
        if isinstance(value, str):
            text = cell.appendChild(self._element("is")).appendChild(self._element("t"))
            text.setAttribute("xml:space", "preserve")
            text.appendChild(self._document.createTextNode(xlsx_text(value, self._path, line)))
        elif value is not None:
            cell.appendChild(self._element("v")).appendChild(
                self._document.createTextNode(str(value))
            )

    def save(self, target: PathLike) -> None:
        # This optional hint at the sheet's size may no longer hold.
        for dimension in _children(self._sheet, "dimension"):
            self._sheet.removeChild(dimension)
        with zipfile.ZipFile(self._path) as old, zipfile.ZipFile(target, "w") as new:
            for member in old.infolist():
                is_edited = member.filename == self._member
                content = self._document.toxml("UTF-8") if is_edited else old.read(member)
                new.writestr(member, content)

    def _element(self, name: str) -> Any:
        prefix = f"{self._sheet.prefix}:" if self._sheet.prefix else ""
        return self._document.createElementNS(self._sheet.namespaceURI, prefix + name)

    def _row(self, line: int) -> Any:
        if line not in self._rows:
            following = min((other for other in self._rows if other > line), default=0)
            row = self._data.insertBefore(self._element("row"), self._rows.get(following))
            row.setAttribute("r", str(line))
            self._rows[line] = row
        if self._rows[line].hasAttribute("spans"):
            self._rows[line].removeAttribute("spans")
        return self._rows[line]

    def _cell(self, row: Any, line: int, column: int) -> Any:
        from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

        following, number = None, 0
        for cell in _children(row, "c"):
            place = cell.getAttribute("r")
            number = coordinate_to_tuple(place)[1] if place else number + 1
            if number == column:
                return cell
            if number > column:
                following = cell
                break
        cell = row.insertBefore(self._element("c"), following)
        cell.setAttribute("r", f"{get_column_letter(column)}{line}")
        if style := self._style_of_column(column):
            cell.setAttribute("s", style)
        return cell

    def _style_of_column(self, column: int) -> str:
        spans = (span for each in _children(self._sheet, "cols") for span in _children(each, "col"))
        for span in spans:
            if int(span.getAttribute("min")) <= column <= int(span.getAttribute("max")):
                return span.getAttribute("style")
        return ""


def _children(element: Any, name: str) -> list[Any]:
    return [child for child in element.childNodes if child.localName == name]


def _located(
    path: PathLike, is_header: Callable[[Sequence[str]], bool]
) -> tuple[str, list[list[str]], int]:
    """The sheet's title, its cells as text, and the line of its header."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with open(path, "rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    for sheet in workbook.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            values = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            grid = [list(map(str, row)) for row in values]
            if line := next((line for line, row in enumerate(grid, 1) if is_header(row)), 0):
                return sheet.name, grid, line
    raise InputError("no sheet has the table's header; restore it, or choose another file", path)

"""What calamine does not tell of a cell: its number format, its error, or digits past a float's."""

import zipfile
from collections.abc import Iterator
from typing import Optional
from xml.etree.ElementTree import Element, fromstring, iterparse

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError

# calamine allocates the whole rectangle around a sheet's cells, and aborts if it cannot.
_MAX_SHEET_CELLS = 25_000_000

# By line and column: the number format, and the stored text of an error, a long number or a
# formula without a result.
Details = dict[tuple[int, int], tuple[str, Optional[str]]]


class WorkbookDetails:
    """Namespaces are ignored, since Strict OOXML has others."""

    def __init__(self, archive: zipfile.ZipFile, name: PathLike) -> None:
        from openpyxl.styles.numbers import BUILTIN_FORMATS

        self._archive = archive
        self._name = name
        self._members = {member.lower(): member for member in archive.namelist()}
        links = self._find("xl/_rels/workbook.xml.rels", "{*}Relationship")
        parts = {link.get("Id"): link.get("Target", "").lower() for link in links}
        self._sheets = {
            sheet.get("name"): "xl/" + parts.get(link, "").lstrip("/").removeprefix("xl/")
            for sheet in self._find("xl/workbook.xml", "{*}sheets/*")
            for key, link in sheet.items()
            if key.endswith("}id")
        }
        codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        for own in self._find("xl/styles.xml", "{*}numFmts/*"):
            codes[own.get("numFmtId", "")] = own.get("formatCode", "General")
        self._formats = {
            str(style): codes.get(each.get("numFmtId", "0"), "General")
            for style, each in enumerate(self._find("xl/styles.xml", "{*}cellXfs/*"))
        }

    def member_of(self, title: str) -> str:
        """The name of a sheet's file in the archive."""
        return self._members[self._sheets[title]]

    def has_cells(self, title: str) -> bool:
        return self._sheets.get(title) in self._members and any(self._cells(title))

    def of_sheet(self, title: str) -> Details:
        details: Details = {}
        height = width = 0
        for line, column, cell in self._cells(title):
            height, width = max(height, line), max(width, column)
            if height * width > _MAX_SHEET_CELLS:
                cause = f"the sheet {title!r} spans more than {_MAX_SHEET_CELLS:,} cells"
                raise InputError(f"{cause}; clear stray ones, or save it as CSV", self._name, line)
            kind, text = cell.get("t", "n"), cell.findtext("{*}v", "")
            number_format = self._formats.get(cell.get("s", "0"), "General")
            stored = text if kind == "e" or (kind == "n" and len(text) > 15) else None
            # Programs save formulas without results. Such a cell is unknown, and not empty.
            if not text and kind == "n" and (formula := cell.findtext("{*}f")):
                stored = f"={formula}"
            if stored or (kind in ("n", "d") and number_format != "General"):
                details[line, column] = number_format, stored
        return details

    def _find(self, part: str, path: str) -> list[Element]:
        member = self._members.get(part)
        return fromstring(self._archive.read(member)).findall(path) if member else []

    def _cells(self, title: str) -> Iterator[tuple[int, int, Element]]:
        from openpyxl.utils.cell import coordinate_to_tuple

        line = 0
        with self._archive.open(self.member_of(title)) as file:
            for _, row in iterparse(file):
                if row.tag.rpartition("}")[2] == "row":
                    line, column = int(row.get("r", line + 1)), 0
                    for cell in row:
                        place = cell.get("r")
                        line, column = coordinate_to_tuple(place) if place else (line, column + 1)
                        if len(cell):
                            yield line, column, cell
                    row.clear()

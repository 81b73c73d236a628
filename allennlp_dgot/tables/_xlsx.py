"""Reading Excel workbooks, through calamine."""

import datetime
import logging
import os
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import dropwhile
from typing import IO, Any

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables._grid import Record, filled, locate_header, named_rows
from allennlp_dgot.tables._rows import Cell, FindHeader, NoHeaderError, RowOrBad
from allennlp_dgot.tables._xlsx_details import Details, WorkbookDetails

logger = logging.getLogger(__name__)

# A sheet is held in memory, so a workbook has a limit that other formats lack.
_MAX_UNPACKED_BYTES = 500_000_000

ANSWERS_SHEET = "Same meaning"
"""The title of an exported sheet of pairs. It is read wherever it stands among the sheets."""


def read_xlsx(file: IO[bytes], find_header: FindHeader, name: PathLike) -> Iterator[RowOrBad]:
    """Read the first visible sheet that has a header."""
    try:
        yield from _rows(file, find_header, name)
    except InputError:
        raise
    except BaseException as error:
        # A damaged part can raise nearly anything, and a panic in calamine is no Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        cause = "this zip file is not a readable xlsx workbook; unpack it, or save it again as xlsx"
        raise InputError(f"{cause} or CSV", name) from error


def _rows(file: IO[bytes], find_header: FindHeader, name: PathLike) -> Iterator[RowOrBad]:
    from python_calamine import CalamineWorkbook

    archive = zipfile.ZipFile(file)
    if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
        limit = _MAX_UNPACKED_BYTES // 10**6
        raise InputError(f"the workbook unpacks to more than {limit} MB; save it as CSV", name)
    details = WorkbookDetails(archive, name)
    file.seek(0)
    workbook = CalamineWorkbook.from_filelike(file)
    titles = list(filter(details.has_cells, workbook.sheet_names))
    errors = []
    for title in filter(titles.__contains__, visible_titles(workbook)):
        noted, sheet = details.of_sheet(title), workbook.get_sheet_by_name(title)
        try:
            start = ([row] for row in _records(sheet, noted) if row.cells)
            found, header, above = locate_header(start, find_header, name)
        except InputError as error:
            errors.append(error)
            continue
        if others := ", ".join(repr(other) for other in titles if other != title):
            logger.warning("%s: reading only the sheet %r, not %s", os.fspath(name), title, others)
        first = found.line + (not header.is_data)
        records = _records(sheet, noted, len(header.names))
        rows = dropwhile(lambda row, first=first: row.line < first, records)  # type: ignore[misc]
        yield from named_rows(rows, header, found.line, above, name)
        return
    empty = InputError("the file is empty, or its only table is on a hidden sheet", name)
    raise next((error for error in errors if isinstance(error, NoHeaderError)), empty)


def visible_titles(workbook: Any) -> list[str]:
    """In the order in which the sheets are searched for a table."""
    from python_calamine import SheetVisibleEnum

    sheets = workbook.sheets_metadata
    titles = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    return sorted(titles, key=lambda title: title != ANSWERS_SHEET)


def title_of_table(path: PathLike, table: Mapping[int, Sequence[str]]) -> str:
    """That of the sheet which has these cells on these lines."""
    from python_calamine import CalamineWorkbook

    with open(path, "rb") as file, zipfile.ZipFile(path) as archive:
        workbook, details = CalamineWorkbook.from_filelike(file), WorkbookDetails(archive, path)
        for title in filter(details.has_cells, visible_titles(workbook)):
            records = _records(workbook.get_sheet_by_name(title), details.of_sheet(title))
            found = {record.line: filled(record.cells) for record in records}
            if all(found.get(line) == filled(cells) for line, cells in table.items()):
                return title
    raise InputError("the workbook has changed since it was read; start again", path)


def _records(sheet: Any, details: Details, width: int = 0) -> Iterator[Record]:
    """Every row from the first, without the empty cells that it has past `width`."""
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    for line, values in enumerate(sheet.iter_rows(), 1):
        cells = [
            _cell(value, *details.get((line, column), ("General", None)))
            for column, value in enumerate(margin + values, 1)
        ]
        while cells and not cells[-1]:
            cells.pop()
        cells = cells if filled(cells) else []
        yield Record(line, line, cells + [""] * (width - len(cells)))


def _cell(value: Any, number_format: str, stored: Any) -> str:
    if isinstance(value, str):
        return re.sub("\r\n?", "\n", value) if stored is None else Cell(stored)
    text = str(value)
    if isinstance(value, bool):
        text = text.upper()
    elif isinstance(value, (int, float)) and float(value).is_integer():
        value = round(Decimal(stored or text))
        # The format 000 shows 7 as 007.
        text = str(value).zfill(0 if number_format.strip("0") else len(number_format))
    elif isinstance(value, datetime.date):
        value = datetime.datetime.fromisoformat(text)
        text = text.removesuffix(" 00:00:00")
    cell = Cell(text)
    cell.value, cell.number_format = value, number_format
    return cell

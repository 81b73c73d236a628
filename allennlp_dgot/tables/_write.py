"""Writing rows as JSON Lines, JSON, CSV, TSV, xlsx or Parquet, whole or not at all."""

import codecs
import csv
import datetime
import math
import numbers
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, Optional

from allennlp_dgot._files import (
    STANDARD_OUTPUT,
    PathLike,
    blaming_temporary_folder,
    errors_naming,
    json_text,
    replacing,
    temporary_folder,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables._formulas import FORMULA_START, escapes
from allennlp_dgot.tables._parquet import import_pyarrow, write_parquet
from allennlp_dgot.tables._rows import Cell, Heading
from allennlp_dgot.tables._spool import look_ahead
from allennlp_dgot.tables._unreadable import UNREADABLE_COLUMN, source_of, stay_unreadable

FORMATS = ("jsonl", "json", "csv", "tsv", "xlsx", "parquet")
_BINARY_FORMATS = ("xlsx", "parquet")

# What XML cannot hold, and the underscore of a text that already looks like an escape.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_XLSX_ROWS, _XLSX_COLUMNS = 1_048_576, 16_384
_XLSX_CELL_CHARACTERS = 32_767

Record = Mapping[str, Any]


def format_of(path: Optional[PathLike], chosen: Optional[str] = None) -> str:
    """`chosen`, or what the name's ending says. Standard output and no ending mean JSON Lines."""
    name = Path(path or "-").name.lower()
    ending = Path(name.removesuffix(".gz")).suffix.lstrip(".")
    found = chosen or {"": "jsonl", "ndjson": "jsonl"}.get(ending, ending)
    if found not in FORMATS:
        raise InputError(f"cannot write {found!r}; end the name in .{', .'.join(FORMATS)}", path)
    if found in _BINARY_FORMATS and (name == "-" or name.endswith(".gz")):
        raise InputError(f"{found} needs an output file whose name does not end in .gz", path)
    if found == "parquet":
        import_pyarrow(path)
    return found


def write_table(
    path: Optional[PathLike],
    rows: Iterable[Record],
    format: Optional[str] = None,
    header: Sequence[str] = (),
) -> None:
    """Write rows in any output format, whole or not at all.

    Numbers, dates and a workbook's cells keep their types in xlsx and Parquet.

    Args:
        path: The file. None and "-" are standard output, and a name that ends in .gz is compressed.
        rows: A mapping for each row.
        format: The format, in place of the one that the name implies.
        header: The first columns. Every other that any row has follows them.

    Raises:
        InputError: The format is unknown, or cannot hold the rows.

    Examples:
        >>> write_table(None, [{"id": 1, "text": "Hello"}])
        {"id": 1, "text": "Hello"}
    """
    kind = format_of(path, format)
    if kind in _BINARY_FORMATS:
        assert path is not None
        with replacing(path) as temporary:
            names, records = _with_columns(rows, header)
            table = ([row.get(name) for name in names] for row in records)
            if kind == "xlsx":
                _write_xlsx(chain([_as_written(names)], table), temporary, path)
            else:
                write_parquet(names, table, temporary, _as_text)
        return
    with _text_output(path) as file:
        if kind == "jsonl":
            for row in rows:
                source = source_of(row)
                file.write((source if source and source.format == kind else json_text(row)) + "\n")
        elif kind == "json":
            file.write("[")
            for number, row in enumerate(rows):
                file.write((",\n" if number else "\n") + json_text(row))
            file.write("\n]\n")
        else:
            _write_delimited(file, kind, *_with_columns(rows, header))


def _write_delimited(file: Any, kind: str, names: list[str], rows: Iterator[Record]) -> None:
    keeps_sources = False
    if names[-1:] == [UNREADABLE_COLUMN]:
        inspect = partial(stay_unreadable, format=kind, width=len(names) - 1)
        keeps_sources, rows = look_ahead(rows, inspect)
        names = names[:-1] if keeps_sources else names
    writer, guards = csv.writer(file, delimiter="," if kind == "csv" else "\t"), escapes(names)

    def write(cells: Iterable[Any]) -> None:
        texts = zip(guards, map(_as_text, cells), strict=True)
        # Most cells start with a letter or a digit, which no guard changes.
        writer.writerow([text if text[:1].isalnum() else guard(text) for guard, text in texts])

    if names:
        write(_as_written(names))
    for row in rows:
        if keeps_sources and (source := source_of(row)):
            file.write(source + writer.dialect.lineterminator)
        else:
            write(map(row.get, names))


def _as_written(names: Iterable[str]) -> list[str]:
    return [name.written if isinstance(name, Heading) else name for name in names]


def _as_text(value: Any) -> str:
    if type(value) is str and value.isascii():
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    text = json_text(value) if isinstance(value, (list, tuple, dict)) else str(value)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


class _Gzipped:
    """In Python 3.13, `GzipFile` prints a second error after its disk was full."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._compressor = file, zlib.compressobj(9, wbits=16 + zlib.MAX_WBITS)

    def write(self, content: bytes) -> None:
        self._file.write(self._compressor.compress(content))

    def close(self) -> None:
        self._file.write(self._compressor.flush())


@contextmanager
def _text_output(path: Optional[PathLike]) -> Iterator[Any]:
    """UTF-8 is written as bytes, since on Windows a text stream would double CSV's returns."""
    with ExitStack() as stack:
        file: Any
        if path is None or os.fspath(path) == "-":
            stack.enter_context(errors_naming(STANDARD_OUTPUT))
            sys.stdout.flush()
            stack.callback(sys.stdout.flush)
            file = getattr(sys.stdout, "buffer", None)
        else:
            file = stack.enter_context(open(stack.enter_context(replacing(path)), "wb"))
            if os.fspath(path).lower().endswith(".gz"):
                file = stack.enter_context(closing(_Gzipped(file)))
        yield sys.stdout if file is None else codecs.getwriter("utf-8")(file)


def _with_columns(
    rows: Iterable[Record], header: Sequence[str]
) -> tuple[list[str], Iterator[Record]]:
    """The names of the columns, and the rows, which wait on disk until all names are known."""

    def columns(rows: Iterator[Record]) -> list[str]:
        first = dict.fromkeys(header)
        last: dict[str, None] = {}
        for row in rows:
            # A bad first row must not decide the order of the columns.
            is_bad = "error" in row or UNREADABLE_COLUMN in row
            (last if is_bad else first).update(dict.fromkeys(row))
        return list(first | last)

    # Only `header` says how a column was written. Plain names also take less room on disk.
    plain = ({str(k) if isinstance(k, Heading) else k: v for k, v in row.items()} for row in rows)
    return look_ahead(plain, columns)


def _excel_holds(value: Any) -> bool:
    """Excel keeps 15 digits of a number, and has no time zones and no days before 1900."""
    if isinstance(value, (datetime.date, datetime.time)):
        return getattr(value, "tzinfo", None) is None and getattr(value, "year", 1900) >= 1900
    if isinstance(value, float):
        return math.isfinite(value)
    is_number = isinstance(value, numbers.Number) and len(str(value).lstrip("-")) <= 15
    return is_number or isinstance(value, datetime.timedelta)


def xlsx_text(value: Any, name: PathLike, line: int) -> str:
    """What a workbook stores for a cell of text."""
    escaped = _NOT_XML.sub(lambda found: f"_x{ord(found.group()):04X}_", _as_text(value))
    # Excel counts units of UTF-16, of which an emoji has two.
    if len(escaped.encode("utf-16-le")) // 2 > _XLSX_CELL_CHARACTERS:
        raise InputError("a cell is too long for xlsx; write CSV instead", name, line)
    return escaped


def _write_xlsx(table: Iterable[list[Any]], temporary: Path, name: PathLike) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.writer.excel import ExcelWriter

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def cell(given: Any, line: int) -> Any:
        if isinstance(given, Cell) and given.value is None and given.startswith("#"):
            error = WriteOnlyCell(sheet, str(given))
            error.data_type = "e"
            return error
        value = given.value if isinstance(given, Cell) else given
        if _excel_holds(value):
            typed = WriteOnlyCell(sheet, value)
            if isinstance(given, Cell) and given.number_format != "General":
                typed.number_format = given.number_format
            return typed
        escaped = xlsx_text(given, name, line)
        text = WriteOnlyCell(sheet, escaped)
        text.data_type, text.quotePrefix = "s", bool(FORMULA_START.match(escaped))
        return text if escaped else None

    with temporary_folder() as folder:
        with blaming_temporary_folder(), _rows_kept_in(folder / "sheet.xml", sheet):
            for line, row in enumerate(table, 1):
                if line > _XLSX_ROWS or len(row) > _XLSX_COLUMNS:
                    size = f"{_XLSX_ROWS:,} rows of {_XLSX_COLUMNS:,} columns"
                    raise InputError(f"xlsx holds {size}; write CSV instead", name)
                sheet.append([cell(value, line) for value in row])
        # `workbook.save` would leave the archive open after an error.
        with zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED) as archive:
            ExcelWriter(workbook, archive).write_data()


@contextmanager
def _rows_kept_in(path: Path, sheet: Any) -> Iterator[None]:
    """Let a write-only sheet keep its rows at `path` until its workbook is saved.

    The file that openpyxl would choose outlives a killed run, and stays open after an error.
    """
    from openpyxl.worksheet._writer import WorksheetWriter

    with open(path, "wb") as file:
        writer = sheet._writer = WorksheetWriter(sheet, file)
        writer.out, writer.cleanup = path, path.unlink
        try:
            writer.write_top()
            yield
            sheet.close()
        finally:
            # A generator that is left open would print a second error when Python collects it.
            for generator in filter(None, (sheet._rows, writer.xf)):
                with suppress(Exception):
                    generator.close()

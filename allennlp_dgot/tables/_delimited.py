"""CSV and TSV, as a strict parser reads them. A row that it rejects costs no other."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables._formulas import unescapes
from allennlp_dgot.tables._grid import Record, column_names, filled, locate_header, named_rows
from allennlp_dgot.tables._rows import MAX_LINE_CHARACTERS, BadRow, FindHeader, RowOrBad, bad_line
from allennlp_dgot.tables._spool import look_ahead
from allennlp_dgot.tables._text import TOO_LONG_ERROR, Line, split_lines

_DELIMITERS = "\t,;|"
# Under a header of one name, commas belong to the text.
_NO_DELIMITER = "\x1f"
_FORMATS = {",": "csv", _NO_DELIMITER: "csv", "\t": "tsv"}
_UNCLOSED_ERROR = "a quote is not closed; close it, and double any quote inside a quoted text"


def read_delimited(
    head: str, chunks: Iterator[str], find_header: FindHeader, name: PathLike
) -> Iterator[RowOrBad]:
    # The csv module has one limit for the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    start = [line.text + "\n" for line in split_lines([head])]
    found, header, above = locate_header(_readings(start), find_header, name)
    # A header in quotes shows that some program has saved the file again, as CSV.
    quoted = start[found.line - 1].startswith('"')
    literal = header.literal_quotes and found.delimiter == "\t" and not quoted
    skipped = found.line - 1 if header.is_data else found.last_line
    lines = islice(split_lines(chain([head], chunks)), skipped, None)
    records = _Records(lines, found.delimiter, len(header.names), literal, name)
    restoring = unescapes(column_names(header.names))
    for row in named_rows(records, header, found.line, above, name):
        if not isinstance(row, BadRow):
            row.cells.update(
                {name: restore(row.cells[name]) for name, restore in restoring.items()}
            )
        yield row


def _readings(lines: list[str]) -> Iterator[list[Record]]:
    """Each row that is not empty, under every delimiter that splits it."""

    def reading(first: int, delimiter: str) -> tuple[bool, Record]:
        spaced = _has_spaced_quote(lines[first], delimiter)
        cells = _parse((lines[n] for n in range(first, len(lines))), delimiter, spaced)
        last = first + sum(cell.count("\n") for cell in cells or ())
        plain = lines[first][:-1].split(delimiter)
        return cells is None, Record(first + 1, last + 1, cells or plain, delimiter)

    first = 0
    while first < len(lines):
        if not lines[first].strip(f'{_DELIMITERS} "\n') and lines[first].count('"') % 2 == 0:
            first += 1
            continue
        is_rejected, whole = reading(first, _NO_DELIMITER)
        is_one_cell = lines[first].startswith('"') and not is_rejected
        found = [] if is_one_cell else [reading(first, delimiter) for delimiter in _DELIMITERS]
        # A tab is seldom part of a text, so it is tried first however many commas there are.
        found.sort(key=lambda each: (each[0], each[1].delimiter != "\t", -len(each[1].cells)))
        records = [record for _, record in found if len(record.cells) > 1] or [whole]
        yield records
        first = records[0].last_line


def _has_spaced_quote(text: str, delimiter: str) -> bool:
    """Whether spaces stand between a delimiter and a quoted cell, and so belong to no cell."""
    if ' "' not in text:
        return False
    cell_start = f"(?:^|(?<={re.escape(delimiter)}))"
    without_quoted_cells = re.sub(f'{cell_start}"[^"]*(?:""[^"]*)*(?:"|$)', "", text)
    return bool(re.search(f'{cell_start} +"', without_quoted_cells))


def _parse(lines: Iterable[str], delimiter: str, spaced: bool) -> Optional[list[str]]:
    """The first record by the rules of CSV, or None if it breaks them."""
    try:
        return next(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced))
    except csv.Error:
        return None


class _Records:
    """Lines as lists of cells. Lines read in search of a closing quote can be put back."""

    def __init__(
        self, lines: Iterator[Line], delimiter: str, width: int, literal: bool, name: PathLike
    ) -> None:
        self._lines = lines
        self._delimiter = delimiter
        self._width = width
        self._literal = literal
        self._name = name
        self._put_back: deque[Line] = deque()
        # Whether the whole file keeps the rules of CSV; None while nothing has turned on it.
        self._is_strict: Optional[bool] = None
        separator = re.escape(delimiter)
        self._spaced_closing_quote = re.compile(f'" +(?={separator}|$)')

    def __iter__(self) -> Iterator[Union[Record, BadRow]]:
        while line := self._next_line():
            taken = [line]
            cells = self._cells(taken)
            error = next((each.error for each in taken if each.error), None)
            if error or cells is None:
                yield self._bad_row(taken, error or _UNCLOSED_ERROR)
            elif filled(cells[self._width :]):
                yield self._bad_row(
                    taken,
                    f"the row has {len(cells)} cells but the table has {self._width} columns; "
                    f"put double quotes around a text that holds {self._delimiter!r}",
                )
            elif line.text:
                yield Record(line.number, taken[-1].number, cells[: self._width])

    def _bad_row(self, taken: list[Line], error: str) -> BadRow:
        if any(line.error == TOO_LONG_ERROR for line in taken):
            return bad_line(taken[0].number, error, "")
        source = "\n".join(line.text for line in taken)
        # Bytes that could not be decoded are shown as escapes, which are no fault.
        shows_fault = not any(line.error for line in taken)
        format = _FORMATS.get(self._delimiter) if shows_fault else None
        return bad_line(taken[0].number, error, source, format, self._width)

    def _next_line(self) -> Optional[Line]:
        return self._put_back.popleft() if self._put_back else next(self._lines, None)

    def _feed(self, taken: list[Line]) -> Iterator[str]:
        yield taken[0].text + "\n"
        closed = 0
        # A row closes no more cells than it has, which keeps a file of stray quotes linear.
        while closed < self._width and (line := self._next_line()):
            taken.append(line)
            closed += '"' in line.text.replace('""', "")
            yield line.text + "\n"

    def _cells(self, taken: list[Line]) -> Optional[list[str]]:
        """Parse the row that starts with `taken[0]`, and add its other lines to `taken`."""
        text = taken[0].text
        plain = text.split(self._delimiter)
        if self._literal or '"' not in text:
            return plain
        spaced = _has_spaced_quote(text, self._delimiter)
        cells = _parse(self._feed(taken), self._delimiter, spaced)
        if cells is not None and self._is_one_row(cells, taken):
            return cells
        is_long = sum(len(line.text) + 1 for line in taken) > MAX_LINE_CHARACTERS
        if is_long and not self._are_rows(taken[1:10]):
            # Going on would make rows of the lines of one text.
            raise InputError(f"{TOO_LONG_ERROR}, or close its quote", self._name, taken[0].number)
        self._is_strict = False
        self._put_back.extendleft(reversed(taken[1:]))
        del taken[1:]
        cells = _parse([self._spaced_closing_quote.sub('"', text)], self._delimiter, spaced)
        if cells is not None and len(cells) == self._width:
            return cells
        # Many TSV files never quote; in CSV a quote that opens a cell must be closed in it.
        paired = all(cell.count('"') % 2 == 0 for cell in plain if cell.lstrip().startswith('"'))
        return plain if paired or self._delimiter == "\t" else None

    def _are_rows(self, lines: list[Line]) -> bool:
        tallies = {line.text.count(self._delimiter) for line in lines}
        return self._width > 1 and tallies == {self._width - 1}

    def _is_one_row(self, cells: list[str], taken: list[Line]) -> bool:
        """False where, in a file that breaks the rules, two stray quotes enclose cells or rows."""
        may_be_literal = self._delimiter == "\t" and self._are_rows(taken)
        if len(taken) == 1:
            return len(cells) >= self._width or not may_be_literal
        if len(cells) != self._width:
            return not (self._are_rows(taken) or filled(cells[self._width :]))
        if may_be_literal and self._is_strict is None:
            self._is_strict, self._lines = look_ahead(self._lines, self._parses_strictly)
        return not may_be_literal or bool(self._is_strict)

    def _parses_strictly(self, lines: Iterator[Line]) -> bool:
        rows = csv.reader((line.text for line in lines), delimiter=self._delimiter, strict=True)
        try:
            return all(len(row) in (0, self._width) for row in rows)
        except csv.Error:
            return False

"""JSON Lines, and JSON documents that list their rows. Both are read a row at a time."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, Optional

from allennlp_dgot.tables._rows import (
    HEADER_SEARCH_ROWS,
    MAX_LINE_CHARACTERS,
    MAX_NESTING,
    BadRow,
    Row,
    RowOrBad,
    bad_line,
)
from allennlp_dgot.tables._text import (
    TOO_LONG_ERROR,
    UNDECODABLE,
    UNDECODABLE_ERROR,
    split_lines,
    with_escaped_bytes,
)

_DECODER = json.JSONDecoder(strict=False)
_TOO_DEEP_ERROR = f"the row is nested more than {MAX_NESTING} levels deep; flatten it"

# Comments, or the fence of a Markdown block, above a document.
_PREFACE = re.compile(r"(?:\s*(?:#|//|```).*\n)*")
_LIST = re.compile(r'\s*\[(?=\s*[{\["\]])')
_SCALAR_MEMBER = r'"[^"]*"\s*:\s*(?:"[^"]*"|[-+.\w]+)\s*,\s*'
_WRAPPED_LIST = re.compile(
    rf'\s*\{{\s*(?:{_SCALAR_MEMBER})*"(?:data|examples|items|pairs|records|rows)"\s*:\s*\['
)
_INDENTED_OBJECT = re.compile(r'\s*(?=\{ *\n\s+")')
# Inside a cell of CSV the quote would be doubled.
_OBJECT_START = re.compile(r"""\s*\{\s*(?:'|"(?!"[^:]))""")
_OBJECT_LINE = re.compile(r'\{\s*"(?!"[^:]).*\}\s*$')
_BETWEEN_ROWS = re.compile(r"[\s,]*")
_NEXT_ROW = re.compile(r'[,}]\s{0,200}(?=\{\s{0,200}")')


def read_json(head: str, chunks: Iterator[str]) -> Optional[Iterator[RowOrBad]]:
    """The rows, or None if a file that starts with `head` is not JSON."""
    lines = list(islice(filter(str.strip, head.split("\n")), HEADER_SEARCH_ROWS))
    objects = sum(bool(_OBJECT_LINE.match(line)) for line in lines)
    # A vote, so that a broken first line does not hide the format.
    one_a_line = len(lines) > 1 and 2 * objects >= len(lines)
    if not one_a_line:
        start = preface.end() if (preface := _PREFACE.match(head)) else 0
        if opening := _LIST.match(head, start) or _WRAPPED_LIST.match(head, start):
            return _Document(head, chunks, opening.end()).rows(in_list=True)
        if opening := _INDENTED_OBJECT.match(head, start):
            return _Document(head, chunks, opening.end()).rows(in_list=False)
    if one_a_line or any(_OBJECT_START.match(line) for line in lines[:1]):
        return read_json_lines(chain([head], chunks))
    return None


def has_json_line(head: str) -> bool:
    return any(map(_OBJECT_START.match, head.split("\n")[:HEADER_SEARCH_ROWS]))


def read_json_lines(chunks: Iterator[str]) -> Iterator[RowOrBad]:
    for line in split_lines(chunks):
        if line.error:
            yield bad_line(line.number, line.error, line.text)
        elif line.text.strip():
            try:
                value = _DECODER.decode(line.text.strip().removesuffix(","))
            except (ValueError, RecursionError) as error:
                yield bad_line(line.number, _explain(error), line.text, "jsonl")
            else:
                yield _row(value, line.text, line.number, line.number, "jsonl")


def _explain(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return _TOO_DEEP_ERROR
    cause = error.msg if isinstance(error, json.JSONDecodeError) else "a number is too long"
    return f"the row is not valid JSON ({cause.removesuffix(' at')}); mend or remove it"


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, (dict, list))
        ]
        if not level:
            return False
    return True


def _row(value: Any, source: str, line: int, number: int, format: Optional[str] = None) -> RowOrBad:
    if isinstance(value, str):  # A plain list of texts.
        value = {"text": value}
    if not isinstance(value, dict):
        error = 'the row is not a JSON object; write it as {"column": "value", ...}'
    elif len(source) > MAX_LINE_CHARACTERS:
        error = TOO_LONG_ERROR
    elif UNDECODABLE.search(source):
        error = UNDECODABLE_ERROR
    elif _too_deep(value):
        error = _TOO_DEEP_ERROR
    else:
        return Row(line, number, value)
    return replace(bad_line(line, error, with_escaped_bytes(source), format), id=str(number))


class _Document:
    """A window that slides over a JSON document, always long enough for the longest row."""

    def __init__(self, head: str, chunks: Iterator[str], start: int) -> None:
        self._text = head
        self._chunks = chunks
        self._position = 0
        self._line = 1
        self._ended = False
        self._advance(start)

    def rows(self, in_list: bool) -> Iterator[RowOrBad]:
        number = 0
        while True:
            number += 1
            self._skip_separators()
            start, line = self._position, self._line
            if start == len(self._text):
                if in_list:
                    yield BadRow(str(number), line, "the file ends inside its list; copy it again")
                return
            if in_list and self._text[start] == "]":
                self._advance(start + 1)
                if re.search(r'\{\s*"', self._text[self._position :]):
                    yield BadRow(str(number), line, "more objects follow the list; use one list")
                return
            try:
                value, end = self._decode()
            except (ValueError, RecursionError) as error:
                broken = bad_line(line, self._diagnose(error), self._broken_row())
                yield replace(broken, id=str(number))
                if not self._skip_to_next_row():
                    return
            else:
                yield _row(value, self._text[start : start + end], line, number)
                self._advance(start + end)

    def _decode(self) -> tuple[Any, int]:
        # An error counts the lines of the text it is given: a short slice keeps bad rows cheap.
        size = 1 << 12
        while True:
            text = self._text[self._position : self._position + size]
            try:
                return _DECODER.raw_decode(text)
            except json.JSONDecodeError as error:
                if len(text) < size or not _ran_out(error):
                    raise
            size *= 8

    def _diagnose(self, error: Exception) -> str:
        cut_off = isinstance(error, json.JSONDecodeError) and _ran_out(error)
        return TOO_LONG_ERROR if cut_off and not self._ended else _explain(error)

    def _advance(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position
        while not self._ended and len(self._text) - self._position <= MAX_LINE_CHARACTERS:
            chunk = next(self._chunks, None)
            self._ended = chunk is None
            self._text = self._text[self._position :] + (chunk or "")
            self._position = 0

    def _skip_separators(self) -> None:
        while (gap := _BETWEEN_ROWS.match(self._text, self._position)) and gap.group():
            self._advance(gap.end())

    def _broken_row(self) -> str:
        """The text up to the next row, or nothing if that lies beyond the window."""
        found = _NEXT_ROW.search(self._text, self._position)
        if not found and not self._ended:
            return ""
        end = found.end() if found else len(self._text)
        return with_escaped_bytes(self._text[self._position : end].strip())

    def _skip_to_next_row(self) -> bool:
        while not (found := _NEXT_ROW.search(self._text, self._position)):
            if self._ended:
                return False
            # Keep enough to match a boundary that the window's end cuts.
            self._advance(len(self._text) - 500)
        self._advance(found.end())
        return True


def _ran_out(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or error.pos >= len(error.doc) - 12

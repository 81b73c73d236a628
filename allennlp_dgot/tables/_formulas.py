"""A spreadsheet runs a cell of CSV that starts like a formula; an apostrophe in front stops it."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Optional

FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
ID_COLUMN = re.compile(r"(?:.*_)?id\d?|duplicate_of|representative", re.IGNORECASE)

_Test = Callable[[str], bool]

_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d*[.,])?\d+(?:[eE][-+]?\d+)?")
# Such as @home or -x7: with no bracket, bar or exclamation mark, nothing can be called.
_HARMLESS_ID = re.compile(r"[+\-@][\w .@\-]*")

_CURRENCY = "[$£¥\u20a0-\u20cf]"
# Words and their punctuation: no bracket, bar or operator, and no Sheet!A1.
_PROSE = rf"""(?:[\w\s.,:;?'"%#@/\-°\u2010-\u2027]|{_CURRENCY}|!(?![\w$']))*"""
# What starts like a formula is one, unless it has one of these shapes, which can call nothing.
_SIGNED_NUMBER = rf"[-+] ?(?:[A-Z]{{0,2}}{_CURRENCY} ?)?[.,]?\d[\d.,'’]*"
_AMOUNT = rf"{_SIGNED_NUMBER}(?:(?:[%°\s]|{_CURRENCY}){_PROSE})?"
_PHONE_NUMBER = r"\+ ?(?=(?:\D*\d){7})[\d\s().\-/]+(?:(?:x|ext\.?) ?\d+)?"
_CELL_REFERENCE = r"[A-Za-z]{1,3}\$?\d+\b"
_BULLET_OR_MENTION = rf"""(?:[-+@]|--)\s*["']?(?!{_CELL_REFERENCE})[^\W\d]{_PROSE}"""
_SIGNS_ALONE = r"-+|\+"
_NO_FORMULA = re.compile(
    "|".join([_PLAIN_NUMBER.pattern, _AMOUNT, _PHONE_NUMBER, _BULLET_OR_MENTION, _SIGNS_ALONE])
)

# A table that has all the headers of one of these sets was written by a command of ours.
_HEADERS_OF_OUTPUTS = [
    {"score", "paraphrase"},
    {"group_size", "representative"},
    {"count", "representative"},
    {"duplicate_of", "score"},
    {"match_id", "score"},
    {"kept_id", "kept_text"},
    {"id1", "id2", "score"},
]


def is_formula(text: str) -> bool:
    """
    >>> [is_formula(text) for text in ("=1+1", "+SUM(A1)", "+44 20 7946 0000", "-5%", "- milk")]
    [True, True, False, False, False]
    """
    return bool(FORMULA_START.match(text)) and not _NO_FORMULA.fullmatch(text.strip(" "))


def not_a_formula(value: Any) -> Any:
    """`value`, with an apostrophe in front if a spreadsheet would run it."""
    return f"'{value}" if isinstance(value, str) and is_formula(value) else value


def spellings(text: str) -> tuple[str, str, str]:
    """The text itself, and what it may have been before or after a way through CSV."""
    escaped = f"'{text}" if _may_be_escaped(text) else text
    return text, _unescaped(_may_be_escaped, text), escaped


def escapes(names: Iterable[str]) -> list[Callable[[str], str]]:
    """For each column, the function that makes its cells safe to open in a spreadsheet.

    In ids, and in all of a command's output, `unescapes` undoes it exactly. It cannot do so
    elsewhere, since a user's own text may start with an apostrophe.
    """
    tests = _tests_by_column(names)
    return [not_a_formula if test is None else partial(_escaped, test) for test in tests]


def unescapes(names: Sequence[str]) -> dict[str, Callable[[str], str]]:
    """For the columns where that can be known, the function that gives back what was written."""
    tests = zip(names, _tests_by_column(names), strict=True)
    return {name: partial(_unescaped, test) for name, test in tests if test is not None}


def _tests_by_column(names: Iterable[str]) -> list[Optional[_Test]]:
    """Before which texts an apostrophe is ours. None marks a user's own column."""
    names = list(map(str, names))
    is_output = any(headers.issubset(names) for headers in _HEADERS_OF_OUTPUTS)
    usual = _may_be_escaped if is_output else None
    return [_may_be_escaped_id if ID_COLUMN.fullmatch(name) else usual for name in names]


def _escaped(may_be_escaped: _Test, cell: str) -> str:
    """A cell that only looks escaped gets an apostrophe too, so that it keeps its own."""
    needs_it = may_be_escaped(cell.lstrip("'")) and (cell.startswith("'") or is_formula(cell))
    return f"'{cell}" if needs_it else cell


def _unescaped(may_be_escaped: _Test, cell: str) -> str:
    return cell[1:] if cell.startswith("'") and may_be_escaped(cell.lstrip("'")) else cell


def _may_be_escaped(text: str) -> bool:
    """Wider than `is_formula`, since stored outputs have an apostrophe before phone numbers too."""
    return bool(FORMULA_START.match(text)) and not _PLAIN_NUMBER.fullmatch(text)


def _may_be_escaped_id(text: str) -> bool:
    """Ids are joined on, so they change only where they must."""
    return _may_be_escaped(text) and not _HARMLESS_ID.fullmatch(text)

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


def not_a_formula(value: Any) -> Any:
    """`value`, with an apostrophe in front if a spreadsheet would run it."""
    if isinstance(value, str) and FORMULA_START.match(value):
        return value if _PLAIN_NUMBER.fullmatch(value) else f"'{value}"
    return value


def unescaped_text(text: str) -> str:
    """What `not_a_formula` was given, if it wrote this text.

    A reader cannot undo it everywhere, since a user's own text may start with an apostrophe.
    """
    return text[1:] if text[:1] == "'" and not_a_formula(text[1:]) == text else text


def spellings(text: str) -> tuple[str, str, str]:
    """The text itself, and what it may have been before or after a way through CSV."""
    return text, unescaped_text(text), not_a_formula(text)


def escapes(names: Iterable[str]) -> list[Callable[[str], str]]:
    """For each column, the function that makes its cells safe to open in a spreadsheet.

    In ids, and in all of a command's output, `unescapes` undoes it exactly.
    """
    tests = _tests_by_column(names)
    return [not_a_formula if test is None else partial(_escaped, test) for test in tests]


def unescapes(names: Sequence[str]) -> dict[str, Callable[[str], str]]:
    """For the columns where that can be known, the function that gives back what was written."""
    tests = zip(names, _tests_by_column(names), strict=True)
    return {name: partial(_unescaped, test) for name, test in tests if test is not None}


def _tests_by_column(names: Iterable[str]) -> list[Optional[_Test]]:
    """Ids are joined on, so they change only where they must. None marks a user's own column."""
    names = list(map(str, names))
    is_output = any(headers.issubset(names) for headers in _HEADERS_OF_OUTPUTS)
    usual = _is_formula if is_output else None
    return [_is_unsafe if ID_COLUMN.fullmatch(name) else usual for name in names]


def _escaped(needs_it: _Test, cell: str) -> str:
    """A cell that only looks escaped gets an apostrophe too, so that it keeps its own."""
    return f"'{cell}" if needs_it(cell.lstrip("'")) else cell


def _unescaped(needs_it: _Test, cell: str) -> str:
    return cell[1:] if cell.startswith("'") and needs_it(cell.lstrip("'")) else cell


def _is_formula(text: str) -> bool:
    return not_a_formula(text) != text


def _is_unsafe(text: str) -> bool:
    return _is_formula(text) and not _HARMLESS_ID.fullmatch(text)

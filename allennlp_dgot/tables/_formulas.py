"""A spreadsheet runs a cell of CSV that starts like a formula; an apostrophe in front stops it."""

import re
from typing import Any

FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
ID_COLUMN = re.compile(r"(?:.*_)?id\d?|duplicate_of|representative", re.IGNORECASE)

_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d*[.,])?\d+(?:[eE][-+]?\d+)?")
# Such as @home or -x7: with no bracket, bar or exclamation mark, nothing can be called.
_HARMLESS_ID = re.compile(r"[+\-@][\w .@\-]*")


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


def escaped_id(value: Any) -> Any:
    """Ids are joined on, so they change only where they must, and `unescaped_id` undoes it."""
    return f"'{value}" if isinstance(value, str) and _is_unsafe(value.lstrip("'")) else value


def unescaped_id(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_unsafe(cell.lstrip("'")) else cell


def _is_unsafe(text: str) -> bool:
    return not_a_formula(text) != text and not _HARMLESS_ID.fullmatch(text)

"""A pair of texts, and what counts as a text and as a label."""

import datetime
import json
import math
import numbers
import re
import unicodedata
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike, replacing
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs._chats import chat_text, is_chat
from allennlp_dgot.tables import BadRow, Cell
from allennlp_dgot.text import number_readings

MAX_TEXT_CHARACTERS = 20000
SPLITS = ("train", "validation", "test")
SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
"""What file names call each split."""
DOMAIN_LETTERS = {"N": "mrpc", "T": "pit2015", "Q": "qqp", "C": "parade"}
DEFAULT_DOMAIN = "custom"

_LABELS: dict[str, Optional[int]] = {
    **dict.fromkeys(("1", "true", "yes", "t", "y", "paraphrase", "duplicate"), 1),
    **dict.fromkeys(("0", "false", "no", "f", "n", "not paraphrase", "not duplicate"), 0),
    **dict.fromkeys(("-1", "", "none", "null", "nan", "na", "n/a", "#n/a", "-", "?")),
}
_WHOLE_NUMBER = re.compile(r"\+?(-?\d)(?:[.,]0*)?(?:e[-+]?0+)?")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Pair:
    """Two texts. `label` is 1 for a paraphrase, 0 for none, and None where it is not known."""

    id: str
    text1: str
    text2: str
    label: Optional[int]
    domain: str
    line: Optional[int] = None


class DebatablePair(Exception):
    """The annotators of a pair were split, so its publishers give it no label."""


@dataclass(frozen=True)
class Skippable:
    """A row that training passes over and counts. `row` is what prediction gets for it."""

    reason: str
    row: Union[Pair, BadRow]


def write_pairs(path: PathLike, pairs: Iterable[Pair]) -> None:
    """Write pairs as JSON Lines, whole or not at all. The file is ASCII, so every locale reads it.

    Args:
        path: The file.
        pairs: The pairs.

    Examples:
        >>> write_pairs("one.jsonl", [Pair("1", "Hello", "Hi", 1, "chat")])
    """
    with replacing(path) as temporary, open(temporary, "w", encoding="ascii", newline="\n") as file:
        for pair in pairs:
            record = {
                key: getattr(pair, key) for key in ("id", "text1", "text2", "label", "domain")
            }
            file.write(json.dumps(record) + "\n")


def split_named(file_name: str) -> Optional[str]:
    """The split that a file's name speaks of, if it speaks of just one.

    >>> split_named("faq_dev.csv"), split_named("test-00000.parquet"), split_named("contest.csv")
    ('validation', 'test', None)
    """
    found = {SPLIT_WORDS.get(word) for word in re.findall("[a-z]+", file_name.lower())} - {None}
    return found.pop() if len(found) == 1 else None


def abridged(value: object) -> str:
    """A user's value, fit for a message of one line."""
    shown = repr(value[:60] if isinstance(value, str) else value)
    return shown if len(shown) <= 40 else f"{shown[:37]}..."


def as_text(value: Any, column: str) -> str:
    """A cell as a string that every later stage can encode."""
    if isinstance(value, str):
        return value.strip() if value.isascii() else _SURROGATE.sub("\ufffd", value).strip()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (numbers.Number, datetime.date, datetime.time, uuid.UUID)):
        return str(value)
    remedy = "name one of its fields" if isinstance(value, Mapping) else "give one pair a row"
    raise InputError(f"{abridged(column)} holds a {type(value).__name__}, not a text; {remedy}")


def as_number(cell: Any) -> Optional[float]:
    """A finite number, with a decimal point or comma. None for any other cell.

    >>> as_number("1.234"), as_number("1 234,5"), as_number("1,234"), as_number("inf")
    (1.234, 1234.5, None, None)
    """
    text = str(cell).strip()
    try:
        number = float(text)
    except ValueError:
        # 1,234 has two readings, and a reading drops the sign of 5%.
        readings = set() if "%" in text else set(number_readings(text).values())
        number = float(readings.pop()) if len(readings) == 1 else math.nan
    return number if math.isfinite(number) else None


def _is_error(value: Any) -> bool:
    return isinstance(value, Cell) and value.value is None


def as_id(value: Any, column: str) -> str:
    """Empty for a row that states no id."""
    return "" if _is_error(value) else as_text(value, column)


def checked_text(value: Any, name: str, longest: int = MAX_TEXT_CHARACTERS) -> str:
    if _is_error(value) and value.startswith("="):
        raise InputError(f"{name} is a formula without a result; save the file in a spreadsheet")
    if _is_error(value):
        raise InputError(f"{name} is the error {abridged(value)}; mend its formula")
    text = as_text(chat_text(value) if is_chat(value) else value, name)
    if len(text) > longest:
        raise InputError(
            f"{name} has {len(text):,} characters and the limit is {longest:,}; shorten it"
        )
    return text


def is_empty(text: str) -> bool:
    """True if nothing would show: tokenizers drop control and zero-width characters."""
    return all(c.isspace() or unicodedata.category(c) in ("Cc", "Cf") for c in text)


def parse_label(text: str) -> Optional[int]:
    spelling = unicodedata.normalize("NFKC", text).casefold().replace("_", " ")
    if number := _WHOLE_NUMBER.fullmatch(spelling):
        spelling = number.group(1)
    if spelling not in _LABELS:
        raise InputError(
            f"the label {abridged(text)} is not understood; "
            "write 1 or 0, true or false, yes or no, or leave it empty"
        )
    return _LABELS[spelling]

"""The other columns of an index's rows, and filters on them."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Optional

from allennlp_dgot.duplicates.index.store import Row
from allennlp_dgot.errors import InputError

Metadata = Mapping[str, Any]
Where = Optional[Mapping[str, Any]]
"""For each key a value, or a list of values of which one must be the row's."""


def stored_metadata(metadata: Any) -> Optional[str]:
    """As JSON, in which a value of another type, such as a date, is its text."""
    if not isinstance(metadata, Mapping):
        raise InputError('give the metadata of each text as a mapping, such as {"team": "sales"}')
    return (
        json.dumps({str(key): metadata[key] for key in metadata}, default=str) if metadata else None
    )


def read_metadata(stored: Optional[str]) -> dict[str, Any]:
    return json.loads(stored) if stored else {}


def passing(where: Mapping[str, Any]) -> Callable[[Optional[str]], bool]:
    """Whether stored metadata passes a filter. A CSV file has no types, so "5" passes for 5."""
    if not isinstance(where, Mapping):
        raise InputError('give `where` as a mapping, such as {"team": ["sales", "legal"]}')
    allowed = {
        key: set(map(_compared, value if isinstance(value, (list, tuple, set)) else [value]))
        for key, value in where.items()
    }

    def passes(stored: Optional[str]) -> bool:
        metadata = read_metadata(stored)
        return all(_compared(metadata.get(key)) in values for key, values in allowed.items())

    return passes


def _compared(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def current_row(rows: Sequence[Row], where: Where, outdated: Collection[str]) -> Optional[Row]:
    """Of the rows that hold one text, the one whose metadata answers for it.

    Where they disagree, what was added last holds. A row that is outdated answers no more.
    """
    passes = passing(where or {})
    current = [row for row in rows if passes(row.metadata) and row.id not in outdated]
    return next((row for row in current if row.metadata == current[-1].metadata), None)

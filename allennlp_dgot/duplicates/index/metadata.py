"""The other columns of an index's rows, and filters on them."""

import json
from collections.abc import Callable, Mapping
from typing import Any, Optional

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

"""A field inside a row's object or list, named by its path, as in `messages[0].content`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from allennlp_dgot.tables import Row, RowOrBad


class FieldPath(str):
    """The name of a cell that was taken from inside another, and so is no column of the row."""


def with_nested_fields(rows: Iterator[RowOrBad], names: Iterable[str]) -> Iterator[RowOrBad]:
    """Give each row a cell for each of these names that is a path to one of its fields."""
    steps = {FieldPath(name): re.findall(r"[^.\[\]]+", name) for name in names}
    paths = {name: own for name, own in steps.items() if len(own) > 1}

    def extended(row: Row) -> Row:
        found = {
            name: _field(row.cells, own) for name, own in paths.items() if name not in row.cells
        }
        return replace(
            row, cells={**row.cells, **{k: v for k, v in found.items() if v is not None}}
        )

    return (extended(row) if isinstance(row, Row) else row for row in rows) if paths else rows


def _field(value: Any, steps: list[str]) -> Any:
    for step in steps:
        if isinstance(value, Mapping):
            value = value.get(step)
        elif isinstance(value, (list, tuple)) and re.fullmatch(r"-?\d{1,9}", step):
            value = value[int(step)] if -len(value) <= int(step) < len(value) else None
        else:
            return None
    return value

"""The true entities of the rows in an output of `dedupe` or `match`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import BadRows, frame_records, no_such_column
from allennlp_dgot.tables import BadRow, read_table, shown_name

TableLike = Union[PathLike, Iterable[Mapping[str, Any]]]
Record = Mapping[str, Any]

_ENTITY_HEADERS = ("entity", "truth", "cluster", "group", "label")
_PAIR_HEADERS = (("id1", "id2"), ("id", "match_id"))
FIRST, SECOND = 0, 1


def records_of(table: Any) -> list[Record]:
    if isinstance(table, (str, os.PathLike)):
        rows = BadRows(table).noted(read_table(table))
        return [row.cells for row in rows if not isinstance(row, BadRow)]
    return list(frame_records(table) if hasattr(table, "columns") else table)


def cell(row: Record, header: str) -> str:
    """As text, in which a frame's 7.0 is the 7 of a file."""
    value = row.get(header)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


@dataclass(frozen=True)
class Truth:
    entities: dict[tuple[int, str], str]
    """Under each row's table and id. A row that is not here is left out of the figures."""
    has_second_table: bool
    """Whether the rows of the second table are all known, and not only the matched ones."""


def truth_in_column(
    rows: Sequence[Record], header: str, partner: Optional[str], second: Optional[TableLike]
) -> Truth:
    """`partner` is the column with the ids of the second table's rows, if there is one."""
    entities = {(FIRST, cell(row, "id")): cell(row, header) for row in rows}
    if partner:
        theirs = f"{partner.partition('_')[0]}_{header}"
        entities |= {(SECOND, cell(row, partner)): cell(row, theirs) for row in rows}
    if second is not None:
        others = records_of(second)
        if not {"id", header} <= set(others[0]):
            name = shown_name(second) if isinstance(second, (str, os.PathLike)) else None
            lacking = header if "id" in others[0] else "id"
            raise InputError(no_such_column(lacking, list(others[0])), name, 1)
        entities |= {(SECOND, cell(row, "id")): cell(row, header) for row in others}
    return Truth({key: name for key, name in entities.items() if name}, second is not None)


def truth_in_table(table: TableLike, rows: Sequence[Record], partner: Optional[str]) -> Truth:
    """From a table of ids with their entities, or of the pairs of ids that are the same."""
    given = records_of(table)
    headers = {name.strip().casefold(): name for name in given[0]} if given else {}
    for pair in _PAIR_HEADERS:
        if set(pair) <= set(headers):
            yeses = (row for row in given if cell(row, headers.get("label", "")) not in ("0", "no"))
            pairs = [(cell(row, headers[pair[0]]), cell(row, headers[pair[1]])) for row in yeses]
            return _linked([ids for ids in pairs if all(ids)], rows, partner)
    named = [headers[name] for name in _ENTITY_HEADERS if name in headers]
    others = named or [header for name, header in headers.items() if name != "id"]
    if "id" not in headers or not (named or len(others) == 1):
        name = shown_name(table) if isinstance(table, (str, os.PathLike)) else None
        raise InputError("the truth needs the columns id and entity, or id1 and id2", name, 1)
    entities = {cell(row, headers["id"]): cell(row, others[0]) for row in given}
    if partner and len(entities) < len(given):
        raise InputError("both tables have the same ids, so give the true pairs as id1 and id2")
    ours = {cell(row, "id") for row in rows}
    sided = {
        (FIRST if key in ours else SECOND, key): name for key, name in entities.items() if name
    }
    return Truth(sided, True)


def _linked(
    pairs: Sequence[tuple[str, str]], rows: Sequence[Record], partner: Optional[str]
) -> Truth:
    """A chain of true pairs is one entity, and a row in no pair is an entity of its own."""
    side = SECOND if partner else FIRST
    keys = [(FIRST, cell(row, "id")) for row in rows]
    keys += [(SECOND, cell(row, partner)) for row in rows] if partner else []
    members = {key: [key] for key in keys}
    for one, other in pairs:
        ours, theirs = (members.setdefault(key, [key]) for key in ((FIRST, one), (side, other)))
        if ours is not theirs:
            smaller, larger = sorted((ours, theirs), key=len)
            larger += smaller
            members.update(dict.fromkeys(smaller, larger))
    return Truth({key: repr(group[0]) for key, group in members.items()}, True)

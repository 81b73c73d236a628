"""The true entities of the rows in an output of `dedupe` or `match`."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Optional, Union

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import (
    BadRows,
    frame_records,
    no_such_column,
    parse_label,
    respelled,
    simplified,
)
from allennlp_dgot.tables import Header, NoHeaderError, Row, read_table, rereadable, shown_name
from allennlp_dgot.text import plain_form

logger = logging.getLogger(__name__)

TableLike = Union[PathLike, Iterable[Mapping[str, Any]]]
Record = Mapping[str, Any]

_ENTITY_HEADERS = ("entity", "truth", "cluster", "group", "label")
_PAIR_HEADERS = (("id1", "id2"), ("id", "match_id"))
_OUTPUT_HEADERS = ("duplicate_of", "duplicate_text", "index_id", "match_text", "score", "text")
_KNOWN_HEADERS = ("id", "id1", "id2", "match_id", "error", *_ENTITY_HEADERS, *_OUTPUT_HEADERS)
# What pandas, databases and spreadsheets write for a missing value.
_MISSING = {"none", "null", "nan", "n/a", "#n/a", "<na>"}
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0{1,2}")


def name_of(table: TableLike) -> Optional[PathLike]:
    return shown_name(table) if isinstance(table, (str, os.PathLike)) else None


def records_of(table: Any, encoding: Optional[str] = None) -> list[Record]:
    """Under our spelling of the headers that we know."""
    if isinstance(table, (str, os.PathLike)):
        with rereadable(table) as file:
            try:
                rows = list(read_table(file, _header_with_ids, encoding=encoding))
            except NoHeaderError:
                # The caller knows which columns are lacking.
                rows = list(read_table(file, encoding=encoding))
        table = [row.cells for row in BadRows(table).noted(rows) if isinstance(row, Row)]
    records = frame_records(table) if hasattr(table, "columns") else table
    return [respelled(record, _KNOWN_HEADERS) for record in records]


def _header_with_ids(cells: list[str]) -> Optional[Header]:
    return Header(cells) if {"id", "id1"} & set(map(simplified, cells)) else None


def cell(row: Record, header: str) -> str:
    """As text, in which a frame's 7.0 is the 7 of a file."""
    value = row.get(header)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def category(value: Any) -> str:
    """The same for all spellings of the name of an entity or a group. Empty for a missing one.

    >>> [category(value) for value in ("Café  A", "ＣAFÉ a", 7.0, "7", "NaN")]
    ['café a', 'café a', '7', '7', '']
    """
    name = plain_form(str(value)).strip().casefold()
    if whole := _WHOLE_NUMBER.fullmatch(name):
        return whole[1]
    return "" if name in _MISSING else name


@dataclass(frozen=True)
class Truth:
    of_rows: list[str]
    """The entity of each row of the output. One with "" is left out of the figures."""
    of_second: dict[str, str]
    """The entities of the second table's rows, under their ids."""
    has_second_table: bool
    """Whether the rows of the second table are all known, and not only the matched ones."""


def truth_in_column(
    rows: Sequence[Record],
    header: str,
    partner: Optional[str],
    second: Optional[TableLike],
    encoding: Optional[str],
) -> Truth:
    """`partner` is the column with the ids of the second table's rows, if there is one."""
    of_second = {}
    if partner:
        theirs = f"{partner.partition('_')[0]}_{header}"
        own = (respelled(row, [theirs]) for row in rows)
        of_second = {cell(row, partner): category(row.get(theirs)) for row in own}
    if second is not None:
        others = [respelled(row, [header]) for row in records_of(second, encoding)]
        headers = list(others[0]) if others else []
        if not {"id", header} <= set(headers):
            lacking = header if "id" in headers else "id"
            raise InputError(no_such_column(lacking, headers), name_of(second), 1)
        as_in_output = _spelled_as(of_second)
        of_second |= {as_in_output(cell(row, "id")): category(row.get(header)) for row in others}
    of_second = {key: entity for key, entity in of_second.items() if key and entity}
    return Truth([category(row.get(header)) for row in rows], of_second, second is not None)


def truth_in_table(
    table: TableLike, rows: Sequence[Record], partner: Optional[str], encoding: Optional[str]
) -> Truth:
    """From a table of ids with their entities, or of the pairs of ids that are the same."""
    given, name = records_of(table, encoding), name_of(table)
    headers = list(given[0]) if given else []
    ids = [cell(row, "id") for row in rows]
    partners = [cell(row, partner) for row in rows] if partner else []
    if len(set(ids)) < len(ids):
        raise InputError("rows of the output share an id, so give the truth as one of its columns")
    for one, other in _PAIR_HEADERS:
        if one in headers and other in headers:
            first, second = _spelled_as(ids), _spelled_as(partners or ids)
            yeses = (row for row in given if _label(row, name) != 0)
            pairs = [(first(cell(row, one)), second(cell(row, other))) for row in yeses]
            return _linked([both for both in pairs if all(both)], ids, partners)
    named = [header for header in _ENTITY_HEADERS if header in headers]
    others = [
        header for header in headers if header != "id" and any(cell(r, header) for r in given)
    ]
    if "id" not in headers or not (named or len(others) == 1):
        raise InputError("the truth needs the columns id and entity, or id1 and id2", name, 1)
    as_in_output, entities = _spelled_as([*ids, *partners]), dict[str, str]()
    for row in given:
        key, entity = as_in_output(cell(row, "id")), category(row.get((named or others)[0]))
        if key in entities and partner:
            raise InputError("both tables have the same ids, so give the true pairs as id1 and id2")
        if key and entity and entities.setdefault(key, entity) != entity:
            raise InputError(f"the id {key!r} has two entities; keep one of them", name)
    of_rows = [entities.pop(key, "") for key in ids]
    return Truth(of_rows, entities, True)


def _label(row: Record, name: Optional[PathLike]) -> Optional[int]:
    try:
        return parse_label(cell(row, "label"))
    except InputError as error:
        raise InputError(error.cause, name) from None


def _spelled_as(ids: Iterable[str]) -> Callable[[str], str]:
    """A function that gives for an id the one of `ids` that it stands for, or else itself.

    A spreadsheet turns 007 into 7 and pandas 7 into 7.0. That is undone where one id fits.
    """

    def key(name: str) -> str:
        plain = category(name)
        return re.sub(r"^0+(?=\d+$)", "", plain) or name

    alike = defaultdict(set)
    for name in ids:
        alike[key(name)].add(name)

    def spelled(name: str) -> str:
        fitting = alike.get(key(name), ())
        return next(iter(fitting)) if len(fitting) == 1 else name

    return spelled


def _linked(pairs: Sequence[tuple[str, str]], ids: list[str], partners: list[str]) -> Truth:
    """A chain of true pairs is one entity, and a row in no pair is an entity of its own."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    known = set(ids)
    if strangers := [one for one, _ in pairs if one not in known]:
        cause = "%d true pairs name ids that the output lacks, such as %r."
        logger.warning(cause, len(strangers), strangers[0])
    # The two tables of a match may use the same ids, so a node is a table and an id.
    first, second = 0, 1 if partners else 0
    ends = [node for one, other in pairs for node in ((first, one), (second, other))]
    nodes = [*((first, key) for key in ids), *((second, key) for key in partners if key), *ends]
    numbers = {node: number for number, node in enumerate(dict.fromkeys(nodes))}
    edges = np.array([numbers[node] for node in ends], int).reshape(-1, 2)
    graph = coo_array((np.ones(len(edges)), edges.T), shape=(len(numbers), len(numbers)))
    entities = list(map(str, connected_components(graph, directed=False)[1]))
    of_second = {key: entities[n] for (table, key), n in numbers.items() if table != first}
    return Truth([entities[numbers[first, key]] for key in ids], of_second, True)

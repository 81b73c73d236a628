"""From one row of a table to a pair."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Optional, Union

from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs._columns import resolve, simplified
from allennlp_dgot.inputs._layouts import Layout, layout_of
from allennlp_dgot.inputs._pair import (
    DEFAULT_DOMAIN,
    DebatablePair,
    Pair,
    Skippable,
    as_id,
    checked_text,
    is_empty,
    parse_label,
)
from allennlp_dgot.tables import BadRow, Row

Scanned = Union[Pair, BadRow, Skippable]

_USERS_TABLE = Layout(DEFAULT_DOMAIN, (), {})


@dataclass(frozen=True)
class Schema:
    """How to read rows that have one set of columns."""

    layout: Layout
    columns: Mapping[str, str]
    id_columns: Sequence[str]

    @classmethod
    def of(cls, names: Sequence[str], choices: Mapping[str, str]) -> "Schema":
        layout = layout_of(names) or _USERS_TABLE
        published = {key: layout.names[position] for key, position in layout.columns.items()}
        columns = resolve(names, {**published, **choices})
        spelled = {simplified(name): name for name in names}
        parts = [spelled[simplified(layout.names[position])] for position in layout.id_parts]
        id_columns = (
            [columns["id"]] if "id" in columns and ("id" in choices or not parts) else parts
        )
        return cls(layout, columns, id_columns)

    def stated_id(self, cells: Mapping[str, Any]) -> str:
        return "_".join(as_id(cells[column], column) for column in self.id_columns)

    def read(self, row: Row, default_domain: str, identifier: str) -> Scanned:
        """`identifier` is for a row that states none."""
        try:
            identifier = self.stated_id(row.cells) or identifier
            if row.missing:
                self._check_short_row(row)
            texts = [self._text(row, key) for key in ("text1", "text2")]
            domain = self._cell(row, "domain") or default_domain
            for key, text in zip(("text1", "text2"), texts, strict=True):
                if is_empty(text):
                    error = f"{key} is empty; fill it in or remove the row"
                    return Skippable("empty", BadRow(identifier, row.line, error))
            label = self.layout.label(self._cell(row, "label")) if "label" in self.columns else None
            return Pair(identifier, texts[0], texts[1], label, domain, row.line)
        except DebatablePair:
            pair = Pair(identifier, texts[0], texts[1], None, domain, row.line)
            return Skippable("debatable", pair)
        except InputError as error:
            return BadRow(identifier, row.line, error.cause)

    def _cell(self, row: Row, key: str) -> str:
        column = self.columns.get(key)
        # As with an id, an error of a workbook states no label and no domain.
        return "" if column is None else as_id(row.cells[column], column)

    def _text(self, row: Row, key: str) -> str:
        return self.layout.text(checked_text(row.cells[self.columns[key]], key))

    def _check_short_row(self, row: Row) -> None:
        """Editors trim empty cells from a row's end; a cell lost from its middle is an error."""
        names = list(row.cells)
        present, absent = names[: -row.missing], names[-row.missing :]
        label_moved_left = self.columns.get("label") in absent and _is_label(row.cells[present[-1]])
        if label_moved_left or self.columns["text1"] in absent or self.columns["text2"] in absent:
            raise InputError(
                f"the row has {len(present)} of the table's {len(names)} cells; "
                "complete or remove it"
            )


def _is_label(cell: str) -> bool:
    try:
        return parse_label(cell.strip()) is not None
    except InputError:
        return False


def stated_id(record: Any) -> str:
    """The id of a record that cannot be read as a pair, or ""."""
    given = record.get("id") if isinstance(record, Mapping) else None
    return str(given) if isinstance(given, (str, int)) else ""


@lru_cache(maxsize=64)
def _schema_of(keys: tuple[str, ...]) -> Schema:
    """Finding the columns takes longer than reading a record, and most records have the same."""
    return Schema.of(keys, {})


def pair_from_record(record: Mapping[str, Any], line: Optional[int] = None) -> Pair:
    """Read one JSON object by the rules for files, or raise `InputError`.

    Without an id the pair takes `line`, or "" if that is None.

    >>> pair_from_record({"premise": "It rains.", "hypothesis": "Rain falls.", "label": "yes"}, 3)
    Pair(id='3', text1='It rains.', text2='Rain falls.', label=1, domain='custom', line=3)
    """
    if not isinstance(record, Mapping):
        raise InputError('a pair must be an object such as {"text1": ..., "text2": ...}', line=line)
    cells = {str(key): value for key, value in record.items()}
    try:
        schema = _schema_of(tuple(cells))
    except InputError as error:
        raise InputError(error.cause, line=line) from None
    domain = DEFAULT_DOMAIN if schema.layout.common else schema.layout.corpus
    scanned = schema.read(
        Row(line or 0, line or 0, cells), domain, "" if line is None else str(line)
    )
    result = scanned.row if isinstance(scanned, Skippable) else scanned
    if isinstance(result, BadRow):
        raise InputError(result.error, line=line)
    return replace(result, line=line)

"""A user's list, read from a file or from Python, with each distinct text numbered once."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Optional, Union, cast

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._schema import Schema
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import (
    MAX_TEXT_CHARACTERS,
    BadRows,
    Choices,
    Text,
    as_pair,
    frame_texts,
    is_dataset,
    is_unnamed,
    named_paths,
    read_as_one,
    record_texts,
    split_cells,
    with_cells,
)
from allennlp_dgot.tables import BadRow, shown_name
from allennlp_dgot.text import is_placeholder, tidy

logger = logging.getLogger(__name__)

Texts = Union[PathLike, Iterable[Any], Mapping[Any, Any]]
Record = dict[str, Any]


@dataclass(frozen=True)
class ReadRows:
    """Rows that were read back from an output, where joined cells are standardised already."""

    name: PathLike
    rows: list[Union[Text, BadRow]]


class WrittenRow(NamedTuple):
    """A row of a list, a bank or an index, with all that deleting compares."""

    id: str
    text: str
    written: Sequence[str]
    """The cells of `text` as the user wrote them, before any value was standardised."""
    cells: Mapping[str, Any]
    """Its other columns."""
    settled: frozenset[str] = frozenset()
    """The columns of its table that show how to read a cell such as 03/04/2021."""


class TextList:
    """The distinct texts are sorted, so that nothing computed from them knows the rows' order."""

    def __init__(
        self,
        texts: Any,
        columns: Optional[Choices] = None,
        allow_empty: bool = False,
        joined: Sequence[str] = (),
        longest: int = MAX_TEXT_CHARACTERS,
        **how: Any,
    ) -> None:
        """If some columns are `joined`, their cells are a row's text."""
        is_frame = hasattr(texts, "columns") or hasattr(texts, "to_frame") or is_dataset(texts)
        self.frame = texts if is_frame else None
        self.name = shown_name(texts) if isinstance(texts, (str, os.PathLike)) else None
        self.rows: list[Union[Text, BadRow]]
        if paths := named_paths(texts):
            self.rows = read_as_one(paths, columns=columns, joined=joined, longest=longest, **how)
        elif self.frame is not None:
            self.rows = list(
                BadRows("the frame").noted(frame_texts(texts, columns, joined, longest))
            )
        elif isinstance(texts, ReadRows):
            self.name, self.rows = texts.name, texts.rows
        elif not isinstance(texts, Iterable):
            raise InputError("give a file, a list of texts, or a frame")
        else:
            items = list(texts.items() if isinstance(texts, Mapping) else enumerate(texts))
            if joined or (items and isinstance(items[0][1], Mapping)):
                records = record_texts(items, columns, joined, "the list", longest)
                self.rows = list(BadRows("the list").noted(records))
            else:
                self.rows = [
                    Text(str(key), _checked(text, place, longest))
                    for place, (key, text) in enumerate(items, 1)
                ]
        self._as_read, self._joined, self._settled = self.rows, joined, frozenset[str]()
        self._text_choice = (columns or {}).get("text")
        self._number_texts()
        self._is_keyed = self.frame is not None or isinstance(texts, Mapping)
        if not self.texts and not allow_empty:
            raise InputError("give at least one text")
        self.shares_ids = len({row.id for row in self.good}) < len(self.good)
        if self.shares_ids:
            logger.warning("Some texts share an id; --column id= numbers them by line instead.")

    def _number_texts(self) -> None:
        tidied = [_tidied(row.text) if isinstance(row, Text) else "" for row in self.rows]
        self.texts = sorted(sorted(set(tidied) - {""}), key=len)
        self.numbers = {text: number for number, text in enumerate(self.texts)}
        self.of_row = np.array([self.numbers.get(text, -1) for text in tidied], np.int64)
        """The number of each row's text, and -1 for a bad row."""
        self.good = [row for row in self.rows if isinstance(row, Text)]
        self.is_placeholder = np.array([is_placeholder(text) for text in self.texts], bool)
        """For each text, whether it only stands for a missing value."""

    @property
    def has_ids(self) -> bool:
        """False if the ids are only line numbers, or places in a list."""
        return self._is_keyed or any(map(_states_its_id, self.good))

    def written(self, place: int) -> WrittenRow:
        """The row at a place, which must have a text."""
        row, as_read = cast(Text, self.rows[place]), cast(Text, self._as_read[place]).text
        cells = split_cells(as_read, len(self._joined)) if self._joined else [as_read]
        return WrittenRow(row.id, row.text, cells, row.cells, self._settled)

    @cached_property
    def other_columns(self) -> list[str]:
        """All but the id and the text. A first column with no header is an index, and so an id."""
        headers = dict.fromkeys(chain.from_iterable(row.cells for row in self.rows))
        first = next(iter(self.good[0].all_cells), None) if self.good else None
        return [header for header in headers if not (header == first and is_unnamed(header))]

    @property
    def unnamed_columns(self) -> list[str]:
        """Those that count for deleting beside the text: all, unless the user has named some.

        One item of a list, such as a chat's first message, does not speak for the others.
        """
        if not (self._joined or self._text_choice):
            return self.other_columns
        paths = (re.split(r"[.\[]", name)[0] for name in self.compared_columns if "[" in name)
        return [name for name in dict.fromkeys(paths) if name in self.other_columns]

    @property
    def compared_columns(self) -> list[str]:
        """Those that the texts come from. Each file of a folder may have its own."""
        if self._joined or self._text_choice:
            return [*self._joined] or [str(self._text_choice)]
        one_of_each_layout = {tuple(row.all_cells): row for row in self.good}.values()
        headers = (
            header
            for row in one_of_each_layout
            for header, cell in row.all_cells.items()
            if header not in row.cells and (cell == row.text or not _is_id(cell, row))
        )
        return list(dict.fromkeys(headers))

    def standardise(self, schema: Schema) -> None:
        """Write the joined cells of each row as `schema` reads them."""
        standard, self._settled = schema.standardised([row.text for row in self.good], self.name)
        texts = iter(standard)
        self.rows = [
            replace(row, text=next(texts)) if isinstance(row, Text) else row for row in self.rows
        ]
        self._number_texts()

    def warn_of_placeholders(self) -> None:
        repeated = np.flatnonzero(self.is_placeholder & (self.counts > 1))
        if len(repeated):
            examples = ", ".join(repr(self.texts[number]) for number in repeated[:3].tolist())
            logger.warning(
                "%s%d rows hold only a placeholder (%s); they count as duplicates of nothing.",
                f"{self.name}: " if self.name else "",
                self.counts[repeated].sum(),
                examples,
            )

    @cached_property
    def _places(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.of_row, kind="stable")
        return order, np.searchsorted(self.of_row[order], np.arange(len(self.texts) + 1))

    @property
    def by_text(self) -> np.ndarray:
        """The places of the good rows, in the order of their texts."""
        order, starts = self._places
        return order[starts[0] :]

    @property
    def counts(self) -> np.ndarray:
        """How many rows hold each text."""
        return np.diff(self._places[1])

    @property
    def first_places(self) -> np.ndarray:
        """The place of each text's first row."""
        order, starts = self._places
        return order[starts[:-1]]

    @property
    def is_copy(self) -> np.ndarray:
        """For each row, whether an earlier one has the same text."""
        is_copy = self.of_row >= 0
        is_copy[self.first_places] = False
        return is_copy

    def original(self, place: int) -> Record:
        """A row under the user's own headers, and with nothing of ours."""
        row = self.rows[place]
        if isinstance(row, BadRow):
            if not row.own_cells:
                raise InputError(f"the row cannot be copied: {row.error}", self.name, row.line)
            return dict(row.own_cells)
        return dict(row.all_cells) or {"id": row.id, "text": row.text}

    def places(self, number: int) -> list[int]:
        """Where in `rows` a text stands."""
        order, starts = self._places
        return order[starts[number] : starts[number + 1]].tolist()

    def first_place(self, number: int) -> int:
        order, starts = self._places
        return int(order[starts[number]])

    def name_of(self, place: int) -> str:
        """What tells a row from its copies: its id, with #2 and so on if they share that too."""
        row = self.rows[place]
        copies = self.places(self.of_row[place])
        rank = [other for other in copies if self.rows[other].id == row.id].index(place)
        return f"{row.id}#{rank + 1}" if rank else row.id

    def place_of(self, text: str, name: Optional[str]) -> Optional[int]:
        """The row with this text. The name counts only between copies, since lines can shift."""
        copies = self.places(self.numbers[text]) if text in self.numbers else []
        if len(copies) == 1:
            return copies[0]
        likely = (place for place in copies if (name or "").startswith(self.rows[place].id))
        return next((place for place in likely if self.name_of(place) == name), None)

    def copies(self, number: int) -> list[Any]:
        return [self.rows[place] for place in self.places(number)]

    def records(self, answers: Iterable[Record], ours: set[str], own: bool) -> Iterator[Record]:
        """Each row with its answer. `own` keeps the text and the id under their own headers too."""
        ours = ours | {"text", "line", "error"}
        for row, answer in zip(self.rows, answers, strict=True):
            cells = row.own_cells if own else row.cells
            if isinstance(row, BadRow):
                # A bad row's own cells are all that it has.
                cells = {
                    k: v for k, v in cells.items() if k in row.cells or k not in ("id", "text")
                }
                yield with_cells(row.as_record(), cells, ours)
            else:
                start = {"id": row.id, "text": row.text}
                yield start | (with_cells(start | answer, cells, ours) if cells else answer)

    def as_frame(self, records: Sequence[Record], places: Optional[Sequence[int]] = None) -> Any:
        """A frame of the library that the texts came in, else of pandas, with their index."""
        if is_dataset(self.frame):
            names = dict.fromkeys(name for record in records for name in record)
            columns = {name: [record.get(name) for record in records] for name in names}
            return cast(Any, type(self.frame)).from_dict(columns)
        if hasattr(self.frame, "lazy") or hasattr(self.frame, "rechunk"):
            import polars

            return polars.DataFrame(records, infer_schema_length=None, strict=False)
        try:
            import pandas
        except ModuleNotFoundError:
            raise InputError("a frame needs pandas: pip install pandas") from None
        index = None if self.frame is None or places is None else self.frame.index[list(places)]
        return pandas.DataFrame(records, index=index)


def read_lists(
    tables: Sequence[tuple[Union[Texts, ReadRows], Optional[Choices]]],
    schema: Optional[Schema],
    **how: Any,
) -> tuple[list[TextList], Optional[Schema]]:
    """One or two tables, each with its choice of columns, and the schema with every kind known.

    A single column of texts is a plain list, and has no schema.
    """
    lists = []
    for is_second, (table, columns) in enumerate(tables):
        headers = schema.headers(bool(is_second)) if schema else []
        if schema and schema.is_plain:
            headers, columns = [], {**(columns or {}), "text": headers[0]}
        other = named_paths(tables[1 - is_second][0]) if len(tables) == 2 else None
        lists.append(TextList(table, columns, joined=headers, other_table=other or (), **how))
    if schema is None or schema.is_plain:
        return lists, None
    seen = schema.with_kinds([text for each in lists for text in each.texts])
    if seen != schema:
        logger.info("The columns are read as %s.", seen)
    for each, (table, _) in zip(lists, tables, strict=True):
        if not isinstance(table, ReadRows):
            each.standardise(seen)
    return lists, seen


def _states_its_id(row: Text) -> bool:
    return any(_is_id(v, row) for k, v in row.all_cells.items() if k not in row.cells)


def _is_id(cell: Any, row: Text) -> bool:
    stated, own = (each.removesuffix(".0") for each in (str(cell).strip(), row.id))
    # Where files share ids, each has its file's name in front.
    return own == stated or own.endswith(f":{stated}")


def _checked(text: Any, place: int, longest: int) -> str:
    if isinstance(text, str) and MAX_TEXT_CHARACTERS < len(text) <= longest:
        return text
    return as_pair({"text1": text, "text2": text}, place).text1


def _tidied(text: str) -> str:
    """The same object where nothing changes, which saves a copy of the list."""
    return text if (tidied := tidy(text)) == text else tidied

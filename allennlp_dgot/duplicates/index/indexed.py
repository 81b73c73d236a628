"""What `dedupe` returns for a list that it added to an index."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot._files import PathLike, check_writable
from allennlp_dgot.duplicates._list import Record, TextList
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._result import Duplicates, Kept
from allennlp_dgot.duplicates._schema import Schema
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.index.addition import Addition
from allennlp_dgot.duplicates.index.index import Index
from allennlp_dgot.duplicates.index.metadata import read_metadata
from allennlp_dgot.duplicates.index.store import Row, Store, holds_index, locked
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Text

_FIELDS = ("index_id", "duplicate_of", "duplicate_text", "score")


def index_settings(folder: PathLike) -> Optional[dict[str, Any]]:
    """None if the folder holds no index yet."""
    check_writable(folder)
    return Store(Path(folder).resolve()).settings if holds_index(Path(folder)) else None


def schema_for_index(
    settings: dict[str, Any], given: Optional[Schema], folder: PathLike
) -> Optional[Schema]:
    """An index keeps its columns and their kinds. A later file may have other headers for them."""
    stored = Schema.from_stored(settings.get("columns"))
    if given is None or (stored is None and given.is_plain):
        return given or stored
    kinds = [column.kind for column in stored.columns] if stored else []
    pairs = list(zip(given.columns, kinds, strict=False))
    if len(given.columns) != len(kinds) or any(own.kind not in (None, kind) for own, kind in pairs):
        cause = f"the index compares {stored or 'one column of texts'}; use another folder"
        raise InputError(cause, folder)
    return Schema(tuple(replace(own, kind=kind) for own, kind in pairs))


def opened_index(folder: PathLike, scorer: Scorer, options: Options, level: Optional[str]) -> Index:
    """The folder's index, which is made if there is none."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    with locked(Path(folder)):
        if holds_index(Path(folder)):
            index = Index.load(folder, scorer)
        else:
            index = Index._empty(scorer, options)
            index.save(folder)
    for flag, given in {"level": level, "scores": options.scores}.items():
        if given not in (None, stored := index._store.settings[flag]):
            raise InputError(f"the index has --{flag} {stored}; use another folder", folder)
    return index


class IndexedDuplicates(Duplicates):
    """Groups, their sizes and their representatives are those of the index."""

    def __init__(self, texts: TextList, added: Addition, answers: Corrections) -> None:
        super().__init__(texts, added.compared, answers, added.options)
        self._added = added

    def cut(self, *arguments: Any, **options: Any) -> Duplicates:
        raise InputError("an index keeps its groups; give min_score and corrections to dedupe")

    @property
    def capped(self) -> int:
        return 0 if self._graph.size > len(self._list.texts) else self._graph.capped(self.min_score)

    @cached_property
    def summary(self) -> list[Record]:
        rows = super().summary
        return [row | {"group_size": self._added.groups[row["group"]][0]} for row in rows]

    def iter_pairs(self, min_score: Optional[float] = None) -> Iterator[Record]:
        for number in np.flatnonzero(~self._list.is_placeholder).tolist():
            rows = self._holders(number)
            yield from self._pair_records(product(rows[:-1], rows[-1:]))
        for one, other, place in self._ranked(min_score):
            if one < len(self._list.texts):
                ours, theirs = (self._holders(n)[: self.candidates] for n in (one, other))
                yield from self._pair_records(product(ours, theirs), place)

    def _holders(self, number: int) -> list[Text]:
        row = self._added.earlier[number]
        own = self._list.copies(number) if number < len(self._list.texts) else []
        return own + ([Text(row.id, row.text)] if row else [])

    @cached_property
    def _numbers(self) -> list[int]:
        stored = iter(self._added.rows)
        return [next(stored).group if number >= 0 else 0 for number in self._list.of_row]

    @cached_property
    def _row_order(self) -> np.ndarray:
        return np.argsort(-self._list.counts[self._list.of_row], kind="stable")

    def _fields(self) -> set[str]:
        return super()._fields() | {*_FIELDS, *self._returned_columns}

    @cached_property
    def _ages(self) -> dict[int, int]:
        """For each text of the list, the number in the index of its first row."""
        numbers = self._list.of_row[self._list.of_row >= 0].tolist()
        return {
            text: row.number
            for text, row in reversed(list(zip(numbers, self._added.rows, strict=True)))
        }

    def _older(self, text: int, row: Optional[Row]) -> Optional[Row]:
        """When an old file is run again, the index also holds rows that came after it."""
        return row if row and row.number < self._ages.get(text, 0) else None

    @cached_property
    def _best_earlier(self) -> dict[tuple[int, int], tuple[Row, float]]:
        """For a text and a group, the earlier row of that group that is most like the text."""
        earlier = self._added.earlier
        own_rows = ((number, self._older(number, row)) for number, row in enumerate(earlier))
        best = {(number, row.group): (row, 1.0) for number, row in own_rows if row}
        for one, other, place in self._ranked(None):
            for own, row in ((one, earlier[other]), (other, earlier[one])):
                if row and self._older(own, row):
                    best.setdefault((own, row.group), (row, float(self._graph.scores[place])))
        return best

    @cached_property
    def _returned_columns(self) -> dict[str, str]:
        """Under each field of the output, the column of the earlier rows that it holds."""
        stored = (read_metadata(row.metadata) for row, _ in self._best_earlier.values())
        names = dict.fromkeys(name for metadata in stored for name in metadata)
        return {f"duplicate_{'input_' * (name in ('of', 'text'))}{name}": name for name in names}

    def _answers(self) -> Iterator[Record]:
        entries = iter(self._added.rows)
        for number, is_copy in zip(self._list.of_row, self._list.is_copy.tolist(), strict=True):
            if number < 0:
                yield {}
                continue
            entry = next(entries)
            size, oldest = self._added.groups[entry.group]
            row, score = self._best_earlier.get((number, entry.group), (None, None))
            found = entry.id, row and row.id, row and row.text, score
            metadata = read_metadata(row.metadata if row else None)
            yield {
                "group": entry.group,
                "group_size": size,
                "representative": oldest.id,
                "exact_copy": is_copy or bool(self._older(number, self._added.earlier[number])),
                **dict(zip(_FIELDS, found, strict=True)),
                **{field: metadata.get(name) for field, name in self._returned_columns.items()},
            }

    def _links(self) -> np.ndarray:
        return self._added.links

    def _removed_with(self, sure: Optional[float]) -> dict[int, Kept]:
        """A row goes only for an older row of the index, so that a repeated run keeps the same."""
        added, removed = self._added, {}
        places = np.flatnonzero(self._list.of_row >= 0).tolist()
        own_rows = {row.id: good for row, good in zip(added.rows, self._list.good, strict=True)}
        for place, row in zip(places, added.rows, strict=True):
            number = int(self._list.of_row[place])
            keeper, score, _ = added.removals.get(number, (number, 1.0, None))
            kept = added.oldest[keeper]
            if sure is None and kept != added.groups[row.group][1]:
                kept, score = added.groups[row.group][1], None
            if kept != row and kept.group == row.group:
                stored = Text(kept.id, kept.text, cells=read_metadata(kept.metadata))
                in_list = own_rows.get(kept.id, stored)
                removed[place] = Kept(replace(in_list, id=kept.id), score)
        return removed

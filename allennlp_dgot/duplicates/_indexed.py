"""What `dedupe` returns for a list that it added to an index."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot._files import PathLike, check_writable
from allennlp_dgot.duplicates._addition import Addition
from allennlp_dgot.duplicates._corrections import Corrections
from allennlp_dgot.duplicates._index import Index
from allennlp_dgot.duplicates._list import Record, TextList
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._result import Duplicates, Kept, pair_records
from allennlp_dgot.duplicates._store import holds_index, locked
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Text

_FIELDS = ("index_id", "duplicate_of", "duplicate_text", "score")


def existing_index(folder: PathLike, scorer: Optional[Scorer]) -> Optional[Index]:
    check_writable(folder)
    return Index.load(folder, scorer) if holds_index(Path(folder)) else None


def opened_index(folder: PathLike, scorer: Scorer, options: Options, level: Optional[str]) -> Index:
    """The folder's index, which is made if there is none."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    with locked(Path(folder)):
        if (index := existing_index(folder, scorer)) is None:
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
            yield from pair_records(product(rows[:-1], rows[-1:]), 1.0)
        for one, other, score in self._ranked(min_score):
            if one < len(self._list.texts):
                ours, theirs = (self._holders(n)[: self.candidates] for n in (one, other))
                yield from pair_records(product(ours, theirs), score)

    def _holders(self, number: int) -> list[Text]:
        row = self._added.earlier[number]
        own = self._list.copies(number) if number < len(self._list.texts) else []
        return own + ([Text(row.id, row.text)] if row else [])

    @cached_property
    def _numbers(self) -> list[int]:
        stored = iter(self._added.rows)
        return [next(stored).group if number >= 0 else 0 for number in self._list.of_row]

    @cached_property
    def _centrality(self) -> np.ndarray:
        return self._list.counts[self._list.of_row]

    def _fields(self) -> set[str]:
        return super()._fields() | set(_FIELDS)

    def _answers(self) -> Iterator[Record]:
        earlier, entries = self._added.earlier, iter(self._added.rows)
        best = {(n, row.group): (row.id, row.text, 1.0) for n, row in enumerate(earlier) if row}
        for one, other, score in self._ranked(None):
            for own, row in ((one, earlier[other]), (other, earlier[one])):
                if row:
                    best.setdefault((own, row.group), (row.id, row.text, score))
        for number, is_copy in zip(self._list.of_row, self._list.is_copy.tolist(), strict=True):
            if number < 0:
                yield {}
                continue
            entry = next(entries)
            size, oldest = self._added.groups[entry.group]
            found = entry.id, *best.get((number, entry.group), (None, None, None))
            yield {
                "group": entry.group,
                "group_size": size,
                "representative": oldest.id,
                "exact_copy": is_copy or earlier[number] is not None,
                **dict(zip(_FIELDS, found, strict=True)),
            }

    def _links(self) -> np.ndarray:
        return self._added.links

    def _removed_with(self, sure: Optional[float]) -> dict[int, Kept]:
        """A row goes only for an older row of the index, so that a repeated run keeps the same."""
        added, removed = self._added, {}
        places = np.flatnonzero(self._list.of_row >= 0).tolist()
        # A row of the list has its other columns, which the index lacks.
        own_rows = {row.id: good for row, good in zip(added.rows, self._list.good, strict=True)}
        for place, row in zip(places, added.rows, strict=True):
            number = int(self._list.of_row[place])
            keeper, score, _ = added.removals.get(number, (number, 1.0, None))
            kept = added.oldest[keeper]
            if sure is None and kept != added.groups[row.group][1]:
                kept, score = added.groups[row.group][1], None
            if kept != row and kept.group == row.group:
                in_list = own_rows.get(kept.id, Text(kept.id, kept.text))
                removed[place] = Kept(replace(in_list, id=kept.id), score)
        return removed

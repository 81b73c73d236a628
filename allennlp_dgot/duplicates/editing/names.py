"""How a correction names one of several rows that have the same text."""

from collections import Counter
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Optional

from allennlp_dgot.duplicates._list import TextList
from allennlp_dgot.text import tidy

_BY_CELLS = "cells "


class RowNames:
    """A row is named by its id, with #2 and so on if its copies share that too.

    Line numbers shift when rows go, and would then name other rows. So in a table without ids, a
    row that has copies is named by a digest of its cells.
    """

    def __init__(self, rows: TextList) -> None:
        self._rows = rows
        self._places: dict[str, dict[Optional[str], int]] = {}

    @cached_property
    def _has_ids(self) -> bool:
        return self._rows.has_ids

    def name(self, place: int) -> str:
        text = self._rows.texts[self._rows.of_row[place]]
        by_id, by_cells = (name for name, at in self._named(text).items() if at == place)
        has_copies = self._rows.counts[self._rows.of_row[place]] > 1
        return str(by_cells if has_copies and not self._has_ids else by_id)

    def place(self, text: str, name: Optional[str]) -> Optional[int]:
        """None if the row is gone. A text's only row needs no name, and may have changed lines."""
        if text not in self._rows.numbers:
            return None
        if (place := self._named(text).get(name)) is not None:
            return place
        first, *others = self._rows.places(self._rows.numbers[text])
        names_another = name is not None and (self._has_ids or name.startswith(_BY_CELLS))
        return None if others or names_another else first

    def _named(self, text: str) -> dict[Optional[str], int]:
        if text not in self._places:
            named, seen = self._places.setdefault(text, {}), Counter[str]()
            for place in self._rows.places(self._rows.numbers[text]):
                row = self._rows.written(place)
                cells = [*row.written, *(cell for cell in row.cells.values() if cell is not None)]
                digest = sha256(ascii([tidy(str(cell)) for cell in cells]).encode()).hexdigest()
                for name in (row.id, _BY_CELLS + digest[:8]):
                    seen[name] += 1
                    named[name if seen[name] == 1 else f"{name}#{seen[name]}"] = place
        return self._places[text]


@lru_cache(maxsize=1)
def names_of(rows: TextList) -> RowNames:
    """Those of the latest list are kept, since each edit asks for them."""
    return RowNames(rows)

"""The groups by size, a screenful at a time."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Optional

import numpy as np

from allennlp_dgot.duplicates.revising import Outcome
from allennlp_dgot.web._search import Search
from allennlp_dgot.web._source import GroupSource

_GROUPS, _FIRST_ROWS, _MORE_ROWS = 30, 8, 100


class Overview:
    def __init__(self, source: GroupSource) -> None:
        self._source, self._is_shown = source, source.item_texts >= 0

    def groups(
        self,
        heads: np.ndarray,
        outcome: Outcome,
        only_doubtful: bool,
        query: str,
        start: int,
        opened: Sequence[int],
    ) -> dict[str, Any]:
        """Those with an item that `query` finds. One is unfolded well past an item `opened`."""
        sizes, found = np.bincount(heads, self._source.item_sizes, len(heads)), self._found(query)
        doubtful = np.unique(heads[[item for item in outcome.reasons if self._is_shown[item]]])
        chosen = np.unique(heads[found])
        counts = {"all": len(chosen), "doubtful": int(np.isin(chosen, doubtful).sum())}
        chosen = np.intersect1d(chosen, doubtful) if only_doubtful else chosen
        # Between equals the first row decides, which a new representative does not change.
        labels, firsts = np.unique(heads, return_index=True)
        order = np.lexsort((firsts[np.searchsorted(labels, chosen)], -sizes[chosen]))
        groups = []
        for head in chosen[order][start : start + _GROUPS].tolist():
            members = self._members(heads, head, outcome, found)
            places = np.flatnonzero(np.isin(members, opened))
            stop = places.max() + 1 + _MORE_ROWS if len(places) else _FIRST_ROWS
            # A last one takes no more room than "1 more".
            listed = members if len(members) <= stop + 1 else members[:stop]
            groups.append(
                {
                    "key": min(members),
                    "size": int(sizes[head]),
                    "doubtful": sum(item in outcome.reasons for item in members),
                    "rows": [self._row(item, members[0], outcome) for item in listed],
                    "more": len(members) - len(listed),
                }
            )
        return {
            "rows": int(sizes.sum()),
            "shared": int((sizes > 1).sum()),
            "removed": len(outcome.removed),
            "doubtful": len(outcome.reasons),
            "found": int(found.sum()),
            "counts": counts,
            "total": len(chosen),
            "groups": groups,
        }

    def _row(self, item: int, first: int, outcome: Outcome) -> dict[str, Any]:
        """With its score against the `first` item of its group."""
        source, texts = self._source, self._source.item_texts
        row, pair = source.item_rows(item)[0], (int(texts[item]), int(texts[first]))
        score: Optional[float] = 1.0 if pair[0] == pair[1] else source.scores_of([pair])[0]
        kept = outcome.removed.get(item)
        return {
            "item": item,
            "id": row.id,
            "cells": source.cells(pair[0], row),
            "copies": int(source.item_sizes[item]),
            "fixed": source.is_fixed(item),
            "score": None if item == first else score,
            "shares": source.shares_of(pair),
            "goes": kept and f"{kept.ground} #{kept.row.id}",
            "doubt": outcome.reasons.get(item),
        }

    @cached_property
    def _search(self) -> Search:
        return Search(map(self._source.item_rows, range(len(self._is_shown))))

    def _found(self, query: str) -> np.ndarray:
        return self._search.found(query) if query.strip() else self._is_shown

    @staticmethod
    def _members(heads: np.ndarray, head: int, outcome: Outcome, found: np.ndarray) -> list[int]:
        """First the row that stays for the group, then those found, and the doubtful ones."""

        def rank(item: int) -> tuple[bool, bool]:
            return not found[item], item in outcome.removed

        members = np.flatnonzero(heads == head).tolist()
        staying = (
            i for i in (head, *members) if i not in outcome.removed and i not in outcome.reasons
        )
        first = next(staying, head)
        return [first, *sorted((item for item in members if item != first), key=rank)]

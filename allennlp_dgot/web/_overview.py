"""The groups by size, a screenful at a time."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from allennlp_dgot.web._search import Search, folded, shown
from allennlp_dgot.web._source import Source

_GROUPS, _FIRST_MEMBERS, _MORE_MEMBERS = 30, 4, 100


class Overview:
    def __init__(self, source: Source) -> None:
        self._source, self._counts = source, np.array(source.counts)

    def groups(
        self, heads: np.ndarray, query: str, start: int, opened: Sequence[int] = ()
    ) -> dict[str, Any]:
        """Those with a text that `query` finds. A group is unfolded as far as a text `opened`."""
        sizes, found = self._sizes(heads), self._found(query)
        chosen = np.flatnonzero(np.bincount(heads[found], minlength=len(heads)))
        page = chosen[np.argsort(-sizes[chosen], kind="stable")][start : start + _GROUPS]
        groups = []
        for head in page.tolist():
            members = self._members(heads, head, found)
            last = np.flatnonzero(np.isin(members, opened)).max(initial=0)
            listed = self._listed(head, members, query, 0, max(_FIRST_MEMBERS, int(last) + 1))
            groups.append({"head": self.text(head, query), "size": int(sizes[head]), **listed})
        return {
            "texts": int(sizes.sum()),
            "shared": int((sizes > 1).sum()),
            "duplicates": int(sizes.sum() - (sizes > 0).sum()),
            "found": int(found.sum()),
            "total": len(chosen),
            "groups": groups,
        }

    def more_members(self, heads: np.ndarray, head: int, query: str, start: int) -> dict[str, Any]:
        members = self._members(heads, head, self._found(query))
        return self._listed(head, members, query, start, start + _MORE_MEMBERS)

    def text(self, number: int, query: str = "") -> dict[str, Any]:
        """With the id and the other columns of its first row that `query` finds, if any does."""
        source, words = self._source, query.casefold().split()
        rows = source.rows(number)
        row = next((row for row in rows if all(word in folded(row) for word in words)), rows[0])
        cells = {k: shown(v) for k, v in row.cells.items() if k not in source.compared_headers}
        return {
            "number": number,
            "id": row.id,
            "text": source.texts[number],
            "copies": source.counts[number],
            "cells": {k: v for k, v in cells.items() if v not in ("", row.text, row.id)},
            "fixed": source.is_fixed(number),
        }

    def _sizes(self, heads: np.ndarray) -> np.ndarray:
        return np.bincount(heads, self._counts, len(heads))

    @cached_property
    def _search(self) -> Search:
        return Search(map(self._source.rows, range(len(self._counts))))

    def _found(self, query: str) -> np.ndarray:
        return self._search.found(query) if query.strip() else np.ones(len(self._counts), bool)

    @staticmethod
    def _members(heads: np.ndarray, head: int, found: np.ndarray) -> np.ndarray:
        """Without the representative, and those that were found first."""
        members = np.flatnonzero(heads == head)
        members = members[members != head]
        return members[np.argsort(~found[members], kind="stable")]

    def _listed(
        self, head: int, members: np.ndarray, query: str, start: int, stop: int
    ) -> dict[str, Any]:
        if len(members) == stop + 1:
            stop += 1  # A last one takes no more room than "1 more".
        listed = members[start:stop].tolist()
        scores = self._source.scores_of((head, member) for member in listed)
        return {
            "members": [
                self.text(member, query) | {"score": score}
                for member, score in zip(listed, scores, strict=True)
            ],
            "more": max(len(members) - stop, 0),
        }

"""The groups by size, a screenful at a time."""

from typing import Any

import numpy as np

from allennlp_dgot.web._source import Source

_GROUPS, _FIRST_MEMBERS, _MORE_MEMBERS = 30, 4, 100


class Overview:
    def __init__(self, source: Source) -> None:
        self._source, self._counts = source, np.array(source.counts)
        both = zip(source.texts, source.ids, strict=True)
        self._folded = [f"{text} {identifier}".casefold() for text, identifier in both]

    def groups(self, heads: np.ndarray, query: str, start: int) -> dict[str, Any]:
        """Those with a text that has every word of `query`, in itself or in its id."""
        sizes, found = self._sizes(heads), self._found(query)
        chosen = np.unique(heads[found])
        page = chosen[np.argsort(-sizes[chosen], kind="stable")][start : start + _GROUPS]
        return {
            "texts": int(sizes.sum()),
            "shared": int((sizes > 1).sum()),
            "duplicates": int(sizes.sum() - (sizes > 0).sum()),
            "total": len(chosen),
            "groups": [
                {
                    "head": self.text(head),
                    "size": int(sizes[head]),
                    **self._members(heads, head, found, slice(_FIRST_MEMBERS)),
                }
                for head in page.tolist()
            ],
        }

    def more_members(self, heads: np.ndarray, head: int, query: str, start: int) -> dict[str, Any]:
        return self._members(heads, head, self._found(query), slice(start, start + _MORE_MEMBERS))

    def text(self, number: int) -> dict[str, Any]:
        source = self._source
        text, copies = source.texts[number], source.counts[number]
        return {"number": number, "id": source.ids[number], "text": text, "copies": copies}

    def _sizes(self, heads: np.ndarray) -> np.ndarray:
        return np.bincount(heads, self._counts, len(heads))

    def _found(self, query: str) -> np.ndarray:
        numbers: Any = range(len(self._folded))
        for word in set(query.casefold().split()):
            numbers = [number for number in numbers if word in self._folded[number]]
        found = np.full(len(self._folded), not query.strip())
        found[numbers if query.strip() else []] = True
        return found

    def _members(
        self, heads: np.ndarray, head: int, found: np.ndarray, part: slice
    ) -> dict[str, Any]:
        """Without the representative, and those that were found first."""
        members = np.flatnonzero(heads == head)
        members = members[members != head]
        if len(members) == part.stop + 1:
            part = slice(part.start, len(members))  # A last one takes no more room than "1 more".
        shown = members[np.argsort(~found[members], kind="stable")][part].tolist()
        scores = self._source.scores_of((head, member) for member in shown)
        return {
            "members": [self.text(m) | {"score": s} for m, s in zip(shown, scores, strict=True)],
            "more": max(len(members) - part.stop, 0),
        }

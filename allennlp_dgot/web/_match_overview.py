"""The rows of the first table beside their partners, a screenful at a time."""

from collections.abc import Collection
from functools import cached_property
from typing import Any, Literal, NamedTuple, Optional, cast

import numpy as np

from allennlp_dgot.duplicates.revising import SURE, TextList
from allennlp_dgot.inputs import Text
from allennlp_dgot.web._match_source import MatchSource, Partners
from allennlp_dgot.web._search import Search, shown

Filter = Literal["all", "matched", "unmatched", "doubtful", "tied"]

_ROWS, _CANDIDATES = 30, 9


class _Column(NamedTuple):
    """A line of the comparison. None stands for a table that lacks the column."""

    first: Optional[str]
    second: Optional[str]


class MatchOverview:
    def __init__(self, source: MatchSource) -> None:
        self._source, self._tables = source, (source.first, source.second)
        headers = [_other_headers(table) for table in self._tables]
        compared = [_Column(*pair) for pair in source.revision.paired_headers]
        # With several compared columns the text only repeats their cells.
        self._shows_text = not compared or any(
            header not in own
            for pair in compared
            for header, own in zip(pair, headers, strict=True)
        )
        self._columns = _side_by_side(headers[0], headers[1], [] if self._shows_text else compared)

    def matches(
        self, partners: Partners, checked: Collection[int], only: Filter, query: str, start: int
    ) -> dict[str, Any]:
        """The rows that pass the filter, and in which or in whose partner `query` finds a word.

        The user has kept or chosen the partners of the rows `checked`.
        """
        first, rows = self._source.first, list(partners)
        theirs, scores = np.full(len(first.rows), -1), np.full(len(first.rows), np.nan)
        is_tied = np.zeros(len(first.rows), bool)
        theirs[rows] = [partner.place for partner in partners.values()]
        scores[rows] = [partner.score for partner in partners.values()]
        is_tied[rows] = [partner.is_tied for partner in partners.values()]
        found = first.of_row >= 0
        if query.strip():
            in_first, in_second = (search.found(query) for search in self._searches)
            found &= in_first | np.append(in_second, False)[theirs]
        filters = {
            "all": found,
            "matched": found & (theirs >= 0),
            "unmatched": found & (theirs < 0),
            "doubtful": found & (scores < SURE),
            "tied": found & is_tied,
        }
        page = np.flatnonzero(filters[only])[start : start + _ROWS].tolist()
        return {
            "columns": [["text", "text"]] * self._shows_text + [list(c) for c in self._columns],
            "counts": {name: int(passes.sum()) for name, passes in filters.items()},
            "total": int(filters[only].sum()),
            "matches": [self._match(row, partners, row in checked) for row in page],
        }

    def candidates(self, partners: Partners, row: int, query: str, start: int) -> dict[str, Any]:
        """Those that a row was compared with, best first, or all that `query` finds."""
        scores = dict(self._source.revision.candidates(row))
        places = list(scores)
        if query.strip():
            found = self._searches[1].found(query)
            others = (place for place in np.flatnonzero(found).tolist() if place not in scores)
            places = [*(place for place in places if found[place]), *others]
        holders, listed = self._source.holders(partners), []
        for place in places[start : start + _CANDIDATES]:
            holder = holders.get(place, row)
            facts = {
                "score": scores.get(place),
                "is_partner": row in partners and partners[row].place == place,
                "holder": None if holder == row else self._row(0, holder),
            }
            listed.append(self._row(1, place) | facts)
        return {"candidates": listed, "total": len(places)}

    @cached_property
    def _searches(self) -> list[Search]:
        return [
            Search([row] if isinstance(row, Text) else [] for row in table.rows)
            for table in self._tables
        ]

    def _match(self, row: int, partners: Partners, is_checked: bool) -> dict[str, Any]:
        if (partner := partners.get(row)) is None:
            return self._row(0, row) | {"partner": None}
        scores = dict(self._source.revision.candidates(row))
        facts = {
            "score": scores.get(partner.place) if is_checked else partner.score,
            "checked": is_checked,
            "doubtful": partner.score < SURE,
            "tied": partner.is_tied,
            "shares": self._source.shares_of(self._source.pair_of_rows(row, partner.place)),
        }
        return self._row(0, row) | {"partner": self._row(1, partner.place) | facts}

    def _row(self, side: int, place: int) -> dict[str, Any]:
        row = cast(Text, self._tables[side].rows[place])
        headers = (column[side] for column in self._columns)
        cells = [None if header is None else shown(row.cells.get(header)) for header in headers]
        cells = [row.text] * self._shows_text + cells
        return {"row": place, "id": row.id, "text": row.text, "cells": cells}


def _other_headers(table: TextList) -> list[str]:
    """Those of the columns that do more than repeat the text or the id, as a workbook's may."""
    return list(
        dict.fromkeys(
            header
            for row in table.good
            for header, cell in row.cells.items()
            if shown(cell) not in ("", row.text, row.id)
        )
    )


def _side_by_side(
    first: Collection[str], second: Collection[str], compared: list[_Column]
) -> list[_Column]:
    """The compared columns, then the others. Those of one name share a line."""
    taken1, taken2 = ({column[side] for column in compared} for side in (0, 1))
    left = {header.casefold(): header for header in second if header not in taken2}
    others = [_Column(h, left.pop(h.casefold(), None)) for h in first if h not in taken1]
    return [*compared, *others, *(_Column(None, header) for header in left.values())]

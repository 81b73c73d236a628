"""Searching an index. Each text is a job of its own, so no other query changes its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from allennlp_dgot.duplicates._job import Job, Old
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.grouping.ranking import ranked_candidates
from allennlp_dgot.duplicates.index.metadata import Where, passing
from allennlp_dgot.duplicates.index.store import Mirror, Row
from allennlp_dgot.duplicates.scoring.scores import Earlier

# Topics and the weights of columns need a sample of the old texts beside the nearest ones.
_OLD_TEXTS_FOR_TOPICS, _OLD_ROWS_FOR_WEIGHTS = 3000, 300


class Search:
    """Finds the nearest indexed rows, after filtering them by their metadata."""

    def __init__(
        self, work: Work, options: Options, mirror: Mirror, old: Old, where: Where
    ) -> None:
        self._work, self._options, self._mirror, self._old = work, options, mirror, old
        self._passes = cache(passing({} if where is None else where))
        self._is_empty = not mirror.by_id
        if where:
            places = [place for place in range(len(mirror.rows)) if self._rows_at(place)]
            self._old, self._is_empty = replace(old, searched=np.array(places, int)), not places

    def _rows_at(self, place: int) -> list[Row]:
        return [row for row in self._mirror.rows[place] if self._passes(row.metadata)]

    def best(self, text: str, k: int, needs_a_hit: bool) -> list[tuple[Row, float]]:
        """The `k` best rows with their scores. A hit reaches the cut-off, and has been checked."""
        if self._is_empty:
            return []
        job = Job([text], self._old, is_within=False)
        ranked, threshold = ranked_candidates(self._work, self._options, job, k)
        found = (
            (row, score)
            for place, score in ranked[0]
            if not needs_a_hit or score >= np.float32(threshold)
            for row in self._rows_at(place)
        )
        return list(islice(found, k))


def as_old(mirror: Mirror, options: Options, settings: Mapping[str, Any]) -> Old:
    """The index's texts as the old side of a job."""
    size, counts = len(mirror.texts), settings.get("level_counts")
    sample: Sequence[int] = ()
    if options.level == "topic" or options.compares_columns:
        most = _OLD_ROWS_FOR_WEIGHTS if options.compares_columns else _OLD_TEXTS_FOR_TOPICS
        sample = range(0, size, max(1, -(-size // most)))
    return Old(
        texts=mirror.texts,
        numbers=mirror.places,
        vectors=mirror.vectors[:size],
        statistics=mirror.statistics,
        earlier=Earlier(level_counts=counts and np.array(counts)),
        skipped=mirror.emptied,
        wanted=sample,
    )

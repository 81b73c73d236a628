"""A list under review: a plain one, one with groups of the user's, or the output of `dedupe`."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Optional

import numpy as np

from allennlp_dgot.duplicates._dedupe import dedupe_run
from allennlp_dgot.duplicates._list import Record, TextList
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._result import Duplicates
from allennlp_dgot.duplicates._run import Run
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.grouping.regroup import regroup
from allennlp_dgot.duplicates.grouping.within import ListGrouping
from allennlp_dgot.duplicates.revising._outputs import filled
from allennlp_dgot.duplicates.revising._revision import (
    NO_PAIRS,
    Given,
    Revision,
    ScoredPairs,
    Setup,
    weights_of,
)


class EarlierRows(NamedTuple):
    """Those that a group of an index holds beside the file's, shown by one of them."""

    id: str
    text: str
    size: int


class GroupRevision(Revision):
    earlier: Sequence[EarlierRows] = ()
    """These count as further texts, after those of `rows`."""

    @abstractmethod
    def heads(self, cut: Optional[float], given: Given) -> np.ndarray:
        """For each text, the number of the text that represents its group."""


class ListRevision(GroupRevision):
    """`fields` has each row's `group` and `representative`, if the file states groups."""

    def __init__(self, rows: TextList, setup: Setup, fields: Optional[Sequence[Record]]) -> None:
        super().__init__(rows, setup, fields is not None)
        self._stated = _stated_heads(rows, fields)
        self._run: Optional[Run[ListGrouping]] = None

    def _compared(self, work: Work, options: Options) -> tuple[ScoredPairs, bool]:
        run = dedupe_run(work, options, self.rows)
        found = run.result(Corrections())
        self.min_score, self._run = found.compared.threshold, run
        graph, heads = found.compared.graph, found.text_heads()
        is_same = (self._stated[heads] == self._stated) & (heads[self._stated] == heads)
        return ScoredPairs(graph.pairs, graph.scores, weights_of(found.compared)), is_same.all()

    def heads(self, cut: Optional[float], given: Given) -> np.ndarray:
        return self._result(cut, given).text_heads()

    def records(self, cut: Optional[float], given: Given, own_headers: bool) -> Iterable[Record]:
        return Duplicates(self._result(cut, given)).iter_groups(own_headers)

    def _result(self, cut: Optional[float], given: Given) -> ListGrouping:
        corrections = self.corrections(given)
        if self._run is not None and not (cut is None and self.is_stated):
            return self._run.result(corrections, cut)
        groups = regroup(self._stated, self.rows.numbers, corrections)
        is_head = np.bincount(self._stated, minlength=len(self._stated))
        return ListGrouping(self.rows, NO_PAIRS, corrections, Options(), groups, is_head)


def _stated_heads(rows: TextList, fields: Optional[Sequence[Record]]) -> np.ndarray:
    """For each text, the representative that the file gives its first row, or its group's first."""
    heads = np.arange(len(rows.texts))
    if fields is None:
        return heads
    places = np.sort(rows.first_places).tolist()
    groups = {place: filled(fields[place].get("group")) for place in places}
    named = [at for at in places if filled(fields[at].get("representative")) == rows.rows[at].id]
    head_of: dict[Optional[str], int] = {}
    for place in (*named, *places):
        head_of.setdefault(groups[place], rows.of_row[place])
    for place in filter(groups.get, places):
        heads[rows.of_row[place]] = head_of[groups[place]]
    return heads

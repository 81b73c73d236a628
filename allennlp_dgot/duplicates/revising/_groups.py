"""A list under review: a plain one, one with groups of the user's, or the output of `dedupe`."""

from collections.abc import Hashable, Sequence
from typing import Optional

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._dedupe import dedupe_run
from allennlp_dgot.duplicates._list import Record, TextList
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._result import Duplicates
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.deleting.deletion import Deleter
from allennlp_dgot.duplicates.deleting.selection import Outcome
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.editing.edits import Edit, move_of_rows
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
from allennlp_dgot.duplicates.revising._writing import OUTPUTS, SUMMARY, TABLE, write_output


class ListRevision(Revision):
    """`fields` has each row's `group` and `representative`, if the file states groups."""

    def __init__(self, rows: TextList, setup: Setup, fields: Optional[Sequence[Record]]) -> None:
        super().__init__(rows, setup, fields is not None)
        self._deleter = Deleter(setup.options)
        self._stated = _stated_heads(rows, fields) if fields else np.empty(0, np.int64)

    def _compared(self, work: Work, options: Options) -> ScoredPairs:
        self._run = dedupe_run(work, options, self.rows)
        compared = self._run.result(Corrections()).compared
        self.min_score = compared.threshold
        return ScoredPairs(compared.graph.pairs, compared.graph.scores, weights_of(compared))

    def _is_the_files(self, result: ListGrouping) -> bool:
        return result.numbers == result.numbered(self._stated.tolist())

    def applies(self, edit: Edit) -> bool:
        return move_of_rows(edit, self.rows) is not None

    def heads(self, cut: Optional[float], given: Given) -> np.ndarray:
        """For each row, the place of the row that represents its group."""
        grouping = self._result(cut, given)
        return grouping.representatives[grouping.numbers]

    def outcome(self, cut: Optional[float], given: Given) -> Outcome:
        """Which rows a cleaned table would leave out, and why others stay."""
        if not self.has_own_rows:
            return Outcome({}, {})
        return self._deleter.outcome(self._result(cut, given))

    @property
    def outputs(self) -> Sequence[str]:
        return OUTPUTS if self.has_own_rows else (TABLE, SUMMARY)

    def write(self, output: str, path: PathLike, cut: Optional[float], given: Given) -> str:
        return write_output(Duplicates(self._result(cut, given)), output, path)

    def _result(self, cut: Optional[float], given: Given) -> ListGrouping:
        corrections, rows = self.corrections(given), self.rows
        if self._run is not None and self.is_repeatable(cut):
            return self._run.result(corrections, cut)
        corrections.done = self._setup.done
        # Answers regroup texts, each of which is where its first row is.
        of_texts = self._stated[rows.first_places]
        text_of = dict(zip(of_texts.tolist(), range(len(of_texts)), strict=True))
        text_of |= {
            head: rows.of_row[head] for head in text_of if of_texts[rows.of_row[head]] == head
        }
        heads = np.array([text_of[head] for head in of_texts.tolist()])
        groups = regroup(heads, rows.numbers, corrections.pending())
        strays = {
            place: groups[text_of[head]] if head in text_of else len(groups) + head
            for place, head in enumerate(self._stated.tolist())
            if head != of_texts[rows.of_row[place]]
        }
        merit = np.bincount(heads, minlength=len(heads))
        return ListGrouping(rows, NO_PAIRS, corrections, self._setup.options, groups, merit, strays)


def _stated_heads(rows: TextList, fields: Sequence[Record]) -> np.ndarray:
    """For each row, the place of the representative that the file names, or else the first."""
    places = np.flatnonzero(rows.of_row >= 0).tolist()
    groups: dict[int, Hashable] = {at: filled(fields[at].get("group")) or at for at in places}
    named = [at for at in places if filled(fields[at].get("representative")) == rows.rows[at].id]
    head_of: dict[Hashable, int] = {}
    for place in (*named, *places):
        head_of.setdefault(groups[place], place)
    heads = np.arange(len(rows.rows))
    heads[places] = [head_of[groups[place]] for place in places]
    return heads

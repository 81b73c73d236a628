"""A list of texts under review: a plain one, or the output of `dedupe` with its groups."""

from collections.abc import Sequence
from functools import cached_property
from typing import Optional, cast

import numpy as np

from allennlp_dgot.duplicates import Edit
from allennlp_dgot.duplicates.revising import (
    CONFIRM,
    KEEP,
    MOVE,
    MOVE_OUT,
    PART,
    Given,
    IndexRevision,
    ListRevision,
    Outcome,
    first_of_groups,
    names_of,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Text
from allennlp_dgot.web._revised_source import AnyRevision, RevisedSource
from allennlp_dgot.web._source import GroupSource

DISSOLVE = "dissolve"
"""The action that says of a group's doubtful rows that none is a duplicate."""

_OF_AN_INDEX = (
    "These are the groups of an index. Its earlier rows stay where they are, and the cut-off only "
    "steers the queue."
)
_OF_THE_USER = (
    "The column “group” is read as groups of duplicates. If it means something else, move the "
    "cut-off: the texts are then grouped anew. The download keeps the column as “input_group”."
)
_OF_OTHER_SETTINGS = (
    "The file's groups were changed since the run, or made with other settings. They are shown as "
    "the file has them, with your saved corrections on top. Moving the cut-off groups them anew."
)
_WITHOUT_ITS_TABLE = (
    "The table that this file was made from is not known, or one of the two has changed, so no "
    "cleaned table can be made here. For that, open the table itself with dgot review, and name "
    "these corrections with --labels."
)


class _TextsSource(RevisedSource[AnyRevision], GroupSource):
    kind, is_slow = "list", True

    def __init__(self, revision: AnyRevision, earlier: Sequence[tuple[str, str, int]] = ()) -> None:
        """`earlier` are further texts, each with an id and a count of rows."""
        super().__init__(revision)
        table = revision.rows
        shown = self._append_texts(table, np.flatnonzero(~table.is_placeholder))
        for each in earlier:
            self._append(*each)
        # For each number of ours that of the same text in the revision, and the other way round.
        self._theirs = np.append(shown, len(table.texts) + np.arange(len(earlier)))
        self._ours = np.full(len(table.texts) + len(earlier), -1)
        self._ours[self._theirs] = np.arange(len(self._theirs))

    def rows(self, number: int) -> Sequence[Text]:
        table, theirs = self.revision.rows, self._theirs[number]
        return table.copies(theirs) if theirs < len(table.texts) else super().rows(number)

    def notices(self) -> list[str]:
        notices, table = super().notices(), self.revision.rows
        if count := table.counts[table.is_placeholder].sum():
            rows = f"Rows that hold only a placeholder such as N/A ({count:,} here)"
            notices.append(f"{rows} are in no group and not shown, but stay in the download.")
        return notices

    def compare(self, scorer: Scorer, given: Given, is_trusted: bool) -> None:
        scored = self.revision.compare(scorer, given, is_trusted)
        pairs = self._ours[scored.pairs]
        is_shown = (pairs >= 0).all(axis=1)
        weights = {header: own[is_shown] for header, own in scored.weights.items()}
        self._set_scores(pairs[is_shown], scored.scores[is_shown], weights)
        self.min_score = self.revision.min_score


class IndexSource(_TextsSource[IndexRevision]):
    """An index keeps all rows of a text in one group, so the items are texts."""

    def __init__(self, revision: IndexRevision) -> None:
        super().__init__(revision, revision.earlier)

    def is_fixed(self, item: int) -> bool:
        return bool(self._theirs[item] >= len(self.revision.rows.texts))

    def notices(self) -> list[str]:
        return [*super().notices(), _OF_AN_INDEX]

    def heads(self, cut: Optional[float], given: Given) -> np.ndarray:
        groups = self.revision.heads(cut, given)[self._theirs]
        # The page numbers the texts otherwise, so each representative is found again.
        return first_of_groups(groups, np.argsort(groups != self._theirs, kind="stable"))


class ListSource(_TextsSource[ListRevision]):
    """The items are the rows, by their places. `is_output` says that `dedupe` wrote the file."""

    obeys_all_answers = True

    def __init__(self, revision: ListRevision, is_output: bool) -> None:
        super().__init__(revision)
        self._table, self._is_output, self.deletes = revision.rows, is_output, revision.has_own_rows
        others = set(self._table.other_columns) - set(self.compared_headers)
        self.compares_all = others <= set(self._table.unnamed_columns)

    @cached_property
    def item_texts(self) -> np.ndarray:
        return np.append(self._ours, -1)[self._table.of_row]

    @cached_property
    def item_sizes(self) -> np.ndarray:
        return (self.item_texts >= 0).astype(int)

    def item_rows(self, item: int) -> Sequence[Text]:
        return [cast(Text, self._table.rows[item])] if self.item_texts[item] >= 0 else []

    def name(self, number: int) -> str:
        return names_of(self._table).name(self._table.first_place(self._theirs[number]))

    def notices(self) -> list[str]:
        notices = super().notices()
        if self.revision.has_result and not self._is_output:
            notices.append(_OF_THE_USER)
        elif self.revision.is_stated:
            notices.append(_OF_OTHER_SETTINGS)
        return notices if self.deletes else [*notices, _WITHOUT_ITS_TABLE]

    def heads(self, cut: Optional[float], given: Given) -> np.ndarray:
        return self.revision.heads(cut, given)

    def outcome(self, cut: Optional[float], given: Given) -> Outcome:
        return self.revision.outcome(cut, given)

    def command(self, cut: Optional[float]) -> Optional[str]:
        return "dedupe" if self.deletes and self.revision.is_repeatable(cut) else None

    def edits(
        self, action: str, heads: np.ndarray, outcome: Outcome, item: int, other: int
    ) -> list[Edit]:
        """`item` is the row that stays, where the action is about a whole group."""
        if action not in (CONFIRM, KEEP, DISSOLVE):
            return super().edits(action, heads, outcome, item, other)
        others = self._neighbours(heads, item)
        if action == KEEP:
            return [self._edit(KEEP, item, others[0])]
        if action == CONFIRM:
            return [self._edit(CONFIRM, row, item) for row in others]
        if not (doubtful := [row for row in others if row in outcome.reasons]):
            raise InputError("no row of this group is doubtful")
        # A row that would go for a doubtful one goes with it into its new group.
        keepers = {row: outcome.removed[row].place for row in others if row in outcome.removed}
        return [
            *(self._edit(PART, row, item) for row in doubtful),
            *(self._edit(CONFIRM, row, kept) for row, kept in keepers.items() if kept in doubtful),
        ]

    def _edit(self, action: str, item: int, other: int) -> Edit:
        if self.counts[self.item_texts[item]] > 1:
            # The other rows with its text stay where they are.
            action = {MOVE_OUT: PART, MOVE: CONFIRM}.get(action, action)
        text1, text2 = (self._table.texts[self._table.of_row[row]] for row in (item, other))
        names = names_of(self._table)
        return Edit(action, 0, text1, text2, names.name(item), names.name(other))

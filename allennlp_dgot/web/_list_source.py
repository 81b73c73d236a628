"""A list of texts under review: a plain one, or the output of `dedupe` with its groups."""

from collections.abc import Sequence
from pathlib import Path
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates.revising import Given, GroupRevision, IndexRevision, first_of_groups
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Text
from allennlp_dgot.web._revised_source import RevisedSource, without_warnings

_OF_AN_INDEX = (
    "These are the groups of an index. Its earlier rows stay where they are, and the cut-off only "
    "steers the queue."
)
_OF_THE_USER = (
    "The column “group” is read as groups of duplicates. If it means something else, move the "
    "cut-off: the texts are then grouped anew. The download keeps the column as “input_group”."
)
_OF_OTHER_SETTINGS = (
    "The file's groups were made with other settings, or changed since, so their cut-off is not "
    "known. Moving the cut-off groups the texts anew. For the file's own scores, start dgot review "
    "with the flags that made it."
)


class ListSource(RevisedSource[GroupRevision]):
    """`is_output` says that a command of ours wrote the file."""

    kind, is_slow = "list", True

    def __init__(self, revision: GroupRevision, is_output: bool) -> None:
        super().__init__(revision)
        self.has_groups, self._is_output = revision.has_result, is_output
        table = revision.rows
        shown = self._append_texts(table, np.flatnonzero(~table.is_placeholder))
        self._own_texts = len(shown)
        for earlier in revision.earlier:
            self._append(earlier.id, earlier.text, earlier.size)
        # For each number of ours, that of the same text in the revision.
        self._theirs = np.append(shown, len(table.texts) + np.arange(len(revision.earlier)))
        self._is_compared = False

    def is_fixed(self, number: int) -> bool:
        return bool(number >= self._own_texts)

    def rows(self, number: int) -> Sequence[Text]:
        if self.is_fixed(number):
            return super().rows(number)
        return self.revision.rows.copies(self._theirs[number])

    def notices(self) -> list[str]:
        notices, table = super().notices(), self.revision.rows
        if isinstance(self.revision, IndexRevision):
            notices.append(_OF_AN_INDEX)
        elif self.has_groups and not self._is_output:
            notices.append(_OF_THE_USER)
        elif self._is_compared and self.revision.is_stated:
            notices.append(_OF_OTHER_SETTINGS)
        if count := table.counts[table.is_placeholder].sum():
            rows = f"Rows that hold only a placeholder such as N/A ({count:,} here)"
            notices.append(f"{rows} are in no group and not shown, but stay in the download.")
        return notices

    def compare(self, scorer: Scorer, labels: Optional[Path] = None) -> None:
        scored = self.revision.compare(scorer, labels)
        ours = np.full(len(self.revision.rows.texts) + len(self.revision.earlier), -1)
        ours[self._theirs] = np.arange(len(self._theirs))
        pairs = ours[scored.pairs]
        is_shown = (pairs >= 0).all(axis=1)
        weights = {header: own[is_shown] for header, own in scored.weights.items()}
        self._set_scores(pairs[is_shown], scored.scores[is_shown], weights)
        self.min_score, self._is_compared = self.revision.min_score, True

    def heads(self, cut: Optional[float], given: Given) -> np.ndarray:
        with without_warnings():
            groups = self.revision.heads(cut, given)[self._theirs]
        # The page numbers the texts otherwise, so each representative is found again.
        return first_of_groups(groups, np.argsort(groups != self._theirs, kind="stable"))

"""A review in progress: the changes that a user can make."""

import os
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile
from typing import Optional

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates import Answer, Edit
from allennlp_dgot.duplicates.revising import (
    MERGE,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import abridged
from allennlp_dgot.web._labels import Label
from allennlp_dgot.web._match_source import MatchSource
from allennlp_dgot.web._questions import Questions
from allennlp_dgot.web._queue import Queue
from allennlp_dgot.web._results import Results
from allennlp_dgot.web._saved import Change, given_in
from allennlp_dgot.web._source import NumberPair, Source, ordered

_MOST_UNDOS = 200


class Review(Results, Questions):
    """A `cut` of None is the file's own. Every change is in `path` before its method returns."""

    def __init__(self, source: Source, path: PathLike) -> None:
        super().__init__(source, path)
        self._turns = count(1)

    def compare(self, scorer: Scorer) -> None:
        """Until this returns there is no result, and so nothing to show or to change."""
        recorded = self.source.settings.get("corrections")
        goes_on = recorded is not None and os.path.realpath(recorded) == os.path.realpath(self.path)
        self.source.compare(scorer, self._given, goes_on and self.source.is_as_written)
        self.queue = Queue(self.source.scores)

    def answer(
        self, cut: Optional[float], pair: NumberPair, label: Optional[int], take: bool = False
    ) -> list[Edit]:
        """A `label` of None skips the pair. Gives the edits that the answer has replaced.

        One to one, a yes to a partner that another row holds is refused, unless `take` takes it.
        """
        pair = ordered(*pair)
        if self.source.pair_of(*self._texts(pair)) is None:
            raise InputError("an answer is about a row of each table")
        is_drawn = pair == self.question(cut) or self._was_skipped(pair)
        labels = self._with(self.labels, pair, label, is_drawn)
        # A pair whose turn has come is not asked again if it was answered out of turn.
        known = {row.pair: place for place, row in enumerate(labels) if row.label is not None}
        for due in takewhile(known.__contains__, self._upcoming(cut, labels) if is_drawn else ()):
            labels[known[due]] = replace(labels[known[due]], weight=np.nan)
        replaced = [] if label is None else self._in_the_way(cut, labels, pair, label)
        labels = [row for row in labels if row.edit not in replaced]
        source = self.source
        if label and not take and isinstance(source, MatchSource) and source.revision.one_to_one:
            after = source.partners(cut, given_in(labels))
            source.check_others_keep_theirs(self.partners(cut), after, pair)
        self._commit(labels, {1: "yes", 0: "no", None: "skip"}[label], self._texts(pair))
        return replaced

    def _in_the_way(
        self, cut: Optional[float], labels: list[Label], pair: NumberPair, label: int
    ) -> list[Edit]:
        """The edits that must go for a new answer to count. One that cannot count is refused."""
        source, given, edits = self.source, given_in(labels), self.edits
        for chain in source.contradictions(given):
            others = [each for each in chain if labels[each.line].pair != pair]
            if len(others) < len(chain):
                named = " and ".join(
                    f"{abridged(a.text1)} with {abridged(a.text2)}" for a in others[:2]
                )
                raise InputError(f"this contradicts your answers on {named}; change one, or skip")
        # To form the groups again is slow, and only a merge moves rows that it does not name.
        is_named = any(source.number(edit.text1) in pair for edit in edits)
        may_be_merged = not label and any(edit.action == MERGE for edit in edits)
        if source.obeys_all_answers and not is_named and not may_be_merged:
            return []
        answers = [each for each in given if isinstance(each, Answer)]

        def is_overruled(by_the_first: int) -> bool:
            return source.joins(cut, [*answers, *edits[:by_the_first]], [pair]) != [bool(label)]

        replaced = []
        while is_overruled(len(edits)):
            if is_overruled(0):
                raise InputError("the result cannot follow this answer; skip the pair")
            culprit = bisect_left(range(len(edits) + 1), True, key=is_overruled) - 1
            replaced.append(edits.pop(culprit))
        return replaced

    def forget(self, pair: NumberPair) -> None:
        """Remove an answer. A row in which the user has written only loses its label."""
        pair = ordered(*pair)
        self._commit(_without(self.labels, pair), "remove", self._texts(pair))

    def forget_edit(self, step: int) -> None:
        if not (edit := next((edit for edit in self.edits if edit.step == step), None)):
            raise InputError("there is no such edit")
        labels = [row for row in self.labels if row.edit != edit]
        self._commit(labels, "remove", (edit.text1, edit.text2))

    def edit(self, cut: Optional[float], action: str, item: int, other: int) -> None:
        """Change the groups as `GroupSource.edits` has it. No item moves that is not named."""
        texts = self.source.item_texts
        if not all(0 <= each < len(texts) and texts[each] >= 0 for each in (item, other)):
            raise InputError("there is no such row, or it has no text")
        edits = self._grouped.edits(action, *self.groups(cut), item, other)
        names = self._texts((texts[item], texts[other]))
        self._commit(self.labels + self._rows_of(edits), action, names)

    def set_partner(
        self, cut: Optional[float], row: int, partner: Optional[int], take: bool = False
    ) -> None:
        """Give a row of the first table one of the second, or none. Both are named by their places.

        One to one, a partner that another row holds is refused, unless `take` takes it from that.
        To keep the partner that a row has is to answer yes, from which a model can learn.
        """
        source, partners, labels = self.matches, self.partners(cut), self.labels
        edit = source.edit_of_partner(partners, row, partner, take)
        edits = [edit]
        if row in partners:
            pair = source.pair_of_rows(row, partners[row].place)
            has_copies = source.counts[pair[0]] > 1 or source.counts[pair[1]] > 1
            if partner == partners[row].place and edit.text1 != edit.text2:
                answered = self._with(labels, pair, 1, is_drawn=False)
                # Only an edit can overrule other answers, or tell copies apart.
                if not has_copies and not source.contradictions(given_in(answered)):
                    labels, edits = answered, []
            elif self.answers.get(pair) and not has_copies:
                labels = _without(labels, pair)
        self._commit(labels + self._rows_of(edits), edit.action, (edit.text1, edit.text2))

    def _rows_of(self, edits: Sequence[Edit]) -> list[Label]:
        first_step = max((edit.step for edit in self.edits), default=0) + 1
        edits = [replace(edit, step=step) for step, edit in enumerate(edits, first_step)]
        return [Label(edit.cells, None, 0, edit=edit) for edit in edits]

    def _with(
        self, labels: list[Label], pair: NumberPair, label: Optional[int], is_drawn: bool
    ) -> list[Label]:
        """A pair's row keeps its place. A weight of NaN is yet to be worked out."""
        if all(row.pair != pair for row in labels):
            labels = [*labels, Label(self._cells(pair), None, 0, pair)]

        def answered(row: Label) -> Label:
            weight = 0 if label is None else np.nan if is_drawn else row.weight
            return replace(row, label=label, weight=weight, turn=next(self._turns))

        return [answered(row) if row.pair == pair else row for row in labels]

    def _commit(self, labels: list[Label], action: str, texts: tuple[str, str]) -> None:
        change = Change(action, texts, self.labels)
        self._save(self._weighted(labels))
        self.undos = [*self.undos[1 - _MOST_UNDOS :], change]


def _without(labels: Sequence[Label], pair: NumberPair) -> list[Label]:
    return [
        replace(row, label=None) if row.pair == pair else row
        for row in labels
        if row.pair != pair or row.is_annotated
    ]

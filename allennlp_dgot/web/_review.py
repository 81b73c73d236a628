"""A review in progress: the answers and edits so far, and what follows from them."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple, Optional

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot._output_settings import command_line
from allennlp_dgot.duplicates import Answer, Edit
from allennlp_dgot.duplicates.revising import (
    CLEANED,
    MERGE,
    PARTNER,
    REMOVED,
    SUMMARY,
    Given,
    Outcome,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import abridged
from allennlp_dgot.text import tidy
from allennlp_dgot.web._labels import Label, read_labels, write_labels
from allennlp_dgot.web._match_source import MatchSource, Partners
from allennlp_dgot.web._queue import Precision, Queue
from allennlp_dgot.web._source import GroupSource, NumberPair, Source, ordered

_MOST_UNDOS = 200


class Change(NamedTuple):
    """One step of the user's, which can be undone."""

    action: str
    """That of an edit, or yes, no, skip or remove."""
    texts: tuple[str, str]
    labels_before: list[Label]


class Review:
    """A `cut` of None is the file's own. Every change is in `path` before its method returns."""

    def __init__(self, source: Source, path: PathLike) -> None:
        self.source, self.path = source, Path(path)
        self.queue: Optional[Queue] = None
        self.labels: list[Label] = []
        self.undos: list[Change] = []
        self._given: Given = []
        self._stamp: Any = ()
        self._turns = count(1)
        self._results: dict[str, tuple[Any, Any]] = {}
        self.refresh()

    def compare(self, scorer: Scorer) -> None:
        """Until this returns there is no result, and so nothing to show or to change."""
        recorded = self.source.settings.get("corrections")
        goes_on = recorded is not None and os.path.realpath(recorded) == os.path.realpath(self.path)
        self.source.compare(scorer, self._given, goes_on and self.source.is_as_written)
        self.queue = Queue(self.source.scores)

    @property
    def version(self) -> str:
        """It changes with the labels file."""
        return str(self._stamp)

    def refresh(self) -> None:
        """Read the file again if another program has changed it."""
        if (stamp := self._current_stamp()) != self._stamp:
            self._take(list(map(self._placed, read_labels(self.path))), stamp)
            self.undos = []

    def _current_stamp(self) -> Any:
        status = self.path.stat() if self.path.exists() else None
        return status and (status.st_ino, status.st_mtime_ns, status.st_size)

    def _placed(self, row: Label) -> Label:
        if row.edit or row.is_note:
            return row
        return replace(row, pair=self.source.pair_of(row.cells["text1"], row.cells["text2"]))

    def _take(self, labels: list[Label], stamp: Any) -> None:
        self.labels, self._stamp, self._given = labels, stamp, _given(labels)

    @property
    def answers(self) -> dict[NumberPair, int]:
        """1 or 0 for each answered pair of the texts' numbers."""
        return {row.pair: row.label for row in self.labels if row.pair and row.label is not None}

    @property
    def edits(self) -> list[Edit]:
        """In the order in which they are applied."""
        return [each for each in self._given if isinstance(each, Edit)]

    def idle(self) -> int:
        """The number of answers and edits that name a row which is not here."""
        strangers = sum(row.pair is None and row.label is not None for row in self.labels)
        return strangers + sum(not self.source.applies(edit) for edit in self.edits)

    def contradicted(self) -> set[NumberPair]:
        """Each no whose texts a chain of yeses joins, and the yeses of the shortest such chain."""
        chains = self.source.contradictions(self._given)
        pairs = (self.labels[answer.line].pair for chain in chains for answer in chain)
        return set(filter(None, pairs))

    def overruled(self, cut: Optional[float]) -> set[NumberPair]:
        """The answers that the result does not obey, since a later edit says otherwise."""
        answers = self.answers if self.edits else {}
        together = zip(answers, self.source.joins(cut, self._given, list(answers)), strict=True)
        return {pair for pair, joins in together if joins != answers[pair]} - self.contradicted()

    def groups(self, cut: Optional[float]) -> tuple[np.ndarray, Outcome]:
        """For each item the one that represents its group, and which items would go."""
        source = self._grouped
        return self._result(source.heads, cut), self._result(source.outcome, cut)

    def partners(self, cut: Optional[float]) -> Partners:
        """Of two tables: at the place of each row of the first that has a partner, that partner."""
        return self._result(self.matches.partners, cut)

    def checked(self, cut: Optional[float]) -> set[int]:
        """The rows whose partners the user has kept or chosen."""
        source, answers = self.matches, self.answers
        chosen = (edit for edit in self.edits if edit.action == PARTNER)
        named = {source.first.place_of(edit.text1, edit.id1) for edit in chosen}
        return {
            row
            for row, partner in self.partners(cut).items()
            if row in named or answers.get(source.pair_of_rows(row, partner.place))
        }

    @property
    def matches(self) -> MatchSource:
        if not isinstance(self.source, MatchSource):
            raise InputError("only the rows of two tables have partners")
        return self.source

    @property
    def _grouped(self) -> GroupSource:
        if not isinstance(self.source, GroupSource):
            raise InputError("two tables have partners, and no groups")
        return self.source

    def _result(
        self, compute: Callable[[Optional[float], Given], Any], cut: Optional[float]
    ) -> Any:
        key, name = (cut, self._given), compute.__name__
        if name not in self._results or self._results[name][0] != key:
            self._results[name] = key, compute(cut, self._given)
        return self._results[name][1]

    def write(self, output: str, path: Path, cut: Optional[float]) -> str:
        """Write one of the source's outputs. Gives what the user must be told of it."""
        if output not in self.source.outputs:
            raise InputError(f"this file has no output called {abridged(output)}")
        return self.source.write(output, path, cut, self._given)

    def command(self, cut: Optional[float], names: dict[str, str]) -> Optional[str]:
        """What to type in order to write the outputs under these names, if a command can."""
        settings = {**self.source.settings, "corrections": self.path if self._given else None}
        settings |= {} if cut is None else {"min_score": cut}
        if not (command := self.source.command(cut)) or Path("-") in map(Path, settings["files"]):
            return None
        if CLEANED not in names:
            return command_line(command, settings, ["-o", *names.values()])
        # A cut-off of the user's own would delete on the score alone, which the page never does.
        flags = ["--keep", "one"] + ["--proven"] * (settings.get("min_score") is not None)
        flags += ["-o", names[CLEANED], "--removed", names[REMOVED], "--summary", names[SUMMARY]]
        return command_line(command, settings, flags)

    def _drawn(self, labels: Sequence[Label]) -> tuple[list[int], np.ndarray]:
        """The places of the rows that the queue drew, and their pairs' indices."""
        rows = {place: row.pair for place, row in enumerate(labels) if row.pair and row.weight}
        indices = self.source.indices(rows.values())
        return np.array(list(rows), int)[indices >= 0].tolist(), indices[indices >= 0]

    def _is_open(self, labels: Sequence[Label]) -> Callable[[int], bool]:
        """Tells by a pair's index whether the queue has still to draw it."""
        closed = set(self.source.indices(row.pair for row in _closed(labels) if row.pair).tolist())
        return lambda index: index not in closed

    def _upcoming(self, cut: Optional[float], labels: Sequence[Label]) -> Iterator[NumberPair]:
        if self.queue is None:
            return
        cut = self.source.min_score if cut is None else cut
        _, drawn = self._drawn(_closed(labels))
        for index in self.queue.upcoming(cut, drawn, self._is_open(labels)):
            one, other = self.source.pair(index)
            yield int(one), int(other)

    def question(self, cut: Optional[float]) -> Optional[NumberPair]:
        answers = self.answers
        return next((p for p in self._upcoming(cut, self.labels) if p not in answers), None)

    def precisions(self, cuts: Sequence[float]) -> list[Optional[Precision]]:
        assert self.queue
        rows = self._weighted([row for row in self.labels if row.label is not None])
        places, indices = self._drawn(rows)
        labels, weights = (
            np.array([(rows[p].label, rows[p].weight) for p in places]).reshape(-1, 2).T
        )
        return [self.queue.precision(cut, indices, labels, weights) for cut in cuts]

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
            after = source.partners(cut, _given(labels))
            source.check_others_keep_theirs(self.partners(cut), after, pair)
        self._commit(labels, {1: "yes", 0: "no", None: "skip"}[label], self._texts(pair))
        return replaced

    def _in_the_way(
        self, cut: Optional[float], labels: list[Label], pair: NumberPair, label: int
    ) -> list[Edit]:
        """The edits that must go for a new answer to count. One that cannot count is refused."""
        source, given, edits = self.source, _given(labels), self.edits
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

    def _was_skipped(self, pair: NumberPair) -> bool:
        """Whether the queue drew the pair, and got no answer."""
        [index] = self.source.indices([pair])
        if self.queue is None or index < 0 or pair in self.answers:
            return False
        is_open = self._is_open(self.labels)
        return not is_open(index) and self.queue.has_come_up(index, is_open)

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
                if not has_copies and not source.contradictions(_given(answered)):
                    labels, edits = answered, []
            elif self.answers.get(pair) and not has_copies:
                labels = _without(labels, pair)
        self._commit(labels + self._rows_of(edits), edit.action, (edit.text1, edit.text2))

    def _rows_of(self, edits: Sequence[Edit]) -> list[Label]:
        first_step = max((edit.step for edit in self.edits), default=0) + 1
        edits = [replace(edit, step=step) for step, edit in enumerate(edits, first_step)]
        return [Label(edit.cells, None, 0, edit=edit) for edit in edits]

    def undo(self) -> Change:
        """Take back the last step, and say which that was."""
        if not self.undos:
            raise InputError("there is nothing to undo")
        self._save(self.undos[-1].labels_before)
        return self.undos.pop()

    def export(self, path: PathLike, count: int) -> int:
        """Write the next `count` questions above the answers so far. Gives how many there were."""
        answers = self.answers
        upcoming = (pair for pair in self._upcoming(None, self.labels) if pair not in answers)
        asked = dict.fromkeys(islice(upcoming, count))
        if not asked:
            raise InputError("no pair is left to ask about")
        questions = [Label(self._cells(pair), None, np.nan, pair) for pair in asked]
        rows = questions + [row for row in self.labels if row.pair not in asked]
        write_labels(Path(path), self._weighted(rows, as_if_answered=True))
        return len(asked)

    def _texts(self, pair: NumberPair) -> tuple[str, str]:
        return self.source.texts[pair[0]], self.source.texts[pair[1]]

    def _cells(self, pair: NumberPair) -> dict[str, Any]:
        (text1, text2), [score] = self._texts(pair), self.source.scores_of([pair])
        ids = {"id1": self.source.name(pair[0]), "id2": self.source.name(pair[1])}
        return ids | {"text1": text1, "text2": text2, "score": score}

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

    def _weighted(self, labels: list[Label], as_if_answered: bool = False) -> list[Label]:
        if self.queue is None:
            return labels
        labels, (places, indices) = labels.copy(), self._drawn(labels)
        earlier = np.array([labels[place].weight for place in places])
        counted = np.array([as_if_answered or labels[place].label is not None for place in places])
        for place, weight in zip(
            places, self.queue.weights(indices, earlier, counted), strict=True
        ):
            labels[place] = replace(labels[place], weight=float(weight))
        return labels

    def _commit(self, labels: list[Label], action: str, texts: tuple[str, str]) -> None:
        change = Change(action, texts, self.labels)
        self._save(self._weighted(labels))
        self.undos = [*self.undos[1 - _MOST_UNDOS :], change]

    def _save(self, labels: list[Label]) -> None:
        written = write_labels(self.path, labels, self.labels)
        self._take(written, self._current_stamp())


def _closed(labels: Sequence[Label]) -> list[Label]:
    """The rows that were skipped, or drawn and answered."""
    return [row for row in labels if (row.label is None) == (not row.weight)]


def _without(labels: Sequence[Label], pair: NumberPair) -> list[Label]:
    return [
        replace(row, label=None) if row.pair == pair else row
        for row in labels
        if row.pair != pair or row.is_annotated
    ]


def _given(labels: Sequence[Label]) -> Given:
    """The pipeline gets every row, as it does from `--corrections`. A line is a row's place."""
    answers = [_answer(row, place) for place, row in enumerate(labels) if row.label is not None]
    return [*answers, *sorted((row.edit for row in labels if row.edit), key=lambda edit: edit.step)]


def _answer(row: Label, line: int) -> Answer:
    ids = (str(row.cells.get(key) or "") or None for key in ("id1", "id2"))
    return Answer(tidy(row.cells["text1"]), tidy(row.cells["text2"]), row.label or 0, line, *ids)

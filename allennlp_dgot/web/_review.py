"""A review in progress: the answers and edits so far, and what follows from them."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple, Optional

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates import Answer, Edit
from allennlp_dgot.duplicates.revising import MERGE, MOVE, MOVE_OUT, Given
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.text import tidy
from allennlp_dgot.web._labels import Label, read_labels, write_labels
from allennlp_dgot.web._match_source import MatchSource, Partners
from allennlp_dgot.web._queue import Precision, Queue
from allennlp_dgot.web._source import NumberPair, Source, ordered

logger = logging.getLogger(__name__)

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
        if strangers := sum(row.pair is None and row.edit is None for row in self.labels):
            logger.warning("%s: %d rows are about other texts; they are kept.", path, strangers)

    def compare(self, scorer: Scorer) -> None:
        """Until this returns there is no queue and no cut-off, but all else works."""
        self.source.compare(scorer, self.path)
        self.queue = Queue(self.source.scores)

    def refresh(self) -> None:
        """Read the file again if another program has changed it."""
        if (stamp := self._current_stamp()) != self._stamp:
            self._take(list(map(self._placed, read_labels(self.path))), stamp)
            self.undos = []

    def _current_stamp(self) -> Any:
        status = self.path.stat() if self.path.exists() else None
        return status and (status.st_ino, status.st_mtime_ns, status.st_size)

    def _placed(self, row: Label) -> Label:
        texts = row.cells["text1"], row.cells["text2"]
        return row if row.edit else replace(row, pair=self.source.pair_of(*texts))

    def _take(self, labels: list[Label], stamp: Any) -> None:
        """The pipeline gets every row, as it does from `--corrections`. A line is a row's place."""
        self.labels, self._stamp = labels, stamp
        answers = [_answer(row, place) for place, row in enumerate(labels) if row.label is not None]
        self._given = [*answers, *self.edits]

    @property
    def answers(self) -> dict[NumberPair, int]:
        """1 or 0 for each answered pair of the texts' numbers."""
        return {row.pair: row.label for row in self.labels if row.pair and row.label is not None}

    @property
    def edits(self) -> list[Edit]:
        """In the order in which they are applied."""
        return sorted((row.edit for row in self.labels if row.edit), key=lambda edit: edit.step)

    def contradicted(self) -> set[NumberPair]:
        """Each no whose texts a chain of yeses joins, and the yeses of the shortest such chain."""
        chains = self.source.corrections(self._given).contradictions
        pairs = (self.labels[answer.line].pair for chain in chains for answer in chain)
        return set(filter(None, pairs))

    def overruled(self, cut: Optional[float]) -> set[NumberPair]:
        """The answers that the result would obey, but for an edit."""
        if not self.edits:
            return set()
        after = self.heads(cut)
        before = self.source.heads(cut, [each for each in self._given if isinstance(each, Answer)])
        return {
            (one, other)
            for (one, other), label in self.answers.items()
            if (before[one] == before[other]) == label != (after[one] == after[other])
        }

    def heads(self, cut: Optional[float]) -> np.ndarray:
        """For each text, the number of its group's representative."""
        return self._result(self.source.heads, cut)

    def partners(self, cut: Optional[float]) -> Partners:
        """Of two tables: at the place of each row of the first that has a partner, that partner."""
        return self._result(self._matches.partners, cut)

    @property
    def _matches(self) -> MatchSource:
        if not isinstance(self.source, MatchSource):
            raise InputError("only the rows of two tables have partners")
        return self.source

    def _result(
        self, compute: Callable[[Optional[float], Given], Any], cut: Optional[float]
    ) -> Any:
        key, name = (cut, self._given, self.queue), compute.__name__
        if name not in self._results or self._results[name][0] != key:
            self._results[name] = key, compute(cut, self._given)
        return self._results[name][1]

    def table(self, cut: Optional[float], own_headers: bool = True) -> Iterator[dict[str, Any]]:
        """The corrected rows. `own_headers` keeps the text and the id under the user's too."""
        return iter(self.source.table(cut, self._given, own_headers))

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

    def answer(self, cut: Optional[float], pair: NumberPair, label: Optional[int]) -> None:
        """A `label` of None skips the pair."""
        pair = ordered(*pair)
        if self.source.pair_of(*self._texts(pair)) is None:
            raise InputError("an answer is about a row of each table")
        is_drawn = pair == self.question(cut) or self._was_skipped(pair)
        labels = self._with(self.labels, pair, label, is_drawn)
        # A pair whose turn has come is not asked again if it was answered out of turn.
        known = {row.pair: place for place, row in enumerate(labels) if row.label is not None}
        for due in takewhile(known.__contains__, self._upcoming(cut, labels) if is_drawn else ()):
            labels[known[due]] = replace(labels[known[due]], weight=np.nan)
        self._commit(labels, {1: "yes", 0: "no", None: "skip"}[label], self._texts(pair))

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
        labels = [
            replace(row, label=None) if row.pair == pair else row
            for row in self.labels
            if row.pair != pair or row.has_own_cells
        ]
        self._commit(labels, "remove", self._texts(pair))

    def forget_edit(self, step: int) -> None:
        if not (edit := next((edit for edit in self.edits if edit.step == step), None)):
            raise InputError("there is no such edit")
        labels = [row for row in self.labels if row.edit != edit]
        self._commit(labels, "remove", (edit.text1, edit.text2))

    def move_out(self, cut: Optional[float], text: int) -> None:
        """Take a text from its group. No other text moves."""
        self._edit_groups(MOVE_OUT, cut, text, text)

    def move(self, cut: Optional[float], text: int, into: int) -> None:
        """Put a text in the group of another. No other text moves."""
        self._edit_groups(MOVE, cut, text, into)

    def merge(self, cut: Optional[float], text: int, into: int) -> None:
        """Join the groups of two texts. Of two tables, `text` gets the partner of `into`."""
        self._edit_groups(MERGE, cut, text, into)

    def set_partner(
        self, cut: Optional[float], row: int, partner: Optional[int], take: bool = False
    ) -> None:
        """Give a row of the first table one of the second, or none. Both are named by their places.

        One to one, a partner that another row holds is refused, unless `take` takes it from that.
        """
        self._add_edits([self._matches.edit_of_partner(self.partners(cut), row, partner, take)])

    def _edit_groups(self, action: str, cut: Optional[float], text: int, other: int) -> None:
        source, heads = self.source, self.heads(cut)
        if isinstance(source, MatchSource):
            self._add_edits(source.edits_of_groups(action, heads, self.partners(cut), text, other))
        else:
            self._add_edits([source.edit_of_groups(action, heads, text, other)])

    def _add_edits(self, edits: Sequence[Edit]) -> None:
        first_step = max((edit.step for edit in self.edits), default=0) + 1
        edits = [replace(edit, step=step) for step, edit in enumerate(edits, first_step)]
        rows = [Label(edit.cells, None, 0, edit=edit) for edit in edits]
        self._commit(self.labels + rows, edits[0].action, (edits[0].text1, edits[0].text2))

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
        ids = {"id1": self.source.ids[pair[0]], "id2": self.source.ids[pair[1]]}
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


def _answer(row: Label, line: int) -> Answer:
    ids = (str(row.cells.get(key) or "") or None for key in ("id1", "id2"))
    return Answer(tidy(row.cells["text1"]), tidy(row.cells["text2"]), row.label or 0, line, *ids)

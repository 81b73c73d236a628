"""A review in progress: the answers so far, and what follows from them."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.web._labels import Label, read_labels, write_labels
from allennlp_dgot.web._queue import Precision, Queue
from allennlp_dgot.web._source import Answers, Source, answered, components

logger = logging.getLogger(__name__)

_MOST_UNDOS = 200
# A text that leaves a larger group is parted from this many, and from those it was compared with.
_WITNESSES = 10

_Pair = tuple[int, int]


class Review:
    """A `cut` of None is the file's own. Every change is in `path` before its method returns."""

    def __init__(self, source: Source, path: PathLike) -> None:
        self.source, self.path = source, Path(path)
        self.queue: Optional[Queue] = None
        self.labels: list[Label] = []
        self.undos: list[list[Label]] = []
        self._stamp: Any = ()
        self._grouped: Any = None, None
        self.refresh()
        if strangers := sum(row.pair is None for row in self.labels):
            logger.warning("%s: %d rows are about other texts; they are kept.", path, strangers)

    def compare(self, scorer: Scorer) -> None:
        """Until this returns there is no queue and no cut-off, but all else works."""
        self.source.compare(scorer)
        self.queue = Queue(self.source.scores)

    def refresh(self) -> None:
        """Read the file again if another program has changed it."""
        if (stamp := self._current_stamp()) != self._stamp:
            self.labels = list(map(self._placed, read_labels(self.path)))
            self._stamp, self.undos = stamp, []

    def _current_stamp(self) -> Any:
        status = self.path.stat() if self.path.exists() else None
        return status and (status.st_ino, status.st_mtime_ns, status.st_size)

    def _placed(self, row: Label) -> Label:
        one, other = (self.source.number(row.cells[key]) for key in ("text1", "text2"))
        if one is None or other is None:
            return row
        cells = {**row.cells, "text1": self.source.texts[one], "text2": self.source.texts[other]}
        return Label(cells, row.label, row.weight, _ordered(one, other))

    @property
    def answers(self) -> Answers:
        return {row.pair: row.label for row in self.labels if row.pair and row.label is not None}

    def contradicted(self) -> set[_Pair]:
        """Each no whose texts a chain of yeses joins, and the yeses among those texts."""
        answers = self.answers
        classes = components(len(self.source.texts), answered(answers, 1))
        torn = {classes[a] for a, b in answered(answers, 0) if a != b and classes[a] == classes[b]}
        return {(a, b) for a, b in answers if classes[a] == classes[b] and classes[a] in torn}

    def heads(self, cut: Optional[float]) -> np.ndarray:
        key = cut, self.answers, self.queue
        if self._grouped[0] != key:
            self._grouped = key, self.source.heads(cut, key[1])
        return self._grouped[1]

    def table(self, cut: Optional[float]) -> Iterator[dict[str, Any]]:
        return self.source.table(cut, self.answers, self.heads(cut))

    def _drawn(self, labels: Sequence[Label]) -> tuple[list[int], np.ndarray]:
        """The places of the rows that the queue drew, and their pairs' indices."""
        rows = {place: row.pair for place, row in enumerate(labels) if row.pair and row.weight}
        indices = self.source.indices(rows.values())
        return np.array(list(rows), int)[indices >= 0].tolist(), indices[indices >= 0]

    def _upcoming(self, cut: Optional[float], labels: Sequence[Label]) -> Iterator[_Pair]:
        if self.queue is None:
            return
        # Skipped, or drawn and answered.
        done = [row for row in labels if (row.label is None) == (not row.weight)]
        closed = set(self.source.indices(row.pair for row in done if row.pair).tolist())
        cut = self.source.min_score if cut is None else cut
        for index in self.queue.upcoming(cut, self._drawn(done)[1], lambda at: at not in closed):
            one, other = self.source.pair(index)
            yield int(one), int(other)

    def question(self, cut: Optional[float]) -> Optional[_Pair]:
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

    def answer(self, cut: Optional[float], pair: _Pair, label: Optional[int]) -> None:
        """A `label` of None skips the pair."""
        pair = _ordered(*pair)
        is_drawn = pair == self.question(cut)
        labels = self._with(self.labels, {pair: label}, is_drawn)
        # A pair whose turn has come is not asked again if a move or a merge has answered it.
        known = {row.pair: place for place, row in enumerate(labels) if row.label is not None}
        for due in takewhile(known.__contains__, self._upcoming(cut, labels) if is_drawn else ()):
            labels[known[due]] = replace(labels[known[due]], weight=np.nan)
        self._commit(labels)

    def forget(self, pair: _Pair) -> None:
        self._commit([row for row in self.labels if row.pair != _ordered(*pair)])

    def move_out(self, cut: Optional[float], text: int) -> None:
        heads, answers = self.heads(cut), self.answers
        members = sorted(self._members(heads, text), key=lambda member: member != heads[text])
        pairs = [_ordered(text, member) for member in members if member != text]
        if not pairs:
            raise InputError("this text is alone in its group")
        known = enumerate(zip(pairs, self.source.indices(pairs), strict=True))
        parted = [p for place, (p, at) in known if place < _WITNESSES or at >= 0 or p in answers]
        self._commit(self._with(self.labels, dict.fromkeys(parted, 0)))

    def merge(self, cut: Optional[float], text: int, into: int) -> None:
        """One yes between the representatives if that is enough, and else one for every member."""
        heads = self.heads(cut)
        if heads[text] == heads[into]:
            raise InputError("these texts are in one group already")
        head, members = int(heads[into]), self._members(heads, text, into)
        both = {heads[text], head}
        yeses = [p for p in answered(self.answers, 0) if {heads[p[0]], heads[p[1]]} == both]
        yeses.append(_ordered(head, int(heads[text])))
        tried = self.source.heads(cut, answers := {**self.answers, **dict.fromkeys(yeses, 1)})
        self._grouped = (cut, answers, self.queue), tried
        if len(set(tried[members])) > 1:
            yeses += [_ordered(head, member) for member in members if member != head]
        self._commit(self._with(self.labels, dict.fromkeys(yeses, 1)))

    def undo(self) -> None:
        if not self.undos:
            raise InputError("there is nothing to undo")
        self._save(self.undos[-1])
        self.undos.pop()

    def export(self, path: PathLike, count: int) -> int:
        """Write the next `count` questions above the answers so far. Gives how many there were."""
        answers = self.answers
        upcoming = (pair for pair in self._upcoming(None, self.labels) if pair not in answers)
        asked = dict.fromkeys(islice(upcoming, count))
        if not asked:
            raise InputError("no pair is left to ask about")
        questions = [replace(row, weight=np.nan) for row in self._with([], asked)]
        rows = questions + [row for row in self.labels if row.pair not in asked]
        write_labels(Path(path), self._weighted(rows, as_if_answered=True))
        return len(asked)

    @staticmethod
    def _members(heads: np.ndarray, *texts: int) -> list[int]:
        return np.flatnonzero(np.isin(heads, heads[list(texts)])).tolist()

    def _with(
        self, labels: list[Label], given: Mapping[_Pair, Optional[int]], is_drawn: bool = False
    ) -> list[Label]:
        """A pair has one row, with its latest answer. A weight of NaN is yet to be worked out."""
        earlier = {row.pair: row for row in labels if row.pair in given}
        rows, ids, texts = (
            [row for row in labels if row.pair not in given],
            self.source.ids,
            self.source.texts,
        )
        for ((one, other), label), score in zip(
            given.items(), self.source.scores_of(given), strict=True
        ):
            cells = {"id1": ids[one], "id2": ids[other], "text1": texts[one], "text2": texts[other]}
            before = earlier.get((one, other), Label({}, None, 0))
            weight = 0 if label is None else np.nan if is_drawn else before.weight
            rows.append(
                Label({**before.cells, **cells, "score": score}, label, weight, (one, other))
            )
        return rows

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

    def _commit(self, labels: list[Label]) -> None:
        before = self.labels
        self._save(self._weighted(labels))
        self.undos = [*self.undos[1 - _MOST_UNDOS :], before]

    def _save(self, labels: list[Label]) -> None:
        write_labels(self.path, labels)
        self.labels, self._stamp = labels, self._current_stamp()


def _ordered(one: int, other: int) -> _Pair:
    return min(one, other), max(one, other)

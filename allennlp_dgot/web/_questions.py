"""The pairs that a review asks about, and the weights of their answers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.web._labels import Label, write_labels
from allennlp_dgot.web._queue import Precision, Queue
from allennlp_dgot.web._saved import SavedLabels
from allennlp_dgot.web._source import NumberPair


class Questions(SavedLabels):
    """There is no `queue` until the texts have been compared."""

    queue: Optional[Queue] = None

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

    def _was_skipped(self, pair: NumberPair) -> bool:
        """Whether the queue drew the pair, and got no answer."""
        [index] = self.source.indices([pair])
        if self.queue is None or index < 0 or pair in self.answers:
            return False
        is_open = self._is_open(self.labels)
        return not is_open(index) and self.queue.has_come_up(index, is_open)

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

    def _texts(self, pair: NumberPair) -> tuple[str, str]:
        return self.source.texts[pair[0]], self.source.texts[pair[1]]

    def _cells(self, pair: NumberPair) -> dict[str, Any]:
        (text1, text2), [score] = self._texts(pair), self.source.scores_of([pair])
        ids = {"id1": self.source.name(pair[0]), "id2": self.source.name(pair[1])}
        return ids | {"text1": text1, "text2": text2, "score": score}


def _closed(labels: Sequence[Label]) -> list[Label]:
    """The rows that were skipped, or drawn and answered."""
    return [row for row in labels if (row.label is None) == (not row.weight)]

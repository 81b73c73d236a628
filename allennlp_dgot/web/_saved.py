"""The answers and edits of a review, kept in step with their file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates import Answer, Edit
from allennlp_dgot.duplicates.revising import (
    Given,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.text import tidy
from allennlp_dgot.web._labels import Label, read_labels, write_labels
from allennlp_dgot.web._source import NumberPair, Source


class Change(NamedTuple):
    """One step of the user's, which can be undone."""

    action: str
    """That of an edit, or yes, no, skip or remove."""
    texts: tuple[str, str]
    labels_before: list[Label]


class SavedLabels:
    """The rows of the labels file at `path`, and the steps that led to them."""

    def __init__(self, source: Source, path: PathLike) -> None:
        self.source, self.path = source, Path(path)
        self.labels: list[Label] = []
        self.undos: list[Change] = []
        self._given: Given = []
        self._stamp: Any = ()
        self.refresh()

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
        self.labels, self._stamp, self._given = labels, stamp, given_in(labels)

    @property
    def answers(self) -> dict[NumberPair, int]:
        """1 or 0 for each answered pair of the texts' numbers."""
        return {row.pair: row.label for row in self.labels if row.pair and row.label is not None}

    @property
    def edits(self) -> list[Edit]:
        """In the order in which they are applied."""
        return [each for each in self._given if isinstance(each, Edit)]

    def undo(self) -> Change:
        """Take back the last step, and say which that was."""
        if not self.undos:
            raise InputError("there is nothing to undo")
        self._save(self.undos[-1].labels_before)
        return self.undos.pop()

    def _save(self, labels: list[Label]) -> None:
        written = write_labels(self.path, labels, self.labels)
        self._take(written, self._current_stamp())


def given_in(labels: Sequence[Label]) -> Given:
    """The pipeline gets every row, as it does from `--corrections`. A line is a row's place."""
    answers = [_answer(row, place) for place, row in enumerate(labels) if row.label is not None]
    return [*answers, *sorted((row.edit for row in labels if row.edit), key=lambda edit: edit.step)]


def _answer(row: Label, line: int) -> Answer:
    ids = (str(row.cells.get(key) or "") or None for key in ("id1", "id2"))
    return Answer(tidy(row.cells["text1"]), tidy(row.cells["text2"]), row.label or 0, line, *ids)

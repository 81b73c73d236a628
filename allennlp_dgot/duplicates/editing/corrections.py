"""A person's answers about pairs, how they change a result, and the edits that come with them."""

import logging
import os
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import product
from operator import attrgetter
from typing import Any, Optional, Union

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates.editing.edits import (
    EDIT_COLUMNS,
    KEEP,
    MERGE,
    MOVE,
    MOVE_OUT,
    Edit,
    ids_of,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import Pair, as_pair, frame_records, respelled, scan_with_cells
from allennlp_dgot.tables import BadRow, shown_name, spellings
from allennlp_dgot.text import tidy

logger = logging.getLogger(__name__)

CorrectionsLike = Union[PathLike, Iterable[Union[Mapping[str, Any], "Answer", Edit]], None]


_MOST_NAMED = 10


@dataclass(frozen=True)
class Answer:
    text1: str
    text2: str
    label: int
    line: int
    id1: Optional[str] = None
    id2: Optional[str] = None

    def __str__(self) -> str:
        first, second = (t if len(t) <= 40 else f"{t[:39]}…" for t in (self.text1, self.text2))
        return f"line {self.line} ({first!r} {'=' if self.label else '≠'} {second!r})"


class Corrections:
    """`answers` can all be obeyed. Each list of `contradictions` cannot, and is set aside.

    `lists` hold the texts that the corrections are about.
    """

    def __init__(self, given: CorrectionsLike = None, *lists: Container[str]) -> None:
        self.name = shown_name(given) if isinstance(given, (str, os.PathLike)) else "corrections"
        read = [_as_listed(each, lists) for each in _read(given)]
        self.answers = [each for each in read if isinstance(each, Answer)]
        self.edits = sorted(
            (each for each in read if isinstance(each, Edit)), key=attrgetter("step")
        )
        self.done: Container[str] = ()
        """The `digests` of those that a saved result already shows."""
        self.contradictions: list[list[Answer]] = []
        self.set_aside(_contradictions(self.answers), "these answers contradict each other")

    def set_aside(self, contradictions: list[list[Answer]], cause: str) -> None:
        for answers in contradictions:
            listed = ", ".join(map(str, answers))
            logger.warning("%s: %s, and are not used: %s", self.name, cause, listed)
        self.contradictions += contradictions
        unused = {answer for answers in contradictions for answer in answers}
        self.answers = [answer for answer in self.answers if answer not in unused]
        self._classes = _classes(self.answers)

    def without_edits(self) -> "Corrections":
        answered = copy(self)
        answered.edits = []
        return answered

    @property
    def _in_order(self) -> list[Union[Answer, Edit]]:
        return [*self.answers, *self.edits]

    @property
    def digests(self) -> list[str]:
        return [_digest(each) for each in self._in_order]

    def pending(self) -> "Corrections":
        """Without those that are `done`, since to apply one again could move other rows."""
        if not self.done:
            return self
        answers = (answer for answer in self.answers if _digest(answer) not in self.done)
        edits = (e for e in self.edits if e.action == KEEP or _digest(e) not in self.done)
        return Corrections([*answers, *edits])

    def warn_of_unused_edits(self, is_used: Callable[[Edit], bool]) -> None:
        if steps := [str(edit.step) for edit in self.edits if not is_used(edit)]:
            cause = "%s: %d edits name a row that is not here, or suit another command (step %s)."
            logger.warning(cause, self.name, len(steps), ", ".join(steps[:_MOST_NAMED]))

    def warn_of_absent_texts(self, *lists: Container[str]) -> None:
        lines = [
            str(answer.line)
            for answer in self.answers
            if not all(any(text in each for each in lists) for text in (answer.text1, answer.text2))
        ]
        if lines:
            cause = "%s: %d answers name a text that is not here (line %s)."
            logger.warning(cause, self.name, len(lines), ", ".join(lines[:_MOST_NAMED]))

    def confirmed(
        self, size: int, numbers: Mapping[str, int], old: Optional[np.ndarray] = None
    ) -> np.ndarray:
        """For each of `size` texts, one text of those that yeses or an `old` group join it to."""
        old = np.zeros(size, np.int64) if old is None else old
        _, first, inverse = np.unique(old, return_index=True, return_inverse=True)
        start = np.where(old > 0, first[inverse], np.arange(size))
        for same in self._members(numbers).values():
            fixed = [number for number in same if old[number]]
            start[[number for number in same if not old[number]]] = start[min(fixed or same)]
        return start

    def parted(self, numbers: Mapping[str, int]) -> np.ndarray:
        """Pairs of texts, by their numbers, whose groups the noes keep apart."""
        members, apart = self._members(numbers), []
        for one, other in self._refused_classes():
            if members[one] and members[other]:
                apart.append((members[one][0], members[other][0]))
        return np.array(apart, np.int64).reshape(-1, 2)

    @property
    def yeses(self) -> list[Union[Answer, Edit]]:
        """To put a row with another is to say yes to those two, until one of them moves on."""
        moved: set[Union[str, tuple[str, Optional[str]]]] = set()
        found = []
        for each in reversed(self._in_order):
            is_yes = each.label if isinstance(each, Answer) else len(each.needed_texts) == 2
            rows = (each.text1, each.id1), (each.text2, each.id2)
            if is_yes and moved.isdisjoint((each.text1, each.text2, *rows)):
                found.append(each)
            if isinstance(each, Edit) and each.action not in (MERGE, KEEP):
                moved.add(each.text1 if each.action in (MOVE, MOVE_OUT) else rows[0])
        return found[::-1]

    def warn_of_disobeyed(self, groups: Mapping[str, int]) -> None:
        for answer in self.answers:
            one, other = groups.get(answer.text1), groups.get(answer.text2)
            if None not in (one, other) and (one == other) != answer.label:
                logger.warning("%s: %s is not used; an index keeps its groups", self.name, answer)

    def between(
        self, ours: Mapping[str, int], theirs: Mapping[str, int]
    ) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
        """The pairs of numbers, one of each list, that the answers join and that they part."""
        first, second = self._members(ours), self._members(theirs)
        noes, yeses = set[tuple[int, int]](), set[tuple[int, int]]()
        for answer in self.answers:
            heads = self._classes[answer.text1], self._classes[answer.text2]
            for one, other in (heads, heads[::-1]):
                (yeses if answer.label else noes).update(product(first[one], second[other]))
        return yeses - noes, noes

    def _members(self, numbers: Mapping[str, int]) -> dict[str, list[int]]:
        """For each class of texts that yeses join, the numbers of those that a list has."""
        members = defaultdict(list)
        for text in sorted(self._classes.keys() & numbers.keys()):
            members[self._classes[text]].append(numbers[text])
        return members

    def _refused_classes(self) -> list[tuple[str, str]]:
        pairs = ((self._classes[each.text1], self._classes[each.text2]) for each in self.answers)
        return [(one, other) for one, other in pairs if one != other]


def _digest(each: Union[Answer, Edit]) -> str:
    said = each.label if isinstance(each, Answer) else (each.action, each.step, each.id1, each.id2)
    return sha256(ascii((each.text1, each.text2, said)).encode()).hexdigest()[:8]


def _read(given: Any) -> Iterator[Union[Answer, Edit]]:
    if not isinstance(given, (str, os.PathLike)):
        yield from _of_records(given)
        return
    name, is_empty = shown_name(given), True
    for pair, cells in correction_rows(given):
        if isinstance(pair, BadRow):
            if not lacks_a_text(pair):
                raise InputError(pair.error, name, pair.line)
            logger.warning("%s", InputError(pair.error, name, pair.line))
        elif found := _of_row(pair, cells, name, pair.line or 0):
            is_empty = False
            yield found
    if is_empty:
        logger.warning("%s has no answers; write 1 or 0 under label.", name)


def lacks_a_text(row: BadRow) -> bool:
    """Such a row, as a total or a remark under the table, holds no answer that could be lost."""
    return " is empty; " in row.error


def correction_rows(path: PathLike) -> Iterator[Any]:
    """Each row with its cells. There may be none, as where `--pairs` found no duplicates."""
    try:
        yield from scan_with_cells(path, None, None)
    except InputError as error:
        if "has no rows" not in error.cause:
            raise


def _of_records(given: Any) -> Iterator[Union[Answer, Edit]]:
    if not (given is None or isinstance(given, Iterable)):
        raise InputError("give corrections as a file, or as records of text1, text2 and label")
    records: Iterable[Any] = frame_records(given) if hasattr(given, "columns") else given or ()
    for place, record in enumerate(records, 1):
        if isinstance(record, (Answer, Edit)):
            yield record
            continue
        pair, cells = as_pair(record, place), record if isinstance(record, Mapping) else {}
        if found := _of_row(pair, cells, None, pair.line or place):
            yield found


def _of_row(
    pair: Pair, cells: Mapping[str, Any], name: Optional[PathLike], line: int
) -> Union[Answer, Edit, None]:
    cells = respelled(cells, ("id1", "id2", *EDIT_COLUMNS))
    try:
        edit = Edit.of_row(pair, cells)
    except InputError as error:
        raise InputError(error.cause, name, line) from None
    if pair.label is None:
        return edit
    return Answer(tidy(pair.text1), tidy(pair.text2), pair.label, line, *ids_of(cells))


def _as_listed(given: Union[Answer, Edit], lists: Sequence[Container[str]]) -> Union[Answer, Edit]:
    """With or without the apostrophe that CSV puts before a formula, as the lists have them."""

    def listed(text: str) -> str:
        known = (one for one in map(tidy, spellings(text)) if any(one in each for each in lists))
        return next(known, text)

    written = given.text1, given.text2
    first, second = map(listed, written)
    return given if (first, second) == written else replace(given, text1=first, text2=second)


def _yeses(answers: list[Answer]) -> dict[str, list[tuple[str, Answer]]]:
    links = defaultdict(list)
    for answer in answers:
        if answer.label:
            links[answer.text1].append((answer.text2, answer))
            links[answer.text2].append((answer.text1, answer))
    return links


def _paths(start: str, links: Mapping[str, list[tuple[str, Answer]]]) -> dict[str, Any]:
    """The texts that yeses lead to, each with the step before it on a shortest way."""
    reached: dict[str, Any] = {start: None}
    waiting = deque([start])
    while waiting:
        for other, answer in links.get(text := waiting.popleft(), ()):
            if other not in reached:
                reached[other] = text, answer
                waiting.append(other)
    return reached


def _classes(answers: list[Answer]) -> dict[str, str]:
    """For each text of an answer, one text that stands for all that yeses join it to."""
    links, classes = _yeses(answers), dict[str, str]()
    for text in sorted({text for answer in answers for text in (answer.text1, answer.text2)}):
        if text not in classes:
            classes |= dict.fromkeys(_paths(text, links), text)
    return classes


def _contradictions(answers: list[Answer]) -> list[list[Answer]]:
    """Each no whose texts a chain of yeses joins, with the shortest such chain."""
    links, classes, found = _yeses(answers), _classes(answers), []
    for no in answers:
        if no.label or classes[no.text1] != classes[no.text2]:
            continue
        if no.text1 == no.text2:
            # Copies can be told apart only by their ids.
            rows = {no.id1, no.id2}
            chain = [yes for _, yes in links.get(no.text1, ()) if {yes.id1, yes.id2} == rows]
            if not chain and len(rows - {None}) == 2:
                continue
        else:
            chain, text, steps = [], no.text2, _paths(no.text1, links)
            while steps[text]:
                before = steps[text][0]
                chain += [yes for other, yes in links[text] if other == before]
                text = before
        found.append(sorted({no, *chain}, key=lambda answer: answer.line))
    return found

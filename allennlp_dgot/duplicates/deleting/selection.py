"""Going through the rows of each group, and asking the rule of each whether a kept row will do."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from itertools import count
from typing import Optional

from allennlp_dgot.duplicates._list import WrittenRow
from allennlp_dgot.duplicates.deleting.cells import Cell
from allennlp_dgot.duplicates.deleting.judges import Judge
from allennlp_dgot.duplicates.deleting.rule import NOT_SURE, obstacle
from allennlp_dgot.duplicates.grouping.grouping import GroupedRow, Kept

# If a few kept rows that hold all of a row's cells will not do for it, more will not either.
_MOST_TRIED = 5
_CONFIRMED, _ADDS_NOTHING, _REWORDS = "confirmed as", "adds nothing to", "only rewords"

Scores = Mapping[int, Mapping[int, float]]
"""For the number of a text, its score with each other text."""


@dataclass(frozen=True, eq=False)
class Member:
    """A row of a group, with its compared cells."""

    of: GroupedRow
    cells: list[Cell]
    confirmed: Optional[Hashable] = None
    """Equal for rows that the user's yeses join."""

    @property
    def row(self) -> WrittenRow:
        return self.of.row


@dataclass
class Outcome:
    """Both are keyed by the places of the list's rows."""

    removed: dict[int, Kept]
    reasons: dict[int, str]
    """Why a row stays though it has a likely duplicate."""


class _KeptRows:
    """The rows of one group that stay, looked up by their cells, since a group may be large."""

    def __init__(self, scores: Scores, lowest: float, members: Sequence[Member] = ()) -> None:
        self._scores, self._lowest, self._numbers = scores, lowest, count()
        self._members: dict[int, Member] = {}
        self._with_cell: dict[tuple[int, Hashable], set[int]] = defaultdict(set)
        self._with_text: dict[int, set[int]] = defaultdict(set)
        self._confirmed: dict[Hashable, Member] = {}
        for member in members:
            self.add(member)

    def add(self, member: Member) -> None:
        self._members[number := next(self._numbers)] = member
        for column, cell in enumerate(member.cells):
            self._with_cell[column, cell.key].add(number)
        if member.of.surely_stays:
            self._with_text[member.of.text].add(number)
        self._confirmed.setdefault(member.confirmed, member)

    def said_to_be(self, member: Member) -> Optional[Member]:
        return None if member.confirmed is None else self._confirmed.get(member.confirmed)

    def candidates(self, member: Member) -> Iterator[Member]:
        """Those that hold all its cells, and then those with a high score and all but its prose."""
        filled = [(column, cell) for column, cell in enumerate(member.cells) if not cell.is_empty]
        yield from self._in_all([self._with_cell[column, cell.key] for column, cell in filled])
        fixed = [self._with_cell[column, cell.key] for column, cell in filled if not cell.is_prose]
        for text, score in self._scores.get(member.of.text, {}).items():
            if score >= self._lowest:
                yield from self._in_all([self._with_text[text], *fixed])

    def nearest(self, member: Member) -> Optional[Member]:
        """The one to explain the row's stay by: with its text, its best score, or the first."""
        texts = (member.of.text, *self._scores.get(member.of.text, ()))
        numbers = next(filter(None, map(self._with_text.get, texts)), self._members)
        return next((self._members[number] for number in numbers), None)

    def _in_all(self, sets: list[set[int]]) -> Iterator[Member]:
        shared = set.intersection(*sorted(sets, key=len)) if sets else set()
        return map(self._members.__getitem__, nsmallest(_MOST_TRIED, shared))


class Selection:
    """`scores` has each text's best partner first. The judge is asked from the score `lowest`."""

    def __init__(self, scores: Scores, lowest: float, judge: Judge) -> None:
        self._scores, self._lowest, self._judge = scores, lowest, judge
        self._known: dict[Hashable, Outcome] = {}

    def within(self, groups: Sequence[list[Member]]) -> Outcome:
        """A row may go for an earlier one of its group that stays.

        The user's choice comes first, and then the fullest rows. A group that is as it was at the
        last call is not gone through again.
        """

        def of_group(members: list[Member]) -> Outcome:
            outcome, kept = Outcome({}, {}), _KeptRows(self._scores, self._lowest)
            for member in sorted(members, key=_precedence):
                if not self._goes(member, kept, outcome, lambda _: True):
                    kept.add(member)
            return outcome

        by_key = {tuple(map(_identity, members)): members for members in groups}
        new = [key for key in by_key if key not in self._known]
        outcomes = self._judge.settled(of_group, [by_key[key] for key in new])
        self._known |= dict(zip(new, outcomes, strict=True))
        self._known = {key: self._known[key] for key in by_key}
        return _joined(list(self._known.values()))

    def against(self, groups: Sequence[tuple[list[Member], list[Member]]]) -> Outcome:
        """A row of a group's first list may go for an older one of its second."""

        def of_group(sides: tuple[list[Member], list[Member]]) -> Outcome:
            ours, theirs = sides
            outcome, kept = Outcome({}, {}), _KeptRows(self._scores, self._lowest, theirs)
            for member in ours:
                self._goes(member, kept, outcome, member.of.is_newer_than)
            return outcome

        return _joined(self._judge.settled(of_group, groups))

    def _goes(self, member: Member, kept: _KeptRows, outcome: Outcome, may_stand: Callable) -> bool:
        """Enter the row in `outcome`."""
        keeper, ground = kept.said_to_be(member), _CONFIRMED
        if keeper is None or not may_stand(keeper.of):
            allowed = (each for each in kept.candidates(member) if may_stand(each.of))
            is_sure = self._judge.is_sure
            proven = (each for each in allowed if not obstacle(member.cells, each.cells, is_sure))
            keeper = next(proven, None)
            ground = _REWORDS if keeper and _is_reworded(member, keeper) else _ADDS_NOTHING
        if keeper is not None:
            score = self._score(member, keeper)
            outcome.removed[member.of.place] = Kept(keeper.row, score, ground, keeper.of.place)
        elif (nearest := kept.nearest(member)) and may_stand(nearest.of):
            reason = obstacle(member.cells, nearest.cells, lambda *_: False)
            outcome.reasons[member.of.place] = reason or NOT_SURE
        return keeper is not None

    def _score(self, one: Member, other: Member) -> Optional[float]:
        if one.of.text == other.of.text:
            return 1.0
        return self._scores.get(one.of.text, {}).get(other.of.text)


def _joined(outcomes: Sequence[Outcome]) -> Outcome:
    whole = Outcome({}, {})
    for outcome in outcomes:
        whole.removed |= outcome.removed
        whole.reasons |= outcome.reasons
    return whole


def _precedence(member: Member) -> int:
    return -1 if member.of.is_chosen else sum(cell.is_empty for cell in member.cells)


def _identity(member: Member) -> Hashable:
    return member.of.place, member.of.is_chosen, member.confirmed


def _is_reworded(member: Member, keeper: Member) -> bool:
    pairs = zip(member.cells, keeper.cells, strict=True)
    return not all(ours.is_empty or ours.says_the_same(theirs) for ours, theirs in pairs)

"""Edits: changes that a person makes to a finished result.

An answer about a pair is evidence, from which the groups are formed again. An edit is no evidence.
Edits are applied after everything else, in their order, and each changes only the rows it names.
"""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Optional

import numpy as np

from allennlp_dgot.duplicates._list import Record, TextList
from allennlp_dgot.duplicates.editing.names import names_of
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import Pair, abridged
from allennlp_dgot.text import tidy

MOVE_OUT, MOVE, MERGE = GROUP_ACTIONS = "move out", "move", "merge"
PART, CONFIRM, KEEP = ROW_ACTIONS = "part", "confirm", "keep"
PARTNER, NO_PARTNER = PARTNER_ACTIONS = "partner", "no partner"
EDIT_COLUMNS = ("edit", "step", "format_version")
# The format that brought each action. A table of answers alone has 1, and says nothing of it.
_VERSIONS = dict.fromkeys((*GROUP_ACTIONS, *PARTNER_ACTIONS), 2) | dict.fromkeys(ROW_ACTIONS, 3)


@dataclass(frozen=True)
class Edit:
    """One change to a result.

    | action | effect |
    |---|---|
    | move out | `text1` leaves its group, and is alone |
    | move | `text1` leaves its group for that of `text2` |
    | merge | the group of `text1` joins that of `text2` |
    | part | the row `id1` leaves its group, without the other rows that have its text |
    | confirm | the row `id1` is the same as the row `id2`, and is in its group |
    | keep | the row `id1` represents its group, and is the first to stay |
    | partner | the row `id1` of the first table gets the row `id2` of the second |
    | no partner | the row `id1` of the first table has no partner |

    Where the effect names one text or row, `text2` only shows a reader another of its group.
    """

    action: str
    step: int
    """Its place among the edits, which a table that someone has sorted no longer shows."""
    text1: str
    text2: str
    id1: Optional[str] = None
    id2: Optional[str] = None

    @classmethod
    def of_row(cls, pair: Pair, cells: Mapping[str, Any]) -> Optional["Edit"]:
        """The edit in a row of a labels file. None for a row that holds an answer."""
        version = _whole_number(cells.get("format_version"))
        action = tidy(str(cells.get("edit") or "")).lower()
        if not action or version is None or version < min(_VERSIONS.values()):
            return None
        if version > max(_VERSIONS.values()):
            raise InputError(f"labels format {version} needs a newer allennlp_dgot")
        if action not in _VERSIONS:
            raise InputError(f"the edit {abridged(action)} is none of {', '.join(_VERSIONS)}")
        if (step := _whole_number(cells.get("step"))) is None:
            raise InputError("the edit's step must be a whole number; restore it")
        if pair.label is not None:
            raise InputError("this row is an edit, and takes no label; clear its label")
        return cls(action, step, tidy(pair.text1), tidy(pair.text2), *ids_of(cells))

    @property
    def cells(self) -> Record:
        """Its row in a labels file. It has no label, so nothing is ever fitted to it."""
        rows = {"id1": self.id1, "id2": self.id2, "text1": self.text1, "text2": self.text2}
        version = _VERSIONS[self.action]
        return rows | {"edit": self.action, "step": self.step, "format_version": version}

    @property
    def needed_texts(self) -> tuple[str, ...]:
        is_about_one = self.action in (MOVE_OUT, PART, KEEP, NO_PARTNER)
        return (self.text1,) if is_about_one else (self.text1, self.text2)

    def moves_within(self, texts: Container[str]) -> bool:
        """Whether it is an edit of groups, and all that it needs are among these texts."""
        return self.action in GROUP_ACTIONS and all(text in texts for text in self.needed_texts)


def ids_of(cells: Mapping[str, Any]) -> tuple[Optional[str], Optional[str]]:
    first, second = (None if cells.get(k) in (None, "") else str(cells[k]) for k in ("id1", "id2"))
    return first, second


def _whole_number(cell: Any) -> Optional[int]:
    # A program that reads a column with gaps writes its whole numbers back as 2.0.
    digits = str(cell).strip().removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


class Move(NamedTuple):
    """An edit of groups, by the numbers of the texts or the places of the rows that it names."""

    action: str
    moved: list[int]
    target: int


def move_of_texts(edit: Edit, numbers: Mapping[str, int]) -> Optional[Move]:
    """For groups that hold all rows of a text alike. None if the edit does not apply."""
    if not edit.moves_within(numbers):
        return None
    return Move(edit.action, [numbers[edit.text1]], numbers[edit.needed_texts[-1]])


def move_of_rows(edit: Edit, rows: TextList) -> Optional[Move]:
    """For groups of rows. None if the edit does not apply."""
    places = list(map(names_of(rows).place, edit.needed_texts, (edit.id1, edit.id2)))
    if edit.action in ROW_ACTIONS:
        found = [place for place in places if place is not None]
        return Move(edit.action, found[:1], found[-1]) if found == places else None
    if not edit.moves_within(rows.numbers):
        return None
    # The rows of one text may lie in several groups, and the id then tells which is meant.
    copies = [rows.places(rows.numbers[text]) for text in edit.needed_texts]
    named = [own[0] if place is None else place for place, own in zip(places, copies, strict=True)]
    return Move(edit.action, named[:1] if edit.action == MERGE else copies[0], named[-1])


def edited_groups(
    group: np.ndarray, moves: Iterable[Optional[Move]], is_fixed: Optional[np.ndarray] = None
) -> np.ndarray:
    """The groups after the moves. Texts that are fixed, as in an index, never move."""
    group = group.copy()
    unused = int(group.max(initial=0)) + 1
    is_free = np.ones(len(group), bool) if is_fixed is None else ~is_fixed
    for action, moved, target in filter(None, moves):
        if action == MERGE:
            group[(group == group[moved[0]]) & is_free] = group[target]
        elif action in (MOVE, CONFIRM) and is_free[moved[0]]:
            group[moved] = group[target]
        elif action in (MOVE_OUT, PART) and is_free[moved[0]]:
            group[moved], unused = unused, unused + 1
    return group


class Partner(NamedTuple):
    """The row of the second table that a row of the first is matched with."""

    place: int
    score: float
    is_tied: bool = False
    link: Optional[int] = None
    """The place of the pair in the graph. None if the user chose the partner."""


def named_rows(edit: Edit, first: TextList, second: TextList) -> Optional[list[int]]:
    """The places of the rows that an edit of partners needs. None if one is not there."""
    sides = zip(edit.needed_texts, (edit.id1, edit.id2), (first, second), strict=False)
    places = [table.place_of(text, name) for text, name, table in sides]
    found = [place for place in places if place is not None]
    return found if edit.action in PARTNER_ACTIONS and len(found) == len(places) else None


def edited_partners(
    partners: Mapping[int, Partner],
    edits: Iterable[Edit],
    first: TextList,
    second: TextList,
    one_to_one: bool,
) -> dict[int, Partner]:
    """At the place of each row of the first table, its partner after the edits.

    One to one, a row that held the partner which an edit gives away is left without one.
    """
    edited = dict(partners)
    holders = {partner.place: place for place, partner in edited.items()} if one_to_one else {}
    for edit in edits:
        if (places := named_rows(edit, first, second)) is None:
            continue
        row, chosen = places[0], places[-1]
        if (former := edited.pop(row, None)) is not None:
            holders.pop(former.place, None)
        if edit.action == NO_PARTNER:
            continue
        if one_to_one:
            edited.pop(holders.get(chosen, -1), None)
            holders[chosen] = row
        edited[row] = Partner(chosen, 1.0)
    return edited

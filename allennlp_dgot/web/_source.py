"""What is under review, whichever command wrote it: distinct texts, and scored pairs of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot.duplicates import Answer, Edit
from allennlp_dgot.duplicates.revising import MERGE, MOVE, MOVE_OUT, TABLE, Given, Outcome
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Text
from allennlp_dgot.tables import spellings
from allennlp_dgot.text import tidy

NumberPair = tuple[int, int]
"""The numbers of two texts, lower first."""


class Source(ABC):
    """Identical texts have one number, and the id of their first row.

    Answers are about texts. Groups hold items: the rows of a list, and else the texts themselves.
    A `cut` of None stands for the file's own result, or else for the cut-off to start from.
    """

    kind: str
    is_slow = False
    """Whether `compare` runs the pipeline."""
    min_score: float
    """The cut-off to start from. This and `scores` are known once `compare` has run."""
    settings: Mapping[str, Any] = {}
    """The user's flags, over those that a record beside the file has."""
    is_as_written = False
    """Whether the file is known to be just as a run with corrections wrote it."""
    compared_headers: Sequence[str] = ("text",)
    """Those of the columns whose cells make up the texts."""
    compares_all = True
    """False if some columns do not count for deleting, since the user has named others."""
    outputs: Sequence[str] = (TABLE,)
    """What `write` can give."""
    obeys_all_answers = False
    """Whether only an edit or a contradiction can keep an answer from counting."""
    deletes = False
    """Whether `outcome` tells which items a cleaned table leaves out."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.ids: list[str] = []
        self.counts: list[int] = []
        self._numbers: dict[str, int] = {}
        self._keys, self.scores = np.empty(0, np.int64), np.empty(0)
        self._weights: dict[str, np.ndarray] = {}

    def _append(self, identifier: str, text: str, count: int) -> None:
        self._numbers.setdefault(tidy(text), len(self.texts))
        self.texts.append(text)
        self.ids.append(identifier)
        self.counts.append(count)

    def number(self, text: str) -> Optional[int]:
        return looked_up(self._numbers, text)

    def pair_of(self, text1: str, text2: str) -> Optional[NumberPair]:
        """The pair that a row of a labels file is about. None unless both texts are here."""
        one, other = self.number(text1), self.number(text2)
        return None if one is None or other is None else ordered(one, other)

    def rows(self, number: int) -> Sequence[Text]:
        """Those that hold a text, for their ids and their other columns."""
        return [Text(self.ids[number], self.texts[number])]

    def name(self, number: int) -> str:
        """The id under which a correction names a text's first row."""
        return self.ids[number]

    def cells(self, number: int, row: Text) -> dict[str, str]:
        """A row of a text under its headers, the compared ones first."""
        return {"text": row.text}

    @cached_property
    def item_texts(self) -> np.ndarray:
        """The number of each item's text. An item with -1 is in no group, and is not shown."""
        return np.arange(len(self.texts))

    @cached_property
    def item_sizes(self) -> np.ndarray:
        """How many rows each item stands for."""
        return np.array(self.counts)

    def item_rows(self, item: int) -> Sequence[Text]:
        return self.rows(item)

    @property
    def has_cut_off(self) -> bool:
        """Whether `min_score` is the cut-off of the result that a `cut` of None gives."""
        return True

    def notices(self) -> list[str]:
        """What the user should know about how the file was read."""
        return []

    def _set_scores(
        self, pairs: np.ndarray, scores: np.ndarray, weights: Mapping[str, np.ndarray]
    ) -> None:
        """`weights` has, under the header of each compared column, its evidence on each pair."""
        keys = pairs.min(axis=1) * len(self.texts) + pairs.max(axis=1)
        differ = pairs[:, 0] != pairs[:, 1]
        keys, first = np.unique(keys[differ], return_index=True)
        # In this order, since another thread may be looking a pair up.
        self.scores = scores[differ][first].astype(float)
        self._weights = {header: own[differ][first] for header, own in weights.items()}
        self._keys = keys

    def pair(self, index: Any) -> Any:
        """The numbers of the texts that `scores[index]` belongs to."""
        return divmod(self._keys[index], len(self.texts))

    def indices(self, pairs: Iterable[NumberPair]) -> np.ndarray:
        """Where in `scores` each pair stands, or -1."""
        keys = np.array([min(p) * len(self.texts) + max(p) for p in pairs], np.int64)
        if not len(known := self._keys):
            return np.full(len(keys), -1)
        places = np.searchsorted(known, keys).clip(max=len(known) - 1)
        return np.where(known[places] == keys, places, -1)

    def scores_of(self, pairs: Iterable[NumberPair]) -> list[Optional[float]]:
        return [None if at < 0 else float(self.scores[at]) for at in self.indices(pairs)]

    def shares_of(self, pair: NumberPair) -> dict[str, float]:
        """Each column's share of the evidence. Empty unless the pair was scored on several."""
        [at] = self.indices([pair])
        weights = {header: float(own[at]) for header, own in self._weights.items() if at >= 0}
        known = {header: weight for header, weight in weights.items() if not np.isnan(weight)}
        total = sum(map(abs, known.values())) or 1
        return {header: round(weight / total, 3) for header, weight in known.items()}

    @abstractmethod
    def compare(self, scorer: Scorer, given: Given, is_trusted: bool) -> None:
        """Find the scores. This is the slow step, and as `Revision.compare` describes it."""

    def contradictions(self, given: Given) -> list[list[Answer]]:
        return []

    @abstractmethod
    def applies(self, edit: Edit) -> bool:
        """Whether the rows that an edit names are here."""

    @abstractmethod
    def joins(self, cut: Optional[float], given: Given, pairs: Sequence[NumberPair]) -> list[bool]:
        """For each pair of texts that `given` answers, whether the result has them together."""

    @abstractmethod
    def write(self, output: str, path: Path, cut: Optional[float], given: Given) -> str:
        """As `Revision.write`."""

    def command(self, cut: Optional[float]) -> Optional[str]:
        """Which command gives this result from the user's table, if one does."""
        return None


class GroupSource(Source):
    @abstractmethod
    def heads(self, cut: Optional[float], given: Given) -> np.ndarray:
        """For each item, the item that represents its group."""

    def outcome(self, cut: Optional[float], given: Given) -> Outcome:
        return Outcome({}, {})

    def joins(self, cut: Optional[float], given: Given, pairs: Sequence[NumberPair]) -> list[bool]:
        heads = self.heads(cut, given)
        groups = ([set(heads[self.item_texts == text].tolist()) for text in pair] for pair in pairs)
        return [bool(ours & theirs) for ours, theirs in groups]

    def is_fixed(self, item: int) -> bool:
        """Whether it stands for rows of an index, which no edit moves."""
        return False

    def edits(
        self, action: str, heads: np.ndarray, outcome: Outcome, item: int, other: int
    ) -> list[Edit]:
        """The record of one change to these groups. Only a move and a merge have an `other`."""
        if action not in (MOVE_OUT, MOVE, MERGE):
            raise InputError("only the rows of a list can be confirmed or chosen to stay")
        if action == MOVE_OUT:
            other = self._neighbours(heads, item)[0]
        elif heads[item] == heads[other]:
            raise InputError("these rows are in one group already")
        if action == MERGE and self.is_fixed(heads[item]):
            item, other = other, item
        if self.is_fixed(heads[item] if action == MERGE else item):
            raise InputError("the earlier rows of an index stay in their groups; move the new rows")
        if action != MOVE_OUT and self.is_fixed(other):
            # The file may not know the text of an earlier row, so one of its own is named.
            other = int(np.flatnonzero(heads == heads[other])[0])
        return [self._edit(action, item, other)]

    def _neighbours(self, heads: np.ndarray, item: int) -> list[int]:
        """The other items of its group."""
        members = np.flatnonzero(heads == heads[item]).tolist()
        if len(members) == 1:
            raise InputError("this row is alone in its group")
        return [member for member in members if member != item]

    def _edit(self, action: str, item: int, other: int) -> Edit:
        texts = tidy(self.texts[item]), tidy(self.texts[other])
        return Edit(action, 0, *texts, self.ids[item], self.ids[other])


def looked_up(numbers: Mapping[str, int], text: str) -> Optional[int]:
    """CSV puts an apostrophe before what looks like a formula, and it stays when read back."""
    return next(
        (numbers[each] for each in map(tidy, spellings(tidy(text))) if each in numbers), None
    )


def ordered(one: int, other: int) -> NumberPair:
    return min(one, other), max(one, other)

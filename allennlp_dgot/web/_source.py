"""What is under review, whichever command wrote it: distinct texts, and scored pairs of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot.duplicates import Edit
from allennlp_dgot.duplicates.revising import MERGE, MOVE, MOVE_OUT, Corrections, Given
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Text
from allennlp_dgot.tables import spellings
from allennlp_dgot.text import tidy

NumberPair = tuple[int, int]
"""The numbers of two texts, lower first."""


class Source(ABC):
    """Identical texts have one number, and the id of their first row.

    A `cut` of None stands for the file's own result, or else for the cut-off to start from.
    """

    kind: str
    has_groups = False
    """Whether the file has groups of its own."""
    is_slow = False
    """Whether `compare` runs the pipeline, before which the page works without a queue."""
    min_score: float
    """The cut-off to start from. This and `scores` are known once `compare` has run."""
    recorded: Mapping[str, Any] = {}
    """The settings that made the file, as far as a record of them lies beside it."""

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

    @property
    def compared_headers(self) -> Sequence[str]:
        """Those of the columns whose cells make up the texts."""
        return ()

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
    def compare(self, scorer: Scorer, labels: Optional[Path] = None) -> None:
        """Find the scores. This is the slow step. `labels` is the file of the corrections."""

    @abstractmethod
    def corrections(self, given: Given) -> Corrections: ...

    @abstractmethod
    def heads(self, cut: Optional[float], given: Given) -> np.ndarray:
        """For each text, the number of its group's representative."""

    @abstractmethod
    def table(
        self, cut: Optional[float], given: Given, own_headers: bool
    ) -> Iterable[dict[str, Any]]:
        """The file's rows, corrected."""

    def is_fixed(self, number: int) -> bool:
        """Whether a text stands for rows of an index, which no edit moves."""
        return False

    def edit_of_groups(self, action: str, heads: np.ndarray, text: int, other: int) -> Edit:
        """The record of one change to these groups. To move a text out, `other` is itself."""
        if action == MOVE_OUT:
            members = np.flatnonzero(heads == heads[text])
            if len(members) == 1:
                raise InputError("this text is alone in its group")
            other = int(heads[text] if heads[text] != text else members[members != text][0])
        elif heads[text] == heads[other]:
            raise InputError("these texts are in one group already")
        if action == MERGE and self.is_fixed(heads[text]):
            text, other = other, text
        if self.is_fixed(heads[text] if action == MERGE else text):
            raise InputError("the earlier rows of an index stay in their groups; move the new rows")
        if action in (MOVE, MERGE) and self.is_fixed(other):
            # The file may not know the text of an earlier row, so one of its own is named.
            other = int(np.flatnonzero(heads == heads[other])[0])
        texts = tidy(self.texts[text]), tidy(self.texts[other])
        return Edit(action, 0, *texts, self.ids[text], self.ids[other])


def looked_up(numbers: Mapping[str, int], text: str) -> Optional[int]:
    """CSV puts an apostrophe before what looks like a formula, and it stays when read back."""
    return next(
        (numbers[each] for each in map(tidy, spellings(tidy(text))) if each in numbers), None
    )


def ordered(one: int, other: int) -> NumberPair:
    return min(one, other), max(one, other)

"""Two tables under review: each row of the first has at most one partner in the second."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates import Edit
from allennlp_dgot.duplicates.revising import (
    MOVE_OUT,
    NO_PARTNER,
    PARTNER,
    Given,
    MatchRevision,
    Partner,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Text, abridged
from allennlp_dgot.web._revised_source import RevisedSource, without_warnings
from allennlp_dgot.web._source import NumberPair, looked_up

Partners = Mapping[int, Partner]
"""At the place of each row of the first table that has a partner, that partner."""

_WITHOUT_SECOND = (
    "The second table was not found, so only the rows that this file names can be chosen. Start "
    "dgot review with --against and that table, and with --one-to-one if the match had it."
)
_OF_OTHER_SETTINGS = (
    "The file's matches were made with other settings, or changed since, so their cut-off is not "
    "known. Moving the cut-off matches the tables anew. For the file's own scores, start dgot "
    "review with the flags that made it."
)


class PartnerTaken(InputError):
    """One to one, another row holds the partner that the user chose."""


class MatchSource(RevisedSource[MatchRevision]):
    """The first table's texts are numbered before the second's. A text of both has two numbers."""

    kind = "matches"

    def __init__(self, revision: MatchRevision) -> None:
        super().__init__(revision)
        self.first, self.second, self.is_slow = revision.rows, revision.second, revision.has_second
        tables = self.first, self.second
        shown = [self._append_texts(table, np.arange(len(table.texts))) for table in tables]
        self._size = len(self.first.texts)
        # For each number of ours that of its text in its own table, and the other way round.
        self._theirs = np.concatenate(shown)
        self._of_first, self._of_second = np.argsort(shown[0]), self._size + np.argsort(shown[1])
        self._is_compared = False

    def pair_of(self, text1: str, text2: str) -> Optional[NumberPair]:
        for left, right in ((text1, text2), (text2, text1)):
            one, other = looked_up(self.first.numbers, left), looked_up(self.second.numbers, right)
            if one is not None and other is not None:
                return int(self._of_first[one]), int(self._of_second[other])
        return None

    def rows(self, number: int) -> Sequence[Text]:
        return (self.first if number < self._size else self.second).copies(self._theirs[number])

    def notices(self) -> list[str]:
        if not self.revision.has_second:
            return [*super().notices(), _WITHOUT_SECOND]
        is_unknown = self._is_compared and self.revision.is_stated
        return super().notices() + [_OF_OTHER_SETTINGS] * is_unknown

    def compare(self, scorer: Scorer, labels: Optional[Path] = None) -> None:
        scored = self.revision.compare(scorer, labels)
        ones, others = scored.pairs.T
        # The queue does not ask whether a text means the same as itself.
        both = zip(ones.tolist(), others.tolist(), strict=True)
        differ = np.array([self.first.texts[a] != self.second.texts[b] for a, b in both], bool)
        pairs = np.stack([self._of_first[ones], self._of_second[others]], axis=1)
        weights = {header: own[differ] for header, own in scored.weights.items()}
        self._set_scores(pairs[differ], scored.scores[differ], weights)
        self.min_score, self._is_compared = self.revision.min_score, True

    def partners(self, cut: Optional[float], given: Given) -> Partners:
        with without_warnings():
            return self.revision.partners(cut, given)

    def shares_of_rows(self, row: int, partner: int) -> dict[str, float]:
        one, other = self.first.of_row[row], self.second.of_row[partner]
        return self.shares_of((self._of_first[one], self._of_second[other]))

    def heads(self, cut: Optional[float], given: Given) -> np.ndarray:
        """A text of the second table represents the texts that are matched with it."""
        partners, heads = self.partners(cut, given), np.arange(len(self.texts))
        rows = sorted(partners, reverse=True)
        others = self.second.of_row[[partners[row].place for row in rows]]
        heads[self._of_first[self.first.of_row[rows]]] = self._of_second[others]
        return heads

    def holders(self, partners: Partners) -> dict[int, int]:
        """One to one, the row that holds each taken row of the second table. Otherwise empty."""
        one_to_one = self.revision.one_to_one
        return {partner.place: row for row, partner in partners.items()} if one_to_one else {}

    def edit_of_partner(
        self, partners: Partners, row: int, partner: Optional[int], take: bool = False
    ) -> Edit:
        """The record of giving a row a partner, or none. `take` allows one that is taken."""
        if partner is None and row not in partners:
            raise InputError("this row has no partner")
        other = partners[row].place if partner is None else partner
        for table, place in ((self.first, row), (self.second, other)):
            if not 0 <= place < len(table.rows) or table.of_row[place] < 0:
                raise InputError("there is no such row, or it has no text")
        if not take and (holder := self.holders(partners).get(other, row)) != row:
            name = abridged(self.first.rows[holder].id)
            raise PartnerTaken(f"the row {name} has this partner, and would lose it")
        texts = (
            self.first.texts[self.first.of_row[row]],
            self.second.texts[self.second.of_row[other]],
        )
        names = self.first.name_of(row), self.second.name_of(other)
        return Edit(NO_PARTNER if partner is None else PARTNER, 0, *texts, *names)

    def edits_of_groups(
        self, action: str, heads: np.ndarray, partners: Partners, text: int, other: int
    ) -> list[Edit]:
        """What a change to the groups of `heads` means for the rows' partners."""
        if action != MOVE_OUT and heads[text] == heads[other]:
            raise InputError("these texts are in one group already")
        if heads[other] < self._size:
            text, other = other, text
        moved = [text] if text < self._size else np.flatnonzero(heads[: self._size] == text)
        rows = [row for number in moved for row in self.first.places(self._theirs[number])]
        if action == MOVE_OUT:
            if not (rows := [row for row in rows if row in partners]):
                raise InputError("this text is alone in its group")
            return [self.edit_of_partner(partners, row, None) for row in rows]
        if not rows or heads[other] < self._size:
            raise InputError("choose a row of the first table and one of the second")
        if self.revision.one_to_one and len(rows) > 1:
            raise InputError("these rows cannot share a partner; give each its own")
        partner = self.second.first_place(self._theirs[heads[other]])
        return [self.edit_of_partner(partners, row, partner) for row in rows]

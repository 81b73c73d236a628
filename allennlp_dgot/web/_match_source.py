"""Two tables under review: each row of the first has at most one partner in the second."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Optional, cast

import numpy as np

from allennlp_dgot.duplicates import Edit
from allennlp_dgot.duplicates.revising import (
    NO_PARTNER,
    PARTNER,
    Given,
    MatchRevision,
    Partner,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Text, abridged
from allennlp_dgot.web._revised_source import RevisedSource
from allennlp_dgot.web._source import NumberPair, looked_up

Partners = Mapping[int, Partner]
"""At the place of each row of the first table that has a partner, that partner."""

_WITHOUT_SECOND = (
    "The second table is not used{}, so only the rows that this file names can be chosen. Start "
    "dgot review with --against and that table, and with --one-to-one if the match had it."
)
_OF_OTHER_SETTINGS = (
    "The file's matches were changed since the run, or made with other settings. They are shown as "
    "the file has them, with your saved corrections on top. Moving the cut-off matches them anew."
)


class PartnerTaken(InputError):
    """One to one, another row holds the partner that the user chose."""


class MatchSource(RevisedSource[MatchRevision]):
    """The first table's texts are numbered before the second's. A text of both has two numbers."""

    kind = "matches"
    second_error = ""
    """Why the recorded second table could not be used."""

    def __init__(self, revision: MatchRevision) -> None:
        super().__init__(revision)
        self.first, self.second, self.is_slow = revision.rows, revision.second, revision.has_second
        tables = self.first, self.second
        shown = [self._append_texts(table, np.arange(len(table.texts))) for table in tables]
        self._size = len(self.first.texts)
        # For each number of ours that of its text in its own table, and the other way round.
        self._theirs = np.concatenate(shown)
        self._of_first, self._of_second = np.argsort(shown[0]), self._size + np.argsort(shown[1])

    def pair_of(self, text1: str, text2: str) -> Optional[NumberPair]:
        for left, right in ((text1, text2), (text2, text1)):
            one, other = looked_up(self.first.numbers, left), looked_up(self.second.numbers, right)
            if one is not None and other is not None:
                return int(self._of_first[one]), int(self._of_second[other])
        return None

    def rows(self, number: int) -> Sequence[Text]:
        return (self.first if number < self._size else self.second).copies(self._theirs[number])

    def cells(self, number: int, row: Text) -> dict[str, str]:
        """A compared column of the second table stands under the first table's header."""
        headers = {} if number < self._size else {b: a for a, b in self.revision.paired_headers}
        return super().cells(
            number, replace(row, cells={headers.get(k, k): v for k, v in row.cells.items()})
        )

    def command(self, cut: Optional[float]) -> Optional[str]:
        if not (self.revision.has_own_rows and self.revision.is_repeatable(cut)):
            return None
        return "match" if self.revision.command == "match" else "dedupe"

    def notices(self) -> list[str]:
        if not self.revision.has_second:
            cause = self.second_error and f" ({self.second_error})"
            return [*super().notices(), _WITHOUT_SECOND.format(cause)]
        return super().notices() + [_OF_OTHER_SETTINGS] * self.revision.is_stated

    def compare(self, scorer: Scorer, given: Given, is_trusted: bool) -> None:
        scored = self.revision.compare(scorer, given, is_trusted)
        ones, others = scored.pairs.T
        # The queue does not ask whether a text means the same as itself.
        both = zip(ones.tolist(), others.tolist(), strict=True)
        differ = np.array([self.first.texts[a] != self.second.texts[b] for a, b in both], bool)
        pairs = np.stack([self._of_first[ones], self._of_second[others]], axis=1)
        weights = {header: own[differ] for header, own in scored.weights.items()}
        self._set_scores(pairs[differ], scored.scores[differ], weights)
        self.min_score = self.revision.min_score

    def partners(self, cut: Optional[float], given: Given) -> Partners:
        return self.revision.partners(cut, given)

    def pair_of_rows(self, row: int, partner: int) -> NumberPair:
        one, other = self.first.of_row[row], self.second.of_row[partner]
        return int(self._of_first[one]), int(self._of_second[other])

    def joins(self, cut: Optional[float], given: Given, pairs: Sequence[NumberPair]) -> list[bool]:
        partners = self.partners(cut, given).items()
        matched = {self.pair_of_rows(row, partner.place) for row, partner in partners}
        return [pair in matched for pair in pairs]

    def check_others_keep_theirs(self, before: Partners, after: Partners, pair: NumberPair) -> None:
        """Refuse a change about `pair` that takes one of its rows from a row of another text."""
        for row, partner in before.items():
            own, theirs = self.pair_of_rows(row, partner.place)
            is_lost = row not in after or after[row].place != partner.place
            if is_lost and own != pair[0] and theirs == pair[1]:
                raise self._taken_from(row)

    def _taken_from(self, holder: int) -> PartnerTaken:
        row = cast(Text, self.first.rows[holder])
        name = f"#{row.id}, {abridged(row.text)},"
        return PartnerTaken(f"the row {name} has this partner, and would lose it")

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
            raise self._taken_from(holder)
        texts = (
            self.first.texts[self.first.of_row[row]],
            self.second.texts[self.second.of_row[other]],
        )
        names = self.first.name_of(row), self.second.name_of(other)
        return Edit(NO_PARTNER if partner is None else PARTNER, 0, *texts, *names)

"""The partner of each row of one table in another, which `match` and `--against` both report."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from allennlp_dgot.duplicates._list import TextList
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import Comparison
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.editing.edits import Partner, edited_partners, named_rows
from allennlp_dgot.duplicates.grouping.partners import Partners


@dataclass(frozen=True)
class Pairing:
    first: TextList
    second: TextList
    compared: Comparison
    corrections: Corrections
    options: Options
    unedited: dict[int, Partner]
    """The partners under the answers alone."""
    one_to_one: bool = False

    @classmethod
    def of_scores(
        cls,
        first: TextList,
        second: TextList,
        compared: Comparison,
        corrections: Corrections,
        options: Options,
        one_to_one: bool = False,
        raises_leftovers: bool = False,
    ) -> "Pairing":
        chooser = Partners(first, second, compared, corrections)
        if raises_leftovers:
            chooser = chooser.given_one_to_one()
        chosen = chooser.of_rows(one_to_one)
        return cls(first, second, chooser.compared, corrections, options, chosen, one_to_one)

    @cached_property
    def partners(self) -> dict[int, Partner]:
        """At the place of each row of the first table that has a partner, that partner."""
        edits = self.corrections.pending().edits
        return edited_partners(self.unedited, edits, self.first, self.second, self.one_to_one)

    def edited(self, corrections: Corrections) -> "Pairing":
        """With the edits of `corrections`, whose answers it has already."""
        return replace(self, corrections=corrections)

    def links(self) -> np.ndarray:
        """The places of the pairs that the partners rest on."""
        links = [each.link for each in self.unedited.values() if each.link is not None]
        return np.array(links, np.int64)

    def warn_of_unused_corrections(self) -> None:
        tables = self.first, self.second
        self.corrections.warn_of_absent_texts(*(table.numbers for table in tables))
        self.corrections.warn_of_unused_edits(lambda edit: named_rows(edit, *tables) is not None)

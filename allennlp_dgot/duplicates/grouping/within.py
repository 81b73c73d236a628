"""The groups of a list whose texts were compared with each other."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, product
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._list import TextList
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import Comparison
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.editing.edits import MOVE, MOVE_OUT, edited_groups
from allennlp_dgot.duplicates.grouping.clustering import (
    centrality,
    clusters_under,
    first_of_groups,
    spanning_links,
)
from allennlp_dgot.duplicates.grouping.grouping import Grouping, Kept, RowPairs


class ListGrouping(Grouping):
    """`unedited` has each text's group under the answers, and `merit` how central it is there."""

    def __init__(
        self,
        rows: TextList,
        compared: Comparison,
        corrections: Corrections,
        options: Options,
        unedited: np.ndarray,
        merit: np.ndarray,
    ) -> None:
        super().__init__(rows, compared, corrections, options)
        self._unedited, self._merit = unedited, merit

    @classmethod
    def of_scores(
        cls, rows: TextList, compared: Comparison, corrections: Corrections, options: Options
    ) -> "ListGrouping":
        groups = clusters_under(corrections, compared.graph, compared.threshold, rows.numbers)
        merit = centrality(compared.graph, groups, rows.counts)
        return cls(rows, compared, corrections, options, groups, merit)

    def again(self, compared: Comparison, corrections: Corrections, options: Options) -> Grouping:
        return self.of_scores(self.rows, compared, corrections, options)

    def edited(self, corrections: Corrections) -> "ListGrouping":
        """With the edits of `corrections`, whose answers it has already."""
        given = self.rows, self.compared, corrections, self.options
        return ListGrouping(*given, self._unedited, self._merit)

    def links(self) -> np.ndarray:
        graph = self.compared.graph
        confirmed = self.corrections.confirmed(graph.size, self.rows.numbers)
        return spanning_links(graph, self._unedited, self.compared.threshold, confirmed)

    @cached_property
    def numbers(self) -> list[int]:
        return self.numbered(self._text_groups[self.rows.of_row].tolist())

    @cached_property
    def order(self) -> np.ndarray:
        ranks = np.argsort(self._text_order)
        return np.argsort(ranks[self.rows.of_row], kind="stable")

    def text_heads(self) -> np.ndarray:
        """For each text, the number of the text that represents its group."""
        return first_of_groups(self._text_groups, self._text_order)

    def pairs(self, min_score: Optional[float]) -> Iterator[RowPairs]:
        most = self.candidates
        for number in np.flatnonzero((self.rows.counts > 1) & ~self.rows.is_placeholder).tolist():
            same = self.rows.copies(number)
            yield RowPairs(combinations(same[:most], 2))
            yield RowPairs(product(same[:1], same[most:]))
        for one, other, link in self.ranked(min_score):
            ours, theirs = self.rows.copies(one), self.rows.copies(other)
            yield RowPairs(product(ours[:most], theirs[:most]), link)

    def all_but_one(self) -> dict[int, Kept]:
        keepers = self.representatives[self.numbers]
        places = np.flatnonzero((keepers != np.arange(len(keepers))) & (self.rows.of_row >= 0))
        ours, theirs = self.rows.of_row[places], self.rows.of_row[keepers[places]]
        scores = self.compared.graph.scores_between(ours, theirs)
        kept = map(Kept, map(self.rows.written, keepers[places].tolist()), scores)
        return dict(zip(places.tolist(), kept, strict=True))

    @cached_property
    def _text_groups(self) -> np.ndarray:
        return edited_groups(self._unedited, self.corrections.edits, self.rows.numbers)

    @cached_property
    def _text_order(self) -> np.ndarray:
        """The most central first, and between equals the first row.

        Moved texts come last, so that none takes a representative's place.
        """
        numbers, is_moved = self.rows.numbers, np.zeros(len(self._merit), bool)
        for edit in self.corrections.edits:
            if edit.action in (MOVE, MOVE_OUT) and edit.moves_within(numbers):
                is_moved[numbers[edit.text1]] = True
        return np.lexsort((self.rows.first_places, -self._merit, is_moved))

"""The groups of a list whose texts were compared with each other."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import combinations, product
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._list import TextList
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import Comparison
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.editing.edits import KEEP, MERGE, Move, edited_groups, move_of_rows
from allennlp_dgot.duplicates.grouping.clustering import centrality, clusters_under, spanning_links
from allennlp_dgot.duplicates.grouping.grouping import Grouping, Kept, RowPairs


class ListGrouping(Grouping):
    """`unedited` has each text's group under the answers, and `merit` how central it is there.

    `strays` has the group of each row that a saved table has put apart from its text's first row.
    """

    def __init__(
        self,
        rows: TextList,
        compared: Comparison,
        corrections: Corrections,
        options: Options,
        unedited: np.ndarray,
        merit: np.ndarray,
        strays: Optional[Mapping[int, int]] = None,
    ) -> None:
        super().__init__(rows, compared, corrections, options)
        self._unedited, self._merit, self._strays = unedited, merit, strays or {}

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
        return ListGrouping(*given, self._unedited, self._merit, self._strays)

    def links(self) -> np.ndarray:
        graph = self.compared.graph
        confirmed = self.corrections.confirmed(graph.size, self.rows.numbers)
        return spanning_links(graph, self._unedited, self.compared.threshold, confirmed)

    @cached_property
    def numbers(self) -> list[int]:
        labels = self._unedited[self.rows.of_row]
        labels[list(self._strays)] = list(self._strays.values())
        unedited = np.array(self.with_lone_rows(labels.tolist()))
        return self.numbered(edited_groups(unedited, self._moves).tolist())

    @cached_property
    def order(self) -> np.ndarray:
        """The user's choice first, then the most central text, and between equals the first row.

        Moved rows come last, so that none takes a representative's place.
        """
        texts, ranks = self.rows.of_row, np.zeros(len(self.rows.rows), np.int64)
        for step, (action, moved, _) in enumerate(self._moves, 1):
            if action != MERGE:
                ranks[moved] = -step if action == KEEP else 1
        return np.lexsort((self.rows.first_places[texts], -self._merit[texts], ranks))

    @cached_property
    def chosen(self) -> set[int]:
        latest = {
            place: action for action, moved, _ in self._moves for place in moved if action != MERGE
        }
        return {place for place, action in latest.items() if action == KEEP}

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
        return {
            place: Kept(self.rows.written(keeper), score, place=keeper)
            for place, keeper, score in zip(
                places.tolist(), keepers[places].tolist(), scores, strict=True
            )
        }

    @cached_property
    def _moves(self) -> list[Move]:
        moves = (move_of_rows(edit, self.rows) for edit in self.corrections.pending().edits)
        return list(filter(None, moves))

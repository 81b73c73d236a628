"""Which texts of a group may be deleted. That needs more certainty than sharing a group does."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple, Optional

import numpy as np

from allennlp_dgot.duplicates.scoring.graph import Graph

SURE = 0.9
"""The score that a row needs with a row that stays, in order to go."""


class Removal(NamedTuple):
    keeper: int
    """The text that stays in place of the removed one."""
    score: Optional[float]
    """None if the two texts were not compared."""
    link: Optional[int]
    """The place of their pair in the graph, if the removal rests on it."""


@dataclass(frozen=True)
class Keeping:
    graph: Graph
    group: np.ndarray
    """Each text's group."""
    confirmed: np.ndarray
    """Equal for texts that the user's yeses join."""
    sure: Optional[float]
    """None if only the first text of each group stays, whatever the scores."""

    def removals(self, order: np.ndarray, removable: int) -> dict[int, Removal]:
        """Go through the texts in `order`, and remove each that an earlier, kept one stands for.

        Only the first `removable` texts of the graph may go.
        """
        links = self._links()
        is_shared = np.bincount(self.group)[self.group] > 1
        removals: dict[int, Removal] = {}
        kept: set[int] = set()
        first_of_group: dict[int, int] = {}
        first_confirmed: dict[tuple[int, int], int] = {}
        for text in order[is_shared[order]].tolist():
            group = int(self.group[text])
            answer = group, int(self.confirmed[text])
            keeper = first_of_group.get(group) if self.sure is None else first_confirmed.get(answer)
            if text < removable and keeper is not None:
                score = links[text].get(keeper, (None, None))[0]
                removals[text] = Removal(keeper, score, None)
            elif text < removable and (removal := self._best(links[text], kept)):
                removals[text] = removal
            else:
                kept.add(text)
                first_of_group.setdefault(group, text)
                first_confirmed.setdefault(answer, text)
        return removals

    def _links(self) -> dict[int, dict[int, tuple[float, int]]]:
        """For each text the others of its group, best first, with each pair's score and place."""
        first, second = self.group[self.graph.pairs.T]
        may_count = first == second
        if self.sure is not None:
            one, other = self.confirmed[self.graph.pairs.T]
            may_count &= (self.graph.scores >= self.sure) | (one == other)
        places = self.graph.best_first(np.flatnonzero(may_count))
        pairs, scores = self.graph.pairs[places].tolist(), self.graph.scores[places].tolist()
        links: dict[int, dict[int, tuple[float, int]]] = defaultdict(dict)
        for (one, other), score, place in zip(pairs, scores, places.tolist(), strict=True):
            links[one][other] = links[other][one] = score, place
        return links

    def _best(self, links: dict[int, tuple[float, int]], kept: set[int]) -> Optional[Removal]:
        for other, (score, place) in links.items():
            if other in kept and self.sure is not None and score >= self.sure:
                return Removal(other, score, place)
        return None


def links_of(removals: dict[int, Removal]) -> np.ndarray:
    return np.array([each.link for each in removals.values() if each.link is not None], np.int64)

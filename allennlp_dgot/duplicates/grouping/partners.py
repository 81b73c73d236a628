"""From scored pairs to a partner for each text of the first.

In the graph the texts of the first table come first. Its other texts are those of the second table
that are in some pair.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple, Optional

import numpy as np

from allennlp_dgot.duplicates._list import TextList
from allennlp_dgot.duplicates._pipeline import Comparison
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.editing.edits import Partner
from allennlp_dgot.duplicates.grouping.assignment import best_assignment
from allennlp_dgot.duplicates.scoring.list_model import logit
from allennlp_dgot.duplicates.scoring.scores import BEST_OF_OTHERS
from allennlp_dgot.statistics import sigmoid

# A copy in one table is offered this many copies on each side of its own rank in the other.
_COPIES = 5
# In an assignment the user's yes outweighs any scores, and an exact copy any other partner.
_GAIN_OF_A_YES, _GAIN_OF_A_COPY = 1000.0, 2.0
# The share of matched rows is estimated as if each table had this many more rows without a match.
_UNSEEN_ROWS = 10
# These were chosen on product titles and names, with all, most or half of the rows matched.
_ROUNDS, _WEIGHT_OF_GAINED = 3, 4
# Two partners are equally good if their odds differ by less than a tenth.
_TIED_ODDS = 0.1


class Link(NamedTuple):
    """A text of the first table with one of the second, by their numbers in those."""

    one: int
    other: int
    score: float
    place: Optional[int]
    """That of the pair in the graph. None for the user's yes."""


@dataclass(frozen=True)
class Partners:
    first: TextList
    second: TextList
    compared: Comparison
    corrections: Corrections

    def links(self) -> list[Link]:
        """The user's yeses, and then the pairs that reach the threshold and have no answer."""
        yeses, noes = self.corrections.between(self.first.numbers, self.second.numbers)
        graph, answered = self.compared.graph, yeses | noes
        places = graph.reaching(self.compared.threshold)
        ones, others = graph.pairs[places].T
        others = self.compared.old[others - len(self.first.texts)]
        columns = (ones, others, graph.scores[places], places)
        scored = map(Link, *(column.tolist() for column in columns))
        return [
            *(Link(one, other, 1.0, None) for one, other in sorted(yeses)),
            *(link for link in scored if link[:2] not in answered),
        ]

    def best(self) -> dict[int, Link]:
        """The best link of each text of the first table that has one."""
        return {link.one: link for link in reversed(self.links())}

    def of_rows(self, one_to_one: bool) -> dict[int, Partner]:
        """At the place of each row of the first table that has a partner, that partner."""
        offers = defaultdict(list)
        for link in self.links():
            offers[link.one].append(link)
        rows_of_text = self.second.counts

        def is_tied(link: Link) -> bool:
            # The user's yes is tied only with another yes.
            is_yes = link.place is None
            rivals = [each.score for each in offers[link.one] if (each.place is None) == is_yes]
            if rows_of_text[link.other] > 1 or len(rivals) == 1:
                return bool(rows_of_text[link.other] > 1)
            return bool((np.abs(logit(rivals) - logit(link.score)) < _TIED_ODDS).sum() > 1)

        return {
            place: Partner(other, link.score, is_tied(link), link.place)
            for place, (other, link) in self.chosen(one_to_one).items()
        }

    def chosen(self, one_to_one: bool) -> dict[int, tuple[int, Link]]:
        """At the place of each row that has a partner, that partner's place, and the link."""
        if one_to_one:
            return self.assigned()
        return {
            place: (self.second.first_place(link.other), link)
            for link in self.best().values()
            for place in self.first.places(link.one)
        }

    def assigned(self) -> dict[int, tuple[int, Link]]:
        """One to one: for rows of the first table a row of the second, both by their places."""
        # Rows are numbered by their texts, so that the tables' order decides nothing.
        rows1, rows2 = self.first.by_text, self.second.by_text
        starts1, starts2 = (
            [0, *each.counts.cumsum().tolist()] for each in (self.first, self.second)
        )
        edges = []
        for link in self.links():
            copies = range(starts2[link.other], starts2[link.other + 1])
            for rank, row in enumerate(range(starts1[link.one], starts1[link.one + 1])):
                offered = copies[max(0, rank - _COPIES) : rank + _COPIES]
                edges += [(row, their_row, link) for their_row in offered]
        if not edges:
            return {}
        rows, their_rows, links = zip(*edges, strict=True)
        gains = np.array([_gain(link) for link in links]) - self.compared.threshold + 1e-6
        chosen = best_assignment(np.array(rows), np.array(their_rows), gains).tolist()
        return {int(rows1[rows[at]]): (int(rows2[their_rows[at]]), links[at]) for at in chosen}

    def given_one_to_one(self) -> "Partners":
        """With the scores of the leftover texts raised, since the others are taken.

        Where nine in ten rows of each table have a sure partner, a leftover row has a tenth as
        many possible partners. So its odds are divided by the share of leftover texts, which is
        the geometric mean of the two tables' shares. The more rows that gives a partner, the
        likelier the others are to have one too, and so it is repeated.
        """
        graph, raised = self.compared.graph, self
        assert graph.is_opposed is not None
        ones, others = self._sure_texts()
        theirs = self.compared.old[graph.pairs[:, 1] - len(self.first.texts)]
        is_taken = np.isin(graph.pairs[:, 0], list(ones)) | np.isin(theirs, list(others))
        stays = is_taken | (graph.scores == 1) | (graph.scores == 0)
        sizes, at_first = np.array([len(self.first.texts), len(self.second.texts)]), len(ones)
        for step in range(_ROUNDS):
            if step:
                ones, others = raised._sure_texts()
            left = np.sqrt(np.prod(sizes + _UNSEEN_ROWS - [len(ones), len(others)]))
            share = left / np.sqrt(np.prod(sizes + _UNSEEN_ROWS))
            promise = 1 + _WEIGHT_OF_GAINED * max(0, len(ones) - at_first) / left
            # Fewer rivals do not make two sizes one product. Only the leftovers' record can.
            factors = np.where(graph.is_opposed, promise, promise / share)
            higher = sigmoid(logit(graph.scores) + np.log(factors))
            scores = np.where(stays, graph.scores, higher.clip(max=BEST_OF_OTHERS))
            scored = replace(graph, scores=scores.astype(np.float32))
            raised = replace(self, compared=replace(self.compared, graph=scored))
        return raised

    def _sure_texts(self) -> tuple[set[int], set[int]]:
        """Those of each table that are more likely than not to have a partner."""
        sure = replace(self, compared=replace(self.compared, threshold=0.5)).assigned().values()
        return {link.one for _, link in sure}, {link.other for _, link in sure}


def _gain(link: Link) -> float:
    if link.place is None:
        return _GAIN_OF_A_YES
    return _GAIN_OF_A_COPY if link.score == 1 else link.score

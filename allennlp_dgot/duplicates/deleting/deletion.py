"""Which rows of a result go."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Optional

from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import Comparison
from allennlp_dgot.duplicates.deleting.cells import Cell, ComparedColumns
from allennlp_dgot.duplicates.deleting.judges import (
    SURE,
    SURELY_THE_SAME,
    Judge,
    by_meaning,
    by_spelling,
)
from allennlp_dgot.duplicates.deleting.selection import Member, Outcome, Scores, Selection
from allennlp_dgot.duplicates.editing.names import names_of
from allennlp_dgot.duplicates.grouping.grouping import GroupedRow, Grouping
from allennlp_dgot.duplicates.scoring.graph import Graph
from allennlp_dgot.text import tidy

Groups = dict[Hashable, list[GroupedRow]]


class Deleter:
    """For the groupings of one list under one set of options.

    The review page asks again after each change, so what a change leaves as it was is remembered.
    """

    def __init__(self, options: Options) -> None:
        surely_the_same = partial(by_meaning, bar=SURELY_THE_SAME)
        self._judge = Judge(by_spelling if options.compares_spelling else surely_the_same)
        # Without a model to judge it, a rewording needs a sure score.
        self._lowest = SURE if options.compares_spelling else 0
        self._cells: dict[int, list[Cell]] = {}
        self._latest: Optional[tuple[Comparison, Selection]] = None

    def outcome(self, grouping: Grouping) -> Outcome:
        """A row goes for one outside the list if it can, and else for one of its own that stays."""
        options, outside = grouping.options, _by_group(grouping.outside_rows())
        # Texts that are too long for the model have no score to go by.
        rows = grouping.long_rows() if options.deletes_on_score else grouping.own_rows(outside)
        groups, selection = _by_group(rows), self._selection(grouping.compared)
        columns = ComparedColumns(options.schema, grouping.rows.unnamed_columns)

        shared = [group for group in groups if group in outside]
        both = [*(groups[group] for group in shared), *(outside[group] for group in shared)]
        common = columns.shared_with(grouping.outside_headers or columns.others)
        members = _members(both, lambda each: common.cells(each.row), grouping)
        first = selection.against(list(zip(members, members[len(shared) :], strict=False)))

        left = ([row for row in own if row.place not in first.removed] for own in groups.values())
        several = [own for own in left if len(own) > 1]
        second = selection.within(_members(several, partial(self._cells_of, columns), grouping))

        removed = first.removed | second.removed
        if options.deletes_on_score:
            return Outcome(removed | grouping.all_but_one(), {})
        reasons = second.reasons | first.reasons
        return Outcome(removed, {at: why for at, why in reasons.items() if at not in removed})

    def _selection(self, compared: Comparison) -> Selection:
        if self._latest is None or self._latest[0] is not compared:
            scores = _scores(compared.graph, compared.threshold)
            self._latest = compared, Selection(scores, self._lowest, self._judge)
        return self._latest[1]

    def _cells_of(self, columns: ComparedColumns, own: GroupedRow) -> list[Cell]:
        if own.place not in self._cells:
            self._cells[own.place] = columns.cells(own.row)
        return self._cells[own.place]


def _by_group(rows: Iterable[GroupedRow]) -> Groups:
    groups: Groups = defaultdict(list)
    for row in rows:
        groups[row.group].append(row)
    return dict(groups)


def _scores(graph: Graph, threshold: float) -> Scores:
    scores: dict[int, dict[int, float]] = defaultdict(dict)
    places = graph.reaching(threshold)
    pairs, values = graph.pairs[places].tolist(), graph.scores[places].tolist()
    for (one, other), score in zip(pairs, values, strict=True):
        scores[one][other] = scores[other][one] = score
    return scores


def _members(
    groups: Sequence[list[GroupedRow]],
    cells_of: Callable[[GroupedRow], list[Cell]],
    grouping: Grouping,
) -> list[list[Member]]:
    members = [[Member(each, cells_of(each)) for each in rows] for rows in groups]
    if not (yeses := grouping.corrections.yeses):
        return members
    from scipy.cluster.hierarchy import DisjointSet

    # A yes is about two rows and their copies, and not about other rows that have their texts.
    with_text, at_place = defaultdict(list), {}
    for member in chain.from_iterable(members):
        with_text[tidy(member.row.text)].append(member)
        at_place[member.of.place] = member

    def named(text: str, name: Optional[str]) -> Hashable:
        rows = with_text.get(text, [])
        if (place := names_of(grouping.rows).place(text, name)) is not None:
            found = [at_place[place]] if place in at_place else []
        elif name is None:
            found = rows
        else:
            outside = [member for member in rows if member.of.place < 0]
            found = [member for member in outside if member.row.id == name] or outside
        return _cell_keys(found[0]) if found else (text, name)

    same = DisjointSet()
    for yes in yeses:
        one, other = named(yes.text1, yes.id1), named(yes.text2, yes.id2)
        same.add(one)
        same.add(other)
        same.merge(one, other)

    def confirmed(member: Member) -> Member:
        keys = _cell_keys(member)
        return replace(member, confirmed=same[keys]) if keys in same else member

    return [list(map(confirmed, own)) for own in members]


def _cell_keys(member: Member) -> Hashable:
    return tuple(cell.key for cell in member.cells)

"""Which rows of a result go."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from allennlp_dgot.duplicates.deleting.cells import ComparedColumns
from allennlp_dgot.duplicates.deleting.judges import (
    SURE,
    SURELY_THE_SAME,
    Judge,
    by_meaning,
    by_spelling,
)
from allennlp_dgot.duplicates.deleting.selection import Member, Outcome, Scores, Selection
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.grouping.grouping import GroupedRow, Grouping
from allennlp_dgot.duplicates.scoring.graph import Graph
from allennlp_dgot.text import tidy

Groups = dict[Hashable, list[GroupedRow]]


def deletion(grouping: Grouping) -> Outcome:
    """A row goes for one outside the list if it can, and else for one of the list that stays."""
    options, outside = grouping.options, _by_group(grouping.outside_rows())
    # Texts that are too long for the model have no score to go by.
    rows = grouping.long_rows() if options.deletes_on_score else grouping.own_rows(outside)
    groups = _by_group(rows)
    surely_the_same = partial(by_meaning, bar=SURELY_THE_SAME)
    judge = Judge(by_spelling if options.compares_spelling else surely_the_same)
    selection = Selection(_scores(grouping.compared.graph, grouping.compared.threshold), judge)
    columns = ComparedColumns(options.schema, grouping.rows.unnamed_columns)

    shared = [group for group in groups if group in outside]
    both = [*(groups[group] for group in shared), *(outside[group] for group in shared)]
    headers = grouping.outside_headers
    members = _members(both, columns.shared_with(headers or columns.others), grouping.corrections)
    first = selection.against(list(zip(members, members[len(shared) :], strict=False)))

    left = ([row for row in own if row.place not in first.removed] for own in groups.values())
    several = [own for own in left if len(own) > 1]
    second = selection.within(_members(several, columns, grouping.corrections))

    removed = first.removed | second.removed
    if options.deletes_on_score:
        return Outcome(removed | grouping.all_but_one(), {})
    reasons = second.reasons | first.reasons
    return Outcome(removed, {place: why for place, why in reasons.items() if place not in removed})


def _by_group(rows: Iterable[GroupedRow]) -> Groups:
    groups: Groups = defaultdict(list)
    for row in rows:
        groups[row.group].append(row)
    return dict(groups)


def _scores(graph: Graph, threshold: float) -> Scores:
    scores: dict[int, dict[int, float]] = defaultdict(dict)
    places = graph.reaching(min(threshold, SURE))
    pairs, values = graph.pairs[places].tolist(), graph.scores[places].tolist()
    for (one, other), score in zip(pairs, values, strict=True):
        scores[one][other] = scores[other][one] = score
    return scores


def _members(
    groups: Sequence[list[GroupedRow]], columns: ComparedColumns, corrections: Corrections
) -> list[list[Member]]:
    members = [[Member(each, columns.cells(each.row)) for each in rows] for rows in groups]
    if not (yeses := corrections.yeses):
        return members
    from scipy.cluster.hierarchy import DisjointSet

    # A yes is about two rows and their copies, and not about other rows that have their texts.
    with_text = defaultdict(list)
    for member in (member for own in members for member in own):
        with_text[tidy(member.row.text)].append(member)

    def named(text: str, name: object) -> Hashable:
        rows = with_text.get(text, [])
        found = [member for member in rows if member.row.id == name] or rows
        return _cell_keys(found[0]) if found else text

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

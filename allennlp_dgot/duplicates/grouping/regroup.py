"""Correcting groups that come without scores, such as those of a saved table or of an index."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.editing.edits import edited_groups, move_of_texts
from allennlp_dgot.duplicates.grouping.clustering import clusters_under
from allennlp_dgot.duplicates.scoring.graph import Graph


def regroup(
    heads: np.ndarray,
    numbers: Mapping[str, int],
    corrections: Corrections,
    old: Optional[np.ndarray] = None,
) -> np.ndarray:
    """The groups after some answers: a yes joins two groups, and a no splits one.

    `heads` holds the number of each distinct text's representative. In the result, texts of one
    group have the same number. `old` is that of `clusters_under`.
    """
    named, noes = [], Counter[int]()
    for answer in corrections.answers:
        ends = [numbers[text] for text in (answer.text1, answer.text2) if text in numbers]
        named += ends
        noes.update([] if answer.label else ends)
    touched = np.flatnonzero(np.isin(heads, heads[named]))
    members = defaultdict(list)
    for text in sorted(touched.tolist(), key=lambda text: (noes[text], heads[text] != text)):
        members[heads[text]].append(text)

    # Each text is linked with the first of its group and with the next. Its links are the weaker
    # the more noes it has, so that the most disputed texts are the ones to leave.
    links = {
        (min(text, other), max(text, other))
        for group in members.values()
        for before, text in zip(group, group[1:], strict=False)
        for other in (before, group[0])
    }
    pairs = np.array(sorted(links), np.int64).reshape(-1, 2)
    scores = np.array([1 / (1 + max(noes[one], noes[other])) for one, other in pairs.tolist()])
    groups = heads.copy()
    formed = clusters_under(corrections, Graph(len(heads), pairs, scores), 0.0, numbers, old)
    groups[touched] = formed[touched]
    return groups


def moves_in_index(
    own: Mapping[str, int],
    earlier: Mapping[str, int],
    has_earlier: Sequence[int],
    corrections: Corrections,
    last_group: int,
) -> dict[str, int]:
    """The texts of a list that the corrections move within an index, each with its new group.

    `own` has the group of each text of the list, in the order of its rows. `earlier` has the group
    of other texts of the index, and `has_earlier` lists the groups that hold such texts. Those
    never move. New groups get the numbers after `last_group`.
    """
    # One node stands for all the earlier texts of a group.
    anchors = sorted({*has_earlier, *earlier.values()})
    stated = np.array([*anchors, *own.values()], np.int64)
    numbers = {text: anchors.index(group) for text, group in earlier.items()}
    numbers |= {text: number for number, text in enumerate(own, len(anchors))}
    _, firsts, inverse = np.unique(stated, return_index=True, return_inverse=True)
    is_fixed = np.arange(len(stated)) < len(anchors)
    answered = regroup(firsts[inverse], numbers, corrections, stated * is_fixed)
    edits = (move_of_texts(edit, numbers) for edit in corrections.edits)
    labels = edited_groups(answered, edits, is_fixed).tolist()

    # A group's number stays with its earlier texts, or else with the most of its own.
    group_of = dict(zip(labels, anchors, strict=False))
    taken, unused = set(anchors), count(last_group + 1)
    for (label, group), _ in Counter(zip(labels, stated.tolist(), strict=True)).most_common():
        if label not in group_of and group not in taken:
            group_of[label] = group
            taken.add(group)
    moves = {}
    for (text, group), label in zip(own.items(), labels[len(anchors) :], strict=True):
        if label not in group_of:
            group_of[label] = next(unused)
        if group_of[label] != group:
            moves[text] = group_of[label]
    return moves

"""Applying answers to groups that come without scores, such as those of a saved table."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from allennlp_dgot.duplicates._corrections import Corrections, CorrectionsLike
from allennlp_dgot.duplicates._groups import Graph
from allennlp_dgot.text import tidy


def regroup(heads: np.ndarray, texts: Sequence[str], corrections: CorrectionsLike) -> np.ndarray:
    """The groups after some answers: a yes joins two groups, and a no splits one.

    `heads` holds the number of each distinct text's representative. In the result, texts of one
    group have the same number.
    """
    answers = Corrections(corrections)
    numbers = {tidy(text): number for number, text in enumerate(texts)} if answers.answers else {}
    named, noes = [], Counter[int]()
    for answer in answers.answers:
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
    groups[touched] = answers.groups(Graph(len(heads), pairs, scores), 0.0, numbers)[touched]
    return groups

"""Lists with known groups, and how well a ranking or a grouping finds those."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from allennlp_dgot.inputs import read_pairs
from allennlp_dgot.text import tidy

Labelled = tuple[list[str], np.ndarray]
"""Texts, and the number of each one's group."""


def records(path: Path) -> list[dict]:
    with open(path, encoding="utf-8") as file:
        return list(map(json.loads, file))


def linked(*files: Path) -> DisjointSet:
    """Two texts are duplicates if a chain of labelled ones joins them."""
    sets = DisjointSet()
    for pair in (pair for file in files for pair in read_pairs(file)):
        first, second = tidy(pair.text1), tidy(pair.text2)
        sets.add(first)
        sets.add(second)
        if pair.label:
            sets.merge(first, second)
    return sets


def labelled(texts: Iterable[str], sets: DisjointSet) -> Labelled:
    texts, numbers = list(texts), {}
    return texts, np.array([numbers.setdefault(sets[text], len(numbers)) for text in texts])


def some_groups(sets: DisjointSet, size: int, thinned: float = 0) -> Labelled:
    """Whole groups until there are `size` texts. Of a share `thinned`, only one text is kept."""
    groups, texts = sorted(map(sorted, sets.subsets())), []
    random.Random(0).shuffle(groups)
    for number, group in enumerate(groups):
        if len(texts) < size:
            texts += group[:1] if random.Random(number).random() < thinned else group
    return labelled(texts, sets)


def pairs_within(groups: Iterable) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(groups).values())


def average_precision(pairs: np.ndarray, truth: np.ndarray) -> float:
    """Of pairs, best first. A true pair that is not among them counts as precision 0."""
    hits = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    precisions = hits.cumsum() / np.arange(1, len(hits) + 1)
    return precisions[hits].sum() / pairs_within(truth.tolist())


def pairwise_figures(groups: Sequence[int], truth: np.ndarray) -> dict[str, float]:
    right = pairs_within(zip(groups, truth.tolist(), strict=True))
    found, true = pairs_within(groups), pairs_within(truth.tolist())
    return {
        "precision": right / max(found, 1),
        "recall": right / true,
        "f1": 2 * right / (found + true),
    }

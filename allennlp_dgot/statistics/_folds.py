"""Cross-validation in which no text is on both sides of a split."""

from collections import defaultdict, deque

import numpy as np

Fold = tuple[np.ndarray, np.ndarray]
"""The indices of the pairs to learn from, and of those to test on."""

_LEAST_SHARE = 0.6


def disjoint_folds(pairs: np.ndarray, fewest: int, most: int) -> list[Fold]:
    """`pairs` holds two numbers of texts a row. Each pair is tested once.

    Pairs that share texts lie together where they can. Where they cannot, as when all are linked,
    a fold learns only from pairs that have none of its texts; smaller folds then lose fewer.
    """
    order, count = _breadth_first(pairs), fewest
    while True:
        tests = np.array_split(order, min(count, len(pairs)))
        folds = [(np.flatnonzero(~np.isin(pairs, pairs[t]).any(axis=1)), t) for t in tests]
        if count >= most or np.mean([len(train) for train, _ in folds]) >= _LEAST_SHARE * len(
            pairs
        ):
            return folds
        count = min(2 * count, most)


def _breadth_first(pairs: np.ndarray) -> np.ndarray:
    shuffled, rows = np.random.default_rng(0).permutation(len(pairs)).tolist(), pairs.tolist()
    holding = defaultdict(list)
    for index in shuffled:
        for text in rows[index]:
            holding[text].append(index)
    order: dict[int, None] = {}
    for start in shuffled:
        waiting = deque(rows[start])
        while waiting:
            for index in holding.pop(waiting.popleft(), ()):
                order[index] = None
                waiting += rows[index]
    return np.array(list(order))

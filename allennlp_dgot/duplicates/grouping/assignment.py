"""The matching of greatest weight in a sparse bipartite graph."""

import numpy as np


def best_assignment(rows: np.ndarray, columns: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """The chosen edges. Gains are positive, and any row or column may stay alone."""
    left, chosen = np.arange(len(gains)), []
    # An edge that outweighs the best rivals at its two ends together is in the best matching.
    while len(left):
        rivals = sum(_best_rival(side[left], gains[left]) for side in (rows, columns))
        sure = left[gains[left] > rivals]
        chosen.append(sure)
        left = left[~np.isin(rows[left], rows[sure]) & ~np.isin(columns[left], columns[sure])]
        if len(sure) * 1000 <= len(left):
            break
    if len(left):
        chosen.append(left[_solved(rows[left], columns[left], gains[left])])
    return np.concatenate([left[:0], *chosen])


def _best_rival(ends: np.ndarray, gains: np.ndarray) -> np.ndarray:
    order = np.lexsort((-gains, ends))
    ends, ranked = np.append(ends[order], -1), np.append(gains[order], 0)
    first = np.searchsorted(ends[:-1], ends[:-1])
    rival, rivals = first + (first == np.arange(len(order))), np.empty(len(order))
    rivals[order] = np.where(ends[rival] == ends[:-1], ranked[rival], 0)
    return rivals


def _solved(rows: np.ndarray, columns: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Jonker and Volgenant's solver wants a full matching, so each end gets a stand-in."""
    from lap import lapmod

    rows, columns = (np.unique(side, return_inverse=True)[1] for side in (rows, columns))
    m, n = rows.max() + 1, columns.max() + 1
    ones = np.concatenate([rows, np.arange(m), m + np.arange(n), m + columns])
    others = np.concatenate([columns, n + np.arange(m), np.arange(n), n + rows])
    # Whole numbers, since the solver can cycle on differences that are rounding errors.
    steps = np.ceil(gains * 5e5 / max(gains.max(), 1))
    costs = steps.max() + 1 - np.concatenate([steps, np.zeros(len(ones) - len(steps))])
    order = np.lexsort((others, ones))
    starts = np.searchsorted(ones[order], np.arange(m + n + 1))
    partners, _ = lapmod(m + n, costs[order], starts, others[order], return_cost=False)
    return np.flatnonzero(partners[rows] == columns)

"""The matching of greatest weight in a sparse bipartite graph."""

import numpy as np

# The solver's time grows with the square of the rows, even where few of them compete. So it gets
# whole connected components, about this many edges at a time.
_EDGES_AT_A_TIME = 2000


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
    for part in _independent_parts(rows[left], columns[left]) if len(left) else ():
        edges = left[part]
        chosen.append(edges[_solved(rows[edges], columns[edges], gains[edges])])
    return np.concatenate([left[:0], *chosen])


def _best_rival(ends: np.ndarray, gains: np.ndarray) -> np.ndarray:
    order = np.lexsort((-gains, ends))
    ends, ranked = np.append(ends[order], -1), np.append(gains[order], 0)
    first = np.searchsorted(ends[:-1], ends[:-1])
    rival, rivals = first + (first == np.arange(len(order))), np.empty(len(order))
    rivals[order] = np.where(ends[rival] == ends[:-1], ranked[rival], 0)
    return rivals


def _independent_parts(rows: np.ndarray, columns: np.ndarray) -> list[np.ndarray]:
    """The edges, in sets that share no row and no column."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = rows, rows.max() + 1 + columns
    size = ends[1].max() + 1
    graph = coo_array((np.ones(len(rows)), ends), shape=(size, size))
    components = connected_components(graph, directed=False)[1][rows]
    order = np.argsort(components, kind="stable")
    starts = np.searchsorted(components[order], components[order][::_EDGES_AT_A_TIME])
    return np.split(order, np.unique(starts)[1:])


def _solved(rows: np.ndarray, columns: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """The solver gives every row a partner, so each gets a column of its own that gains nothing."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    rows, columns = (np.unique(side, return_inverse=True)[1] for side in (rows, columns))
    alone = np.arange(rows.max() + 1)
    ends = np.concatenate([[rows, columns], [alone, columns.max() + 1 + alone]], axis=1)
    # Whole numbers, since the solver can cycle on differences that are rounding errors.
    steps = np.ceil(gains * 5e5 / max(gains.max(), 1))
    costs = steps.max() + 1 - np.concatenate([steps, np.zeros(len(alone))])
    _, partners = min_weight_full_bipartite_matching(csr_array((costs, ends.astype(np.int32))))
    return np.flatnonzero(partners[rows] == columns)

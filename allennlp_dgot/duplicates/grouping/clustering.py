"""Agglomerative clustering of a sparse graph of scores.

SciPy's needs the distance of every pair, and knows no pairs that must stay apart.
"""

from collections.abc import Mapping
from typing import Optional

import numpy as np
from numpy.typing import ArrayLike

from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.scoring.graph import LEAST_WEIGHT, Graph, Linkage


def clusters_under(
    corrections: Corrections,
    graph: Graph,
    threshold: float,
    numbers: Mapping[str, int],
    old: Optional[np.ndarray] = None,
) -> np.ndarray:
    """The graph's groups under some answers. Texts with an `old` group above 0 stay in it."""
    is_fixed = np.zeros(graph.size, bool) if old is None else old > 0
    start = corrections.confirmed(graph.size, numbers, old)
    return clusters(graph, threshold, start, corrections.parted(numbers), is_fixed)


def clusters(
    graph: Graph, threshold: float, start: np.ndarray, apart: np.ndarray, is_fixed: np.ndarray
) -> np.ndarray:
    """For each text, the number of one text of its group.

    `start` holds groups of that form to begin with, and `apart` pairs that may share none. No
    two groups with fixed texts merge. In each round, all that are each other's best do.
    """
    if graph.linkage is Linkage.TREE:
        start = _with_leaves(graph, threshold, start, apart, is_fixed)
    group, is_open = start, np.zeros(graph.size, bool)
    is_open[group[graph.pairs[graph.scores >= threshold]]] = True
    kept = np.logical_and(*is_open[group][graph.pairs.T])
    if graph.linkage is Linkage.SINGLE and graph.is_apart is not None:
        kept &= (graph.scores >= threshold) | graph.is_apart
    weights = np.ones(kept.sum()) if graph.weights is None else graph.weights[kept]
    values = graph.scores[kept]
    if graph.is_apart is not None:
        values = np.where(graph.is_apart[kept] & (values < threshold), -np.inf, values)
    links = np.concatenate([graph.pairs[kept], apart])
    values = np.concatenate([values * weights, np.full(len(apart), -np.inf)])
    # For each link, the number of its scored pairs and the sum of their weights.
    counts = np.stack([np.ones(len(links)), np.append(weights, np.ones(len(apart)))], axis=1)
    while len(links):
        links, values, counts = _merged(graph, group[links], values, counts)
        alike = _likeness(graph, group, links, values, counts)
        has_fixed = np.bincount(group[is_fixed], minlength=graph.size) > 0
        strong = np.flatnonzero((alike >= np.float32(threshold)) & ~has_fixed[links].all(axis=1))
        # Ties fall as if by chance, so that a crowd of equals halves in each round.
        chance = (links[strong] @ [0x9E3779B1, 0x85EBCA77]) ** 2 % 1_000_003
        ranked = links[strong[np.lexsort((chance, -alike[strong]))]]
        best = np.full(graph.size, len(ranked))
        np.minimum.at(best, ranked.ravel(), np.arange(len(ranked)).repeat(2))
        mutual = ranked[best[ranked[:, 0]] == best[ranked[:, 1]]]
        renamed = np.arange(graph.size)
        renamed[mutual[:, 1]] = mutual[:, 0]
        group = renamed[group]
        # A group with no strong link now will never have one.
        kept = (best[links] < len(ranked)).all(axis=1)
        links, values, counts = links[kept], values[kept], counts[kept]
    return group


def _merged(
    graph: Graph, links: np.ndarray, values: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One link between each two groups, with the sum or the lowest of its scores."""
    low, high = np.minimum(*links.T), np.maximum(*links.T)
    between = low != high
    keys, owners = np.unique((low * graph.size + high)[between], return_inverse=True)
    totals = np.full(len(keys), np.inf if graph.linkage is Linkage.COMPLETE else 0.0)
    (np.minimum if graph.linkage is Linkage.COMPLETE else np.add).at(
        totals, owners, values[between]
    )
    links = np.stack(np.divmod(keys, graph.size), axis=1)
    sums = [np.bincount(owners, own, len(keys)) for own in counts[between].T]
    return links, totals, np.stack(sums, axis=1)


def _likeness(
    graph: Graph, group: np.ndarray, links: np.ndarray, values: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    scored, weights = counts.T
    if graph.linkage is Linkage.SINGLE:
        return values / weights
    sizes = np.bincount(group, minlength=graph.size)[links]
    floors = (np.bincount(group, graph.floors, graph.size)[links] / sizes).min(axis=1)
    missing = (sizes.prod(axis=1) - scored).clip(min=0)
    if graph.linkage is Linkage.COMPLETE:
        return np.where(missing > 0, np.minimum(values, floors), values)
    missing = missing * (1 if graph.weights is None else LEAST_WEIGHT)
    return (values + missing * np.minimum(floors, values / weights).clip(0)) / (weights + missing)


def _with_leaves(
    graph: Graph, threshold: float, start: np.ndarray, apart: np.ndarray, is_fixed: np.ndarray
) -> np.ndarray:
    """A text outside the sample of a tree has one link, and follows it."""
    is_free = np.bincount(start, minlength=graph.size)[start] == 1
    is_free[apart] = False
    is_leaf = is_free & ~is_fixed & (np.bincount(graph.pairs.ravel(), minlength=graph.size) == 1)
    start, strong = start.copy(), graph.pairs[graph.scores >= threshold]
    for leaves, homes in (strong.T, strong.T[::-1]):
        follows = is_leaf[leaves] & ~is_leaf[homes]
        start[leaves[follows]] = start[homes[follows]]
    return start


def spanning_links(
    graph: Graph, group: np.ndarray, threshold: float, start: np.ndarray
) -> np.ndarray:
    """The places of the unchecked pairs that the groups need in order to hold together.

    They are those of a minimum spanning forest, in which checked pairs are taken first, and among
    the others the best. Texts that share a group of `start` need no link.
    """
    first, second = group[graph.pairs.T]
    places = graph.best_first(np.flatnonzero((first == second) & (graph.scores >= threshold)))
    if not len(due := graph.unchecked(places)):
        return due
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    places = np.concatenate([np.setdiff1d(places, due, assume_unique=True), due])
    # Several pairs may link the same two groups of `start`, and SciPy would add their ranks.
    ends, ranks = np.unique(np.sort(start[graph.pairs[places]]), axis=0, return_index=True)
    matrix = coo_array((ranks + 1.0, ends.T.astype(np.int32)), (graph.size, graph.size))
    return graph.unchecked(places[minimum_spanning_tree(matrix).data.astype(np.int64) - 1])


def components(size: int, pairs: ArrayLike) -> np.ndarray:
    """For each of `size` texts, the lowest number that `pairs` connect it to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = np.array(pairs, np.int32).reshape(-1, 2).T
    matrix = coo_array((np.ones(ends.shape[1]), ends), (size, size))
    return first_of_groups(connected_components(matrix, directed=False)[1], np.arange(size))


def centrality(graph: Graph, group: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each text's summed score with the rows of its group, where text i has `counts[i]`."""
    within = group[graph.pairs[:, 0]] == group[graph.pairs[:, 1]]
    pairs, scores = graph.pairs[within], graph.scores[within]
    weights = scores[:, None] * counts[pairs[:, ::-1]]
    return counts + np.bincount(pairs.ravel(), weights.ravel(), graph.size)


def first_of_groups(group: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each text, the text of its group that comes first in `order`."""
    best = np.full(group.max(initial=0) + 1, len(order))
    np.minimum.at(best, group[order], np.arange(len(order)))
    return order[best[group]]

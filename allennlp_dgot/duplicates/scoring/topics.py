"""Topics: average-link clustering of vectors that have moved towards their neighbours."""

import numpy as np

from allennlp_dgot.duplicates.blocking.neighbours import (
    cosines,
    distinct_pairs,
    exact_nearest,
    in_parts,
)
from allennlp_dgot.duplicates.scoring.graph import Graph, Linkage
from allennlp_dgot.inference.runtime import unit

# The topics of a longer list are those of a sample, and so do not get finer as the list grows.
MOST_LANDMARKS = 5000
_NEIGHBOURS, _TEXTS_FOR_A_NEIGHBOUR, _STEPS = 10, 60, 2
_LEAST_COSINE = 0.35
# Smoothing raises all cosines, and a short list gets little of it.
_CUT_OFFS = (0.4, 0.68)


def topic_graph(vectors: np.ndarray, candidates: int) -> tuple[Graph, float]:
    """With the cut-off."""
    size = len(vectors)
    chosen = np.sort(np.random.default_rng(0).permutation(size)[:MOST_LANDMARKS])
    landmarks, count = vectors[chosen], min(_NEIGHBOURS, len(chosen) // _TEXTS_FOR_A_NEIGHBOUR)
    # What all texts share is the list's domain, and no topic.
    centre = landmarks.mean(axis=0) * len(chosen) / (len(chosen) + 100)
    alike, near = exact_nearest(landmarks, landmarks, max(count, candidates) + 1)
    moved = before = unit(landmarks - centre)
    for _ in range(_STEPS):
        before, moved = moved, _smoothed(moved, alike[:, : count + 1], near[:, : count + 1])
    rows = np.arange(len(chosen)).repeat(near.shape[1])
    pairs, heights = _joins(moved, np.stack([rows, near.ravel()], axis=1))
    parts = [(chosen[pairs], 0.9 * heights + 0.1 * cosines(moved, pairs))]
    for some in in_parts(np.setdiff1d(np.arange(size), chosen)):
        alike, near = exact_nearest(vectors[some], landmarks, count)
        own = unit(unit(vectors[some] - centre) + count * _smoothed(before, alike, near))
        fits = np.einsum("ij,ikj->ik", own, moved[near])
        homes = chosen[near[np.arange(len(some)), fits.argmax(axis=1)]]
        parts.append((np.sort(np.stack([some, homes], axis=1)), fits.max(axis=1)))
    pairs, scores = map(np.concatenate, zip(*parts, strict=True))
    scores = scores.clip(0, 0.9999).astype(np.float32)
    graph = Graph(size, pairs.astype(np.int32), scores, Linkage.TREE)
    return graph, round(float(np.interp(count, (0, 5), _CUT_OFFS)), 2)


def _smoothed(vectors: np.ndarray, alike: np.ndarray, near: np.ndarray) -> np.ndarray:
    return unit(np.einsum("ik,ikj->ij", (alike >= _LEAST_COSINE).astype(np.float32), vectors[near]))


def _joins(vectors: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`pairs` and one for each merge, with the mean cosine of the two groups that join each."""
    from scipy.cluster.hierarchy import cophenet, linkage
    from scipy.spatial.distance import squareform

    size = len(vectors)
    if size < 2:
        return np.empty((0, 2), np.int64), np.empty(0, np.float32)
    tree = linkage(squareform(1 - vectors @ vectors.T, checks=False).clip(0), "average")
    # A text of each group stands for it, and the new group keeps the first one's.
    leaves, merges = list(range(size)), []
    for one, other in tree[:, :2].astype(int).tolist():
        merges.append((leaves[one], leaves[other]))
        leaves.append(leaves[one])
    pairs = distinct_pairs(size, pairs, np.array(merges))
    low, high = pairs.T.astype(np.int64)
    # The places of the pairs in a condensed matrix, by the formula in the docs of `pdist`.
    return pairs, 1 - cophenet(tree)[size * low + high - (low + 2) * (low + 1) // 2]

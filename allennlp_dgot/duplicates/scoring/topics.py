"""Topics: average-link clustering of vectors that have moved towards their neighbours."""

import numpy as np

from allennlp_dgot.duplicates.blocking.neighbours import (
    cosines,
    distinct_pairs,
    exact_nearest,
    in_parts,
)
from allennlp_dgot.duplicates.scoring.graph import Graph
from allennlp_dgot.inference.runtime import unit

# The topics of a longer list are those of a sample, and so do not get finer as the list grows.
MOST_LANDMARKS = 5000
_NEIGHBOURS, _TEXTS_FOR_A_NEIGHBOUR, _STEPS = 10, 60, 2
_LEAST_COSINE = 0.35
# Smoothing raises all cosines, and a short list gets little of it.
_CUT_OFFS = (0.4, 0.68)


class TopicGraph(Graph):
    """A pair's score is mostly the height at which its texts join, so any pair speaks for all."""

    def groups(
        self, threshold: float, start: np.ndarray, apart: np.ndarray, is_fixed: np.ndarray
    ) -> np.ndarray:
        # A text outside the sample has one link, and follows it.
        is_free = np.bincount(start, minlength=self.size)[start] == 1
        is_free[apart] = False
        is_leaf = is_free & ~is_fixed & (np.bincount(self.pairs.ravel(), minlength=self.size) == 1)
        start, strong = start.copy(), self.pairs[self.scores >= threshold]
        for leaves, homes in (strong.T, strong.T[::-1]):
            follows = is_leaf[leaves] & ~is_leaf[homes]
            start[leaves[follows]] = start[homes[follows]]
        return super().groups(threshold, start, apart, is_fixed)

    @property
    def floors(self) -> np.ndarray:
        return np.ones(self.size)

    def capped(self, threshold: float) -> int:
        return 0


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
    graph = TopicGraph(size, pairs.astype(np.int32), scores.clip(0, 0.9999).astype(np.float32))
    return graph, round(float(np.interp(count, (0, 5), _CUT_OFFS)), 2)


def _smoothed(vectors: np.ndarray, alike: np.ndarray, near: np.ndarray) -> np.ndarray:
    return unit(np.einsum("ik,ikj->ij", (alike >= _LEAST_COSINE).astype(np.float32), vectors[near]))


def _joins(vectors: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`pairs` and one for each merge, with the mean cosine of the two groups that join each."""
    means, sizes = vectors.copy(), np.ones((len(vectors), 1), np.float32)
    alive, rounds = np.arange(len(vectors)), []
    while len(alive) > 1:
        alike, near = exact_nearest(means[alive], means[alive], 3)
        # A group's own mean need not be its nearest.
        rank = (near[:, 0] == np.arange(len(alive))).astype(int)[:, None]
        alike, near = (np.take_along_axis(each, rank, 1)[:, 0] for each in (alike, near))
        own = np.arange(len(alive))
        first = np.flatnonzero((near[near] == own) & (own < near))
        # Ties can leave no two groups that are each other's nearest.
        first = first if len(first) else np.array([alike.argmax()])
        one, other = alive[first], alive[near[first]]
        rounds.append((np.stack([one, other], axis=1), alike[first]))
        total = sizes[one] + sizes[other]
        means[one] = (means[one] * sizes[one] + means[other] * sizes[other]) / total
        sizes[one], alive = total, np.delete(alive, near[first])
    pairs = distinct_pairs(len(vectors), pairs, *(merges for merges, _ in rounds))
    ends, waiting, heights = pairs, np.arange(len(pairs)), np.zeros(len(pairs), np.float32)
    for merges, values in rounds:
        renamed, height = np.arange(len(vectors)), np.zeros(len(vectors), np.float32)
        renamed[merges[:, 1]], height[merges[:, 0]] = merges[:, 0], values
        ends = renamed[ends]
        is_joined = ends[:, 0] == ends[:, 1]
        heights[waiting[is_joined]] = height[ends[is_joined, 0]]
        ends, waiting = ends[~is_joined], waiting[~is_joined]
    return pairs, heights

"""Labelled pairs from groups of texts. Nearly all pairs of a list are too easy to tell anything."""

from collections.abc import Sequence

import numpy as np

from allennlp_dgot.inference import counted, load

NEIGHBOURS = 5

_MOST_QUERIES = 5000
_TEXTS_AT_A_TIME = 2048
_CELLS_AT_A_TIME = 8_000_000


def pairs_of_groups(
    texts: Sequence[str], groups: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """At most `most` pairs of indices, and for how many pairs each stands.

    Each text is paired with some of its own group and with the nearest of other groups. Where that
    gives too many, each kind has a right to half of `most`.
    """
    draw = np.random.default_rng(0)
    queries = draw.permutation(len(texts))[:_MOST_QUERIES]
    same, other = _within(groups, draw), _nearest_outside(texts, groups, queries)
    kept = min(len(same), max(most // 2, most - len(other)))
    same_kept, other_kept = draw.permutation(same)[:kept], draw.permutation(other)[: most - kept]
    weights = len(same) / kept, len(other) / len(other_kept) * len(texts) / len(queries)
    return np.vstack([same_kept, other_kept]), np.repeat(weights, [kept, len(other_kept)])


def _distinct(pairs: list[np.ndarray]) -> np.ndarray:
    joined = np.vstack(pairs)
    return joined[np.unique(np.sort(joined, axis=1), axis=0, return_index=True)[1]]


def _within(groups: np.ndarray, draw: np.random.Generator) -> np.ndarray:
    """Each group stands in a ring, in random order, and each text takes those that follow it."""
    order = np.lexsort((draw.random(len(groups)), groups))
    starts, sizes = (
        np.searchsorted(groups[order], groups[order]),
        np.bincount(groups)[groups[order]],
    )
    places = np.arange(len(order)) - starts
    return _distinct(
        [
            np.stack([order, order[starts + (places + step) % sizes]], axis=1)[sizes > step]
            for step in range(1, NEIGHBOURS + 1)
        ]
    )


def _nearest_outside(texts: Sequence[str], groups: np.ndarray, queries: np.ndarray) -> np.ndarray:
    # One encoder for every model, so that all are measured on the same pairs.
    scorer = load("fast")
    batches = np.array_split(np.arange(len(texts)), len(texts) // _TEXTS_AT_A_TIME + 1)
    vectors = np.vstack(
        [
            scorer.encode([texts[index] for index in batch]).summaries
            for batch in counted(batches, True, "Pairing", "texts", len(texts))
        ]
    )
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    count, pairs = min(NEIGHBOURS, len(texts) - 1), []
    for some in np.array_split(queries, len(queries) * len(texts) // _CELLS_AT_A_TIME + 1):
        distances = np.where(groups[some, None] == groups, np.inf, -vectors[some] @ vectors.T)
        nearest = distances.argpartition(count - 1, axis=1)[:, :count]
        found = np.stack([some.repeat(count), nearest.ravel()], axis=1)
        pairs.append(found[groups[found[:, 0]] != groups[found[:, 1]]])
    return _distinct(pairs)

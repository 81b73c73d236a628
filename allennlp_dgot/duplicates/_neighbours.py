"""Candidates for duplicates: pairs of texts that are near by cosine."""

from collections.abc import Iterator
from typing import Any, Optional

import numpy as np

from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import progress

# Exact search takes quadratic time, and passes the graph's at about this many vectors.
_MOST_FOR_EXACT_SEARCH = 20_000
_GRAPH_DEGREE = 16
_GRAPH_BREADTH = 64
_AT_A_TIME = 4096
# Multiples of `count`, to which a text is searched in turn while its neighbours stay near.
_DEPTHS = (1, 4, 16)
_SAMPLE = 1000


def near_pairs(vectors: np.ndarray, count: int, bank_start: Optional[int] = None) -> np.ndarray:
    """Sorted keys of pairs: the lower number times the number of vectors, plus the higher one.

    With `bank_start`, each earlier vector gets its `count` nearest from there on. Without it,
    `count` is an average: each gets its nearest half of that, and the nearest of all other pairs
    fill the rest, since a question that was asked 90 times has 89 duplicates.
    """
    size = len(vectors)
    index = _Index(vectors, bank_start)
    if bank_start:
        found = index.nearest(np.arange(bank_start), count)
        parts = [(own[:, None] * size + others)[others >= 0] for own, _, others in found]
        return np.sort(np.concatenate(parts))
    keys, priorities = map(np.concatenate, zip(*_offers(index, size, count), strict=True))
    keys = keys[np.argsort(-priorities, kind="stable")]
    distinct, first = np.unique(keys, return_index=True)
    return np.sort(distinct[np.argsort(first)[: count * size]])


def _offers(index: "_Index", size: int, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Keys with their cosines, which are infinite for the pairs that every text is sure of."""
    cutoff, texts = index.cosine_with_more(2 * count), np.arange(size)
    for depth in _DEPTHS:
        unfinished = []
        for own, cosines, others in index.nearest(texts, depth * count):
            unfinished.append(own[cosines[:, -1] > cutoff])
            is_offered = (others >= 0) & ((cosines > cutoff) | (depth == 1))
            cosines[:, : -(-count // 2)] = np.inf
            low, high = np.minimum(own[:, None], others), np.maximum(own[:, None], others)
            yield (low * size + high)[is_offered], cosines[is_offered]
        texts = np.concatenate([texts[:0], *unfinished])


def _in_parts(rows: np.ndarray) -> Iterator[np.ndarray]:
    return (rows[start : start + _AT_A_TIME] for start in range(0, len(rows), _AT_A_TIME))


class _Index:
    def __init__(self, vectors: np.ndarray, bank_start: Optional[int]) -> None:
        try:
            import faiss
        except ModuleNotFoundError as error:
            raise InputError("finding duplicates needs faiss: pip install faiss-cpu") from error

        self._vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        self._start = bank_start or 0
        indexed, width = self._vectors[self._start :], vectors.shape[1]
        self._index: Any
        if min(len(indexed), bank_start or len(indexed)) <= _MOST_FOR_EXACT_SEARCH:
            self._index = faiss.IndexFlatIP(width)
        else:
            self._index = faiss.IndexHNSWFlat(width, _GRAPH_DEGREE, faiss.METRIC_INNER_PRODUCT)
            self._index.hnsw.efConstruction = _GRAPH_BREADTH
        with progress("Indexing", "texts", len(indexed)) as bar:
            for part in _in_parts(indexed):
                self._index.add(part)
                bar.update(len(part))

    def nearest(self, texts: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, ...]]:
        """Some texts at a time, with the cosines and numbers of their nearest others; -1 pads."""
        wanted = min(count, self._index.ntotal) + 1
        if hasattr(self._index, "hnsw"):
            self._index.hnsw.efSearch = max(_GRAPH_BREADTH, wanted)
        with progress("Searching", "texts", len(texts)) as bar:
            for own in _in_parts(texts):
                cosines, found = self._index.search(self._vectors[own], wanted)
                others = np.where(found < 0, -1, found + self._start)
                cosines[found < 0] = -np.inf
                # Each row loses the text itself, or else its farthest.
                kept = np.argsort(others == own[:, None], axis=1, kind="stable")[:, :-1]
                yield own, *(np.take_along_axis(each, kept, 1) for each in (cosines, others))
                bar.update(len(own))

    def cosine_with_more(self, count: int) -> float:
        """From a sample, the cosine above which an average text has `count` others."""
        sample = self._vectors[:: -(-len(self._vectors) // _SAMPLE)]
        wanted, best = (count + 1) * len(sample), np.empty(0, np.float32)
        for part in _in_parts(self._vectors):
            best = np.concatenate([best, (sample @ part.T).ravel()])
            best = np.partition(best, -min(wanted, len(best)))[-wanted:]
        return float(best.min()) if count < len(self._vectors) - 1 else -np.inf

"""Candidates for duplicates: pairs of texts that are near by cosine. Vectors have unit length."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from allennlp_dgot._parallel import in_clean_process
from allennlp_dgot.inference import progress

# Exact search takes quadratic time, and passes the inverted file's at about this many vectors.
_MOST_FOR_EXACT_SEARCH = 20_000
_MOST_FOR_FINE_SEARCH = 200_000
_CELLS_SEARCHED = 12
# Where each text needs only a few neighbours, fewer cells are searched.
_CELLS_A_NEIGHBOUR = 3
# So many times the wanted neighbours are taken from the coarse codes.
_REFINED = 3
_AT_A_TIME = 4096
_COSINES_AT_A_TIME = 1 << 22
# Multiples of `count`, to which a text is searched in turn while its neighbours stay near.
_DEPTHS = (1, 4, 16)
_SAMPLE = 500
_NEAR_COPY_COSINE, _MOST_NEAR_COPIES, _MOST_FOR_NEAR_COPIES = 0.85, 100, 5000


def cosines(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    parts = (np.einsum("ij,ij->i", *vectors[some.T]) for some in in_parts(pairs, 512))
    return np.concatenate([np.empty(0, np.float32), *parts])


def distinct_pairs(size: int, *parts: np.ndarray) -> np.ndarray:
    """Each pair of two texts once, with the lower number first, sorted."""
    keys = np.concatenate([_keys(size, *part[part[:, 0] != part[:, 1]].T) for part in parts])
    keys.sort()
    return _pairs(size, keys[np.diff(keys, prepend=-1) > 0])


def places_of(pairs: np.ndarray, among: np.ndarray, size: int) -> np.ndarray:
    """Where each pair stands in `among`, which has the form of `distinct_pairs`."""
    return np.searchsorted(_keys(size, *among.T), _keys(size, *pairs.T))


def places_among(pairs: np.ndarray, among: np.ndarray, size: int) -> np.ndarray:
    """Like `places_of`, in any order of `among`, and with -1 for a pair that is not there."""
    if not len(among):
        return np.full(len(pairs), -1)
    keys, wanted = _keys(size, *among.T), _keys(size, *pairs.T)
    order = np.argsort(keys, kind="stable")
    places = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
    return np.where(keys[places] == wanted, places, -1)


def in_parts(rows: np.ndarray, size: int = _AT_A_TIME) -> Iterator[np.ndarray]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def exact_nearest(queries: np.ndarray, among: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """For each query, the cosines and the numbers of its `count` nearest, best first."""
    count, found = min(count, len(among)), []
    for some in in_parts(queries, max(1, _COSINES_AT_A_TIME // len(among))):
        # After a product BLAS's threads spin for a while, on the cores that the model needs next.
        alike = np.einsum("ij,kj->ik", some, among) if len(queries) == 1 else some @ among.T
        best = np.argpartition(alike, -count, axis=1)[:, -count:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(alike, best, 1)), 1)
        found.append((np.take_along_axis(alike, best, 1), best))
    return tuple(map(np.concatenate, zip(*found, strict=True)))


def near_pairs(vectors: np.ndarray, count: int) -> np.ndarray:
    """`count` pairs a text, on average, in the form of `distinct_pairs`.

    Each text gets its nearest half of that, and the nearest of all other pairs fill the rest, since
    a question that was asked 90 times has 89 duplicates.
    """
    if len(vectors) <= 2 * count + 1:
        return np.stack(np.triu_indices(len(vectors), 1), axis=1).astype(np.int32)
    return _run(_near_pairs, len(vectors) <= _MOST_FOR_EXACT_SEARCH, vectors, count)


def near_copy_pairs(vectors: np.ndarray) -> np.ndarray:
    """The pairs of nearly equal texts, so that each row of a large group meets the one that stays.

    A long list gets none, since `near_pairs` has enough pairs to spare there.
    """
    if not 1 < len(vectors) <= _MOST_FOR_NEAR_COPIES:
        return np.empty((0, 2), np.int64)
    alike, others = exact_nearest(vectors, vectors, _MOST_NEAR_COPIES)
    texts, ranks = np.nonzero(alike >= _NEAR_COPY_COSINE)
    return np.stack([texts, others[texts, ranks]], axis=1)


def nearest_pairs(queries: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    """Each query's number with that of each of its `count` nearest."""
    is_exact = len(queries) * len(among) <= _MOST_FOR_EXACT_SEARCH**2
    return _run(_nearest_pairs, is_exact, queries, among, count)


def _run(search: Callable[..., np.ndarray], is_exact: bool, *arguments: Any) -> np.ndarray:
    # faiss and torch each bring an OpenMP, and on macOS two of them end the process.
    if not is_exact and (sys.platform == "darwin" or "torch" in sys.modules):
        return in_clean_process(search, is_exact, *arguments)
    return search(is_exact, *arguments)


def _keys(size: int, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.minimum(one, other).astype(np.int64) * size + np.maximum(one, other)


def _pairs(size: int, keys: np.ndarray) -> np.ndarray:
    return np.stack([side.astype(np.int32) for side in np.divmod(keys, size)], axis=1)


def _nearest_pairs(is_exact: bool, queries: np.ndarray, among: np.ndarray, count: int) -> Any:
    search, parts = _searcher(is_exact, among, count), []
    for own in _counted(np.arange(len(queries))):
        rows, others = np.broadcast_arrays(own[:, None], search(queries[own], count)[1])
        parts.append(np.stack([rows, others], axis=2)[others >= 0].astype(np.int32))
    return np.concatenate(parts)


def _near_pairs(is_exact: bool, vectors: np.ndarray, count: int) -> np.ndarray:
    size = len(vectors)
    offers = _offers(_searcher(is_exact, vectors, count), vectors, count)
    keys, priorities = map(np.concatenate, zip(*offers, strict=True))
    keys = keys[np.argsort(-priorities, kind="stable")]
    distinct, first = np.unique(keys, return_index=True)
    return _pairs(size, np.sort(distinct[np.argsort(first)[: count * size]]))


def _offers(search: Any, vectors: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, ...]]:
    """Keys with their cosines, which are infinite for the pairs that every text is sure of."""
    cutoff, texts = _cosine_with_more(vectors, 2 * count), np.arange(len(vectors))
    for depth in _DEPTHS:
        unfinished, seen = [texts[:0]], 0 if depth == 1 else depth * count // 4
        for own in _counted(texts):
            alike, others = search(vectors[own], depth * count + 1)
            unfinished.append(own[(alike[:, -1] > cutoff) & (others[:, -1] >= 0)])
            is_offered = (others >= 0) & (others != own[:, None]) & ((alike > cutoff) | (not seen))
            is_offered[:, :seen] = False
            alike[:, : 1 - (-count // 2)] = np.inf
            yield _keys(len(vectors), own[:, None], others)[is_offered], alike[is_offered]
        texts = np.concatenate(unfinished)


def _counted(texts: np.ndarray) -> Iterator[np.ndarray]:
    if len(texts) <= _AT_A_TIME:
        yield from in_parts(texts)
        return
    with progress("Searching", "texts", len(texts)) as bar:
        for some in in_parts(texts):
            yield some
            bar.update(len(some))


def _searcher(is_exact: bool, vectors: np.ndarray, count: int) -> Callable[[np.ndarray, int], Any]:
    """Where there are too few to find, -1 pads the numbers."""
    if is_exact:
        return lambda queries, wanted: exact_nearest(queries, vectors, wanted)
    import faiss

    # Unlike a graph that threads build, an inverted file comes out the same each time.
    size, width = vectors.shape
    cells = max(1, min(int(2 * size**0.5), size // 40))
    # On a very long list, codes of 4 bits are scanned first, and only the best are compared well.
    is_coarse = size > _MOST_FOR_FINE_SEARCH and width % 4 == 0
    codes = f"PQ{width // 4}x4fs,Refine(SQ8)" if is_coarse else "SQ8"
    index: Any = faiss.index_factory(width, f"IVF{cells},{codes}", faiss.METRIC_INNER_PRODUCT)
    inverted: Any = faiss.downcast_index(faiss.extract_index_ivf(index))
    inverted.cp.max_points_per_centroid, inverted.cp.min_points_per_centroid = 40, 1
    inverted.nprobe, inverted.by_residual = min(_CELLS_SEARCHED, _CELLS_A_NEIGHBOUR * count), False
    if is_coarse:
        index.k_factor = _REFINED
    index.train(vectors)
    for some in in_parts(vectors, 1 << 16):
        index.add(some)
    return index.search


def _cosine_with_more(vectors: np.ndarray, count: int) -> float:
    """From a sample, the cosine above which an average text has `count` others."""
    sample = vectors[:: -(-len(vectors) // _SAMPLE)]
    wanted, best, least = (count + 1) * len(sample), np.empty(0, np.float32), -np.inf
    for some in in_parts(vectors):
        alike = sample @ some.T
        best = np.concatenate([best, alike[alike > least]])
        if len(best) >= wanted:
            best = np.partition(best, -wanted)[-wanted:]
            least = float(best.min())
    return least

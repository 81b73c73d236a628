"""Candidates for near copies, by MinHash (Broder 1997) with banding.

The libraries for this take one text at a time, with its shingles made in Python. Here a whole part
of the list is shingled and hashed as one array, which is many times as quick.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from more_itertools import constrained_batches

from allennlp_dgot.duplicates.blocking.neighbours import distinct_pairs, in_parts
from allennlp_dgot.inference.runtime import in_threads

_SHINGLE = 4
# Two texts that share half of their shingles meet in some band with a chance of 94%, and with
# 60% in common, as a slip in a short name leaves, of 99%.
_BANDS, _HASHES_A_BAND = 21, 3
_LOWEST_JACCARD = 0.4
# A bucket of a common phrase holds thousands of texts, so each meets only its nearest there.
_NEIGHBOURS = 2
# The shingles of so many characters stay in the processor's cache.
_CHARACTERS_AT_A_TIME = 1 << 17
_ODD = np.uint64(0x9E3779B97F4A7C15)
_FACTORS = (
    np.random.default_rng(0).integers(1 << 32, size=_BANDS * _HASHES_A_BAND, dtype=np.uint32) | 1
)


def similar_pairs(
    texts: Sequence[str], blocks: np.ndarray, new: int, is_within: bool
) -> np.ndarray:
    """Pairs of texts that have the same number in `blocks`, and many shingles in common.

    The first `new` texts meet each other if `is_within`, and else the rest.
    """
    parts = constrained_batches(texts, _CHARACTERS_AT_A_TIME, strict=False)
    # Shape: (texts, hashes)
    signatures = np.concatenate(in_threads(_signatures, parts))

    def of_band(band: int) -> np.ndarray:
        pairs = np.concatenate(
            list(_in_one_bucket(_keys(signatures, blocks, band), new, is_within))
        )
        return np.concatenate([pairs[:0], *(_alike(signatures, some) for some in in_parts(pairs))])

    return distinct_pairs(len(texts), *in_threads(of_band, range(_BANDS)))


def _signatures(texts: Sequence[str]) -> np.ndarray:
    """For each hash function, 16 bits of the lowest hash among a text's shingles."""
    padded = [f" {text} ".ljust(_SHINGLE) for text in texts]
    letters = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), np.uint32)
    ends = np.cumsum([len(text) for text in padded])
    hashes = np.zeros(len(letters), np.uint64)
    for offset in range(_SHINGLE):
        hashes = (hashes ^ np.roll(letters, -offset)) * _ODD
    # The last places of a text start shingles that reach into the next text.
    shingles = np.delete(
        (hashes >> np.uint64(32)).astype(np.uint32),
        (ends[:, None] - np.arange(1, _SHINGLE)).ravel(),
    )
    starts = np.append(0, ends[:-1]) - (_SHINGLE - 1) * np.arange(len(texts))
    lowest = [np.minimum.reduceat(shingles * factor, starts) for factor in _FACTORS]
    return np.stack(lowest, axis=1).astype(np.uint16)


def _keys(signatures: np.ndarray, blocks: np.ndarray, band: int) -> np.ndarray:
    """The upper 48 bits name a text's bucket. The rest, a further hash, order it in the bucket."""
    first = band * _HASHES_A_BAND
    keys = blocks.astype(np.uint64) * _ODD
    for column in range(first, first + _HASHES_A_BAND):
        keys = (keys ^ signatures[:, column]) * _ODD
    return (keys >> np.uint64(16) << np.uint64(16)) | signatures[:, first - 1]


def _in_one_bucket(keys: np.ndarray, new: int, is_within: bool) -> Iterator[np.ndarray]:
    order = np.argsort(keys, kind="stable")
    buckets, is_new = keys[order] >> np.uint64(16), order < new
    ranks, targets = np.flatnonzero(is_new), np.flatnonzero(is_new == is_within)
    following = np.searchsorted(targets, ranks)
    for step in range(-_NEIGHBOURS, 0 if is_within else _NEIGHBOURS):
        exists = (following + step >= 0) & (following + step < len(targets))
        ours, theirs = ranks[exists], targets[following[exists] + step]
        is_shared = buckets[ours] == buckets[theirs]
        yield np.stack([order[ours[is_shared]], order[theirs[is_shared]]], axis=1)


def _alike(signatures: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The share of equal hashes estimates the Jaccard similarity of two texts' shingles."""
    equal = np.count_nonzero(signatures[pairs[:, 0]] == signatures[pairs[:, 1]], axis=1)
    return pairs[equal >= _LOWEST_JACCARD * signatures.shape[1]]

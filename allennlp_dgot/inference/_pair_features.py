"""What an adapted model knows of a pair, the same in either order.

Stored corrections have a weight for each of these, so a change here needs a new format version.
"""

import math
import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from allennlp_dgot.runtime import Arrays, EncodedTexts, in_order, plain_form

VECTOR_PRIORS = np.array([0.9, 0.9, 0.55])
"""For how the summaries differ, the words that lack a partner, and those that have one."""


class _Spelling(NamedTuple):
    length: int
    joined: str
    sets: tuple[frozenset, ...]
    """Its words, its pairs of words, and its runs of three characters."""
    numbers: frozenset[str]
    codes: frozenset[str]


def pair_features(texts: EncodedTexts, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The measures and the vectors of `scoring.Features`."""
    batches = texts.pair_batches(pairs)
    found = in_order([(b, _of_states(*map(texts.padded, pairs[b].T))) for b in batches])
    spelled = [_of_spelling(*(_spelling(texts.texts[i]) for i in pair)) for pair in pairs.tolist()]
    return np.hstack([found["measures"], spelled]), found["vectors"]


def _unit(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    norms = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return vectors / norms.clip(min=1e-8)[..., None], norms


def _of_states(one: Arrays, other: Arrays) -> Arrays:
    (u, _), (v, _) = _unit(one["summary"]), _unit(other["summary"])
    sides = _unit(one["vectors"]), _unit(other["vectors"])
    # Shape: (pairs, words of one, words of the other)
    is_real = one["mask"][:, :, None] & other["mask"][:, None]
    cosines = np.where(is_real, sides[0][0] @ sides[1][0].transpose(0, 2, 1), -1)
    coverage, sums = [], []
    for (states, norms), mask, axis in zip(
        sides, (one["mask"], other["mask"]), (2, 1), strict=True
    ):
        best = np.where(mask, cosines.max(axis=axis), 1)
        mass = norms / norms.sum(axis=1, keepdims=True).clip(min=1e-8)
        grades = best, (5 * best - 3).clip(0, 1), best.clip(0, 0.5)
        shares = [(mass * grade).sum(axis=1) for grade in grades]
        coverage.append([*shares, best.min(axis=1), np.log1p((1 - best).sum(axis=1))])
        sums.append(np.stack([mass * (1 - best), mass * best], axis=1) @ states)
    measures = np.vstack([(u * v).sum(axis=1), *np.sort(coverage, axis=0)]).T
    vectors = np.hstack([np.abs(u - v)[:, None], sums[0] + sums[1]], dtype=np.float32)
    return {"measures": measures, "vectors": vectors}


@lru_cache(maxsize=4096)
def _spelling(text: str) -> _Spelling:
    plain = plain_form(text).casefold()
    words = re.findall(r"\w+", plain) or [plain]
    joined = "".join(words)
    runs = (joined[start : start + 3] for start in range(max(1, len(joined) - 2)))
    # KX-TG 6700 and kxtg6700 are one model number.
    tokens = (re.sub(r"\W", "", token) for token in plain.split())
    return _Spelling(
        len(plain),
        joined,
        (frozenset(words), frozenset(pairwise(["", *words, ""])), frozenset(runs)),
        frozenset(re.findall(r"\d+", plain)),
        frozenset(token for token in tokens if len(token) > 3 and re.search(r"\d", token)),
    )


def _of_spelling(one: _Spelling, other: _Spelling) -> list[float]:
    measures: list[float] = []
    for a, b in zip(one.sets, other.sets, strict=True):
        shared, (fewer, more) = len(a & b), sorted((len(a), len(b)))
        measures += shared / math.sqrt(fewer * more), shared / fewer, shared / more
    own_numbers = one.numbers - other.numbers, other.numbers - one.numbers
    measures += math.log1p(len(one.numbers & other.numbers)), all(own_numbers), any(own_numbers)
    own_codes = [{c for c in a.codes if c not in b.joined} for a, b in ((one, other), (other, one))]
    longest = max(map(len, (one.codes - own_codes[0]) | (other.codes - own_codes[1])), default=0)
    measures += min(longest, 8) / 8, all(own_codes), any(own_codes)
    first, second = math.log(one.length), math.log(other.length)
    return [*measures, abs(first - second), (first + second) / 2]

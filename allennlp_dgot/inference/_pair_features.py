"""What an adapted model knows of a pair, the same in either order.

Stored corrections have a weight for each of these, so a change here needs a new format version.
"""

import numpy as np

from allennlp_dgot.inference._relaxed_transport import nearest_cosines
from allennlp_dgot.inference.runtime import Arrays, EncodedTexts, in_order
from allennlp_dgot.text.frozen import spelling_measures

VECTOR_PRIORS = np.array([0.9, 0.9, 0.55])
"""For how the summaries differ, the words that lack a partner, and those that have one."""


def pair_features(texts: EncodedTexts, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The measures and the vectors of `statistics.Features`."""
    batches = texts.pair_batches(pairs)
    found = in_order([(b, _of_states(*map(texts.padded, pairs[b].T))) for b in batches])
    spelled = [spelling_measures(texts.texts[a], texts.texts[b]) for a, b in pairs.tolist()]
    return np.hstack([found["measures"], spelled]), found["vectors"]


def _unit(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    norms = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return vectors / norms.clip(min=1e-8)[..., None], norms


def _of_states(one: Arrays, other: Arrays) -> Arrays:
    (u, _), (v, _) = _unit(one["summary"]), _unit(other["summary"])
    sides = _unit(one["vectors"]), _unit(other["vectors"])
    # Shape: (pairs, words of one, words of the other)
    is_real = one["mask"][:, :, None] & other["mask"][:, None]
    nearest = nearest_cosines((states for states, _ in sides), is_real)
    coverage, sums = [], []
    for (states, norms), mask, cosines in zip(
        sides, (one["mask"], other["mask"]), nearest, strict=True
    ):
        best = np.where(mask, cosines, 1)
        mass = norms / norms.sum(axis=1, keepdims=True).clip(min=1e-8)
        grades = best, (5 * best - 3).clip(0, 1), best.clip(0, 0.5)
        shares = [(mass * grade).sum(axis=1) for grade in grades]
        coverage.append([*shares, best.min(axis=1), np.log1p((1 - best).sum(axis=1))])
        sums.append(np.stack([mass * (1 - best), mass * best], axis=1) @ states)
    measures = np.vstack([(u * v).sum(axis=1), *np.sort(coverage, axis=0)]).T
    vectors = np.hstack([np.abs(u - v)[:, None], sums[0] + sums[1]], dtype=np.float32)
    return {"measures": measures, "vectors": vectors}

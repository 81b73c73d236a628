"""The one threshold rule."""

import numpy as np
from numpy.typing import ArrayLike

from allennlp_dgot.statistics._metrics import hard_labels


def fit_threshold(scores: ArrayLike, labels: ArrayLike) -> float:
    """The threshold of highest accuracy, halfway between two neighbouring scores.

    Where several are equally good, the middle one is taken.

    >>> fit_threshold([0.1, 0.25, 0.75, 0.9], [0, 0, 1, 1])
    0.5
    """
    scores, labels = np.asarray(scores, dtype=np.float64), hard_labels(labels)
    if not scores.size or scores.shape != labels.shape or not np.isfinite(scores).all():
        raise ValueError("A threshold needs finite scores, at least one, and a label for each.")
    values, ranks = np.unique(scores, return_inverse=True)
    gain_from_rejecting = np.bincount(ranks, weights=np.where(labels, -1, 1))
    gains = np.concatenate([[0], gain_from_rejecting.cumsum()])
    just_above = np.nextafter(values, np.inf)
    halfway = np.maximum((values[:-1] + values[1:]) / 2, just_above[:-1])
    candidates = np.concatenate([values[:1], halfway, just_above[-1:]])
    best = np.flatnonzero(gains == gains.max())
    return float(candidates[best[(len(best) - 1) // 2]])

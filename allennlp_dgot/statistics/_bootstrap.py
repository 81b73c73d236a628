"""The bootstrap (Efron 1979), as weights, so that one resample serves every model."""

from collections.abc import Callable

import numpy as np

RESAMPLES = 1000


def resample_counts(
    integers: Callable[..., np.ndarray], size: int, resamples: int = RESAMPLES
) -> np.ndarray:
    """How often each of `size` items is drawn in each resample. Shape: (resamples, size)

    `integers` is a seeded generator's method that draws whole numbers below a bound.
    """
    drawn = integers(size, size=(resamples, size))
    return np.stack([np.bincount(row, minlength=size) for row in drawn])

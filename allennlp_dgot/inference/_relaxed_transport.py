"""Relaxed transport on plain arrays: each word moves to its nearest word in the other text.

`modules.heads.solver.RelaxedSolver` is the smooth form, on torch, that a model trains with.
"""

from collections.abc import Iterable

import numpy as np


def nearest_cosines(vectors: Iterable[np.ndarray], is_real: np.ndarray) -> list[np.ndarray]:
    """For each side, each word's cosine with its nearest word of the other. Padding gets -1.

    `vectors` holds each side's unit vectors, of shape (pairs, words, dimensions).
    """
    first, second = vectors
    # Shape: (pairs, words of one, words of the other), as `is_real` has.
    cosines = np.where(is_real, first @ second.transpose(0, 2, 1), -1)
    return [cosines.max(axis=2), cosines.max(axis=1)]


def relaxed_cost(
    vectors: Iterable[np.ndarray], masses: Iterable[np.ndarray], is_real: np.ndarray
) -> np.ndarray:
    """As in the ready models: the cubic mean cost of moving each word to its nearest."""
    means = []
    for mass, nearest in zip(masses, nearest_cosines(vectors, is_real), strict=True):
        costs = (1 - nearest).clip(min=0)
        means.append((mass * costs**3).sum(axis=1) / mass.sum(axis=1).clip(min=1e-8))
    return np.cbrt(sum(means) / 2)

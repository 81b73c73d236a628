"""How far a pair is from the source, by the six measures of Zhou et al. Higher is farther."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Optional

import numpy as np

Numbers = Mapping[str, np.ndarray]
"""What the parts say of each pair, under `PART.OUTPUT`."""

# The number that each measure is computed from.
MEASURES = {
    "perplexity": "distribution.nll",
    "neg_log": "distribution.total_nll",
    "softmax": "discriminator.logits",
    "energy": "discriminator.logits",
    "mahalanobis": "discriminator.features",
    "cosine": "discriminator.features",
}


@dataclass(frozen=True)
class Reference:
    """The discriminator's features of some source pairs."""

    features: np.ndarray
    labels: np.ndarray

    @cached_property
    def _gaussians(self) -> tuple[np.ndarray, np.ndarray]:
        """Each class's mean, and the pseudo-inverse of their shared covariance."""
        features = self.features.astype(np.float64)
        classes, members = np.unique(self.labels, return_inverse=True)
        means = np.stack([features[self.labels == label].mean(axis=0) for label in classes])
        centred = features - means[members]
        # Layer normalisation leaves one direction with nothing but float32's rounding.
        return means, np.linalg.pinv(centred.T @ centred / len(centred), 1e-9, hermitian=True)

    def mahalanobis(self, features: np.ndarray) -> np.ndarray:
        means, precision = self._gaussians
        offsets = features[:, None] - means
        return ((offsets @ precision) * offsets).sum(axis=2).min(axis=1)

    def cosine(self, features: np.ndarray) -> np.ndarray:
        from sklearn.metrics.pairwise import cosine_similarity

        return -cosine_similarity(features.astype(np.float64), self.features).max(axis=1)


def distance(measure: str, numbers: Numbers, reference: Optional[Reference]) -> np.ndarray:
    """`perplexity` is its logarithm."""
    from scipy.special import logsumexp, softmax

    values = np.asarray(numbers[MEASURES[measure]], dtype=np.float64)
    if measure == "softmax":
        return softmax(values, axis=1).min(axis=1)
    if measure == "energy":
        return -logsumexp(values, axis=1)
    if measure in ("mahalanobis", "cosine"):
        return getattr(reference, measure)(values)
    return values

"""A paired bootstrap over test pairs."""

import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from allennlp_dgot.scoring import weighted_metrics

RESAMPLES = 1000


def resampled_metrics(predictions: Sequence[dict[str, Any]]) -> dict[str, np.ndarray]:
    """Each metric on each resample. Shape of a value: (RESAMPLES,)

    A domain's resamples depend only on its name and size. So all models, seeds and folds are
    measured on the same ones, and their differences are paired. Predictions come domain by domain.
    """
    sizes = Counter(row["domain"] for row in predictions)
    counts = np.hstack([_resample(domain, size) for domain, size in sizes.items()])
    scores, labels, decisions = (
        np.array([row[key] for row in predictions]) for key in ("score", "label", "paraphrase")
    )
    return weighted_metrics(scores, labels == 1, decisions, counts)


def _resample(domain: str, size: int) -> np.ndarray:
    generator = np.random.RandomState(zlib.crc32(domain.encode()))
    draws = generator.randint(size, size=(RESAMPLES, size))
    return np.stack([np.bincount(draw, minlength=size) for draw in draws]).astype(float)

"""A paired bootstrap over test pairs."""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from allennlp_dgot.experiments._records import Prediction
from allennlp_dgot.statistics import resample_counts, weighted_metrics


def resampled_metrics(predictions: Sequence[Prediction]) -> dict[str, np.ndarray]:
    """Each metric on each resample. Shape of a value: (RESAMPLES,)

    A domain's resamples depend only on its name and size. So all models, seeds and folds are
    measured on the same ones, and their differences are paired. Predictions come domain by domain.
    """
    sizes = Counter(row["domain"] for row in predictions)
    counts = np.hstack([_resample(domain, size) for domain, size in sizes.items()])
    columns = zip(
        *((p["score"], p["label"] == 1, p["paraphrase"]) for p in predictions), strict=True
    )
    scores, labels, decisions = map(np.array, columns)
    return weighted_metrics(scores, labels, decisions, counts)


@lru_cache(maxsize=4)
def _resample(domain: str, size: int) -> np.ndarray:
    generator = np.random.RandomState(zlib.crc32(domain.encode()))
    return resample_counts(generator.randint, size).astype(float)

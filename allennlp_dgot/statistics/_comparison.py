"""Several models' metrics on the same pairs, with paired intervals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Optional, Union

import numpy as np

from allennlp_dgot.statistics._bootstrap import RESAMPLES, resample_counts
from allennlp_dgot.statistics._metrics import weighted_metrics

Estimates = dict[str, dict[str, float]]
"""For each metric its `value`, and `low` and `high` of a 95% interval."""

_CELLS_AT_A_TIME = 1_000_000
_BINS = 10


@dataclass(frozen=True)
class Sample:
    """Boolean labels, of pairs that may stand for unequal numbers of others."""

    labels: np.ndarray
    weights: np.ndarray
    """Only their ratios matter."""
    clusters: Optional[np.ndarray] = None
    """Pairs of one number are resampled together. By default each is alone."""

    def resamples(self, seed: int) -> Iterator[np.ndarray]:
        """Rows of weights: the sample's own, and then those of a bootstrap."""
        weights, draw = self.weights / self.weights.mean(), np.random.default_rng(seed)
        own = np.arange(len(weights)) if self.clusters is None else self.clusters
        names, clusters = np.unique(own, return_inverse=True)
        yield weights[None]
        step = max(1, _CELLS_AT_A_TIME // len(weights))
        for done in range(0, RESAMPLES, step):
            counts = resample_counts(draw.integers, len(names), min(step, RESAMPLES - done))
            # A trace of each pair keeps the metrics defined where a rare class is not drawn.
            yield weights * (counts[:, clusters] + 1e-12)


@dataclass(frozen=True)
class Resampled:
    """Each metric on a sample, and then on each of its resamples."""

    draws: Mapping[str, np.ndarray]

    @classmethod
    def of(
        cls,
        sample: Sample,
        scores: np.ndarray,
        threshold: Union[float, np.ndarray],
        seed: int = 0,
    ) -> "Resampled":
        """Those of one sample and seed are paired. A metric that is undefined is left out."""
        parts = [_metrics(scores, sample.labels, threshold, w) for w in sample.resamples(seed)]
        draws = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        # Noise adds to every gap, so resamples overstate this one; only their spread is kept.
        gaps = draws["calibration_error"]
        gaps[1:] = (gaps[1:] - np.median(gaps[1:]) + gaps[0]).clip(min=0)
        return cls({name: values for name, values in draws.items() if not np.isnan(values[0])})

    @classmethod
    def mean(cls, sets: Sequence["Resampled"]) -> "Resampled":
        """Of the metrics that all the sets have. Each set should have had its own seed."""
        names = [name for name in sets[0].draws if all(name in each.draws for each in sets)]
        return cls({name: np.mean([each.draws[name] for each in sets], axis=0) for name in names})

    def __sub__(self, other: "Resampled") -> "Resampled":
        shared = (name for name in self.draws if name in other.draws)
        return Resampled({name: self.draws[name] - other.draws[name] for name in shared})

    def estimates(self, coverage: float = 0.95) -> Estimates:
        def estimate(values: np.ndarray) -> dict[str, float]:
            low, high = (
                np.quantile(values[1:], 0.5 + coverage * np.array([-0.5, 0.5])).round(8).tolist()
            )
            return {"value": float(values[0]), "low": low, "high": high}

        return {name: estimate(values) for name, values in self.draws.items()}


def precision_recall(
    scores: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """At each distinct score, from the highest down, for each row of positive `weights`."""
    order = np.argsort(-scores)
    ties = np.unique(-scores[order], return_index=True)[1]
    right, accepted = (
        np.add.reduceat(each[..., order], ties, axis=-1).cumsum(axis=-1)
        for each in (weights * labels, weights)
    )
    return right / accepted, right / right[..., -1:]


def _metrics(
    scores: np.ndarray, labels: np.ndarray, threshold: Union[float, np.ndarray], weights: np.ndarray
) -> dict[str, np.ndarray]:
    accepted, total = scores >= threshold, weights.sum(axis=1)
    basic = weighted_metrics(scores, labels, accepted, weights)
    bins = np.eye(_BINS)[np.minimum((scores * _BINS).astype(int), _BINS - 1)]
    chances = np.where(labels, scores, 1 - scores).clip(min=1e-4)

    def share(events: np.ndarray, among: np.ndarray) -> np.ndarray:
        return weights @ (events & among) / (weights @ among)

    with np.errstate(invalid="ignore"):
        rates = [share(accepted, labels), share(~accepted, ~labels)]
        precisions, recalls = precision_recall(scores, labels, weights)
        average_precision = (precisions * np.diff(recalls, prepend=0)).sum(axis=1)
        return {
            "auroc": basic["auroc"],
            "average_precision": np.where(np.isnan(basic["auroc"]), np.nan, average_precision),
            "accuracy": basic["accuracy"],
            "balanced_accuracy": np.nanmean(rates, axis=0),
            "f1": np.where(labels.any(), basic["f1"], np.nan),
            "precision": share(labels, accepted),
            "recall": rates[0],
            "calibration_error": np.abs(weights * (scores - labels) @ bins).sum(axis=1) / total,
            "log_loss": -weights @ np.log(chances) / total,
        }

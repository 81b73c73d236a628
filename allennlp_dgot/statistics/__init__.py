"""Metrics, thresholds and the bootstrap, on plain arrays."""

from allennlp_dgot.statistics._bootstrap import RESAMPLES, resample_counts
from allennlp_dgot.statistics._comparison import Estimates, Resampled, Sample, precision_recall
from allennlp_dgot.statistics._correction import Correction, Features
from allennlp_dgot.statistics._few_labels import (
    Goal,
    estimates_for,
    fitting_weights,
    logit,
    sigmoid,
    threshold_for,
)
from allennlp_dgot.statistics._folds import disjoint_folds
from allennlp_dgot.statistics._logistic import fit_link, fit_log_factors
from allennlp_dgot.statistics._metrics import (
    calibration_error,
    classification_metrics,
    hard_labels,
    metrics_by_domain,
    weighted_metrics,
)
from allennlp_dgot.statistics._threshold import fit_threshold

__all__ = [
    "RESAMPLES",
    "Correction",
    "Estimates",
    "Features",
    "Goal",
    "Resampled",
    "Sample",
    "calibration_error",
    "classification_metrics",
    "disjoint_folds",
    "estimates_for",
    "fit_link",
    "fit_log_factors",
    "fit_threshold",
    "fitting_weights",
    "hard_labels",
    "logit",
    "metrics_by_domain",
    "precision_recall",
    "resample_counts",
    "sigmoid",
    "threshold_for",
    "weighted_metrics",
]

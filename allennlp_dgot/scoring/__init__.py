"""Thresholds and metrics on plain arrays. A pair is a paraphrase where score >= threshold."""

from allennlp_dgot.scoring._comparison import Estimates, Resampled, Sample, precision_recall
from allennlp_dgot.scoring._correction import Correction, Features
from allennlp_dgot.scoring._few_labels import (
    Goal,
    estimates_for,
    fitting_weights,
    logit,
    sigmoid,
    threshold_for,
)
from allennlp_dgot.scoring._folds import disjoint_folds
from allennlp_dgot.scoring._logistic import fit_link, fit_log_factors
from allennlp_dgot.scoring._metrics import (
    METRIC_NAMES,
    calibration_error,
    classification_metrics,
    hard_labels,
    metrics_by_domain,
    weighted_metrics,
)
from allennlp_dgot.scoring._threshold import fit_threshold

__all__ = [
    "METRIC_NAMES",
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
    "sigmoid",
    "threshold_for",
    "weighted_metrics",
]

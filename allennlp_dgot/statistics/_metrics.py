"""Accuracy, F1, macro-F1 and AUROC."""

import numpy as np
from numpy.typing import ArrayLike


def hard_labels(labels: ArrayLike) -> np.ndarray:
    """True for a paraphrase. A soft label counts as one from 0.5."""
    return np.asarray(labels, dtype=np.float64) >= 0.5


def weighted_metrics(
    scores: np.ndarray, labels: np.ndarray, decisions: np.ndarray, counts: np.ndarray
) -> dict[str, np.ndarray]:
    """The metrics for each row of `counts`, which says how often each pair is drawn.

    `labels` and `decisions` are boolean. `auroc` is NaN where a row draws one class only.
    """
    wrong = counts @ (labels != decisions)
    # Shape: (classes, rows)
    right = np.stack([counts @ (labels & decisions), counts @ (~labels & ~decisions)])
    f1 = 2 * right / np.maximum(2 * right + wrong, 1e-300)
    order = scores.argsort()
    ties = np.unique(scores[order], return_index=True)[1]
    # Shape: (rows, distinct scores)
    positive = np.add.reduceat((counts * labels)[:, order], ties, axis=1)
    negative = np.add.reduceat((counts * ~labels)[:, order], ties, axis=1)
    outranked = (positive * (negative.cumsum(axis=1) - negative / 2)).sum(axis=1)
    with np.errstate(invalid="ignore"):
        auroc = outranked / (positive.sum(axis=1) * negative.sum(axis=1))
    return {
        "accuracy": 1 - wrong / counts.sum(axis=1),
        "f1": f1[0],
        # As in scikit-learn, a class that neither occurs nor is predicted does not count.
        "macro_f1": f1.sum(axis=0) / (right + wrong > 0).sum(axis=0),
        "auroc": auroc,
    }


def classification_metrics(
    scores: ArrayLike, labels: ArrayLike, threshold: float
) -> dict[str, float]:
    """The four metrics as fractions. `f1` is the paraphrase class's, whichever class is larger.

    `auroc` is left out where the labels hold one class, and everything where there are none.

    >>> classification_metrics([0.2, 0.6, 0.7, 0.9], [0, 1, 0, 1], threshold=0.65)
    {'accuracy': 0.5, 'f1': 0.5, 'macro_f1': 0.5, 'auroc': 0.75}
    """
    scores, labels = np.asarray(scores, dtype=np.float64), hard_labels(labels)
    if not labels.size:
        return {}
    if scores.shape != labels.shape or not np.isfinite(scores).all():
        raise ValueError("Metrics need finite scores, and a label for each.")
    metrics = weighted_metrics(scores, labels, scores >= threshold, np.ones((1, len(labels))))
    # 1 - wrong / n can be one bit off, which decides how a table rounds 62.25.
    metrics["accuracy"] = np.mean((scores >= threshold) == labels, keepdims=True)
    # A numpy scalar in a checkpoint would break `--recover`.
    return {name: float(value) for name, [value] in metrics.items() if not np.isnan(value)}


def metrics_by_domain(
    scores: ArrayLike, labels: ArrayLike, domains: ArrayLike, threshold: float
) -> dict[str, float]:
    """`classification_metrics` over all pairs, and for each domain as `DOMAIN_accuracy` etc."""
    scores, labels, domains = np.asarray(scores), np.asarray(labels), np.asarray(domains)
    metrics = classification_metrics(scores, labels, threshold)
    for domain in np.unique(domains):
        chosen = domains == domain
        for name, value in classification_metrics(
            scores[chosen], labels[chosen], threshold
        ).items():
            metrics.setdefault(f"{domain}_{name}", value)
    return metrics


def calibration_error(probabilities: ArrayLike, labels: ArrayLike, bins: int = 10) -> float:
    """The mean gap between probability and share of paraphrases, over bins of equal width.

    >>> calibration_error([0.75, 0.75, 0.0, 0.0], [1, 0, 0, 0])
    0.125
    """
    probabilities = np.asarray(probabilities, dtype=np.float64)
    indices = np.minimum((probabilities * bins).astype(int), bins - 1)
    gaps = np.bincount(indices, weights=probabilities - np.asarray(labels))
    return float(np.abs(gaps).sum() / len(probabilities))

"""A threshold from a few labels, and an interval for what it achieves.

The best threshold on a small sample follows its noise. So a logistic curve is fitted to the labels,
under a prior that expects the model's own threshold to be roughly right, and the threshold is the
best one under that curve.
"""

from dataclasses import dataclass
from typing import Optional

import numpy as np
from numpy.typing import ArrayLike

from allennlp_dgot.errors import InputError

OBJECTIVES = ("accuracy", "f1", "precision")

# The curve's prior, in standard deviations of the scores' logits.
_MIDPOINTS, _MIDPOINT_SPREAD = np.linspace(-4, 4, 81), 0.7
_LOG_SLOPES, _USUAL_SLOPE, _SLOPE_SPREAD = np.linspace(-1.2, 3.2, 23), 1.8, 0.7
_PRECISION_CONFIDENCE = 0.8
_GRID = 400
_FOLDS = 10
_DRAWS = 20_000
_SCORE_BANDS = 10


@dataclass(frozen=True)
class Goal:
    """What a threshold is for. `prevalence` is the share of paraphrases in real use."""

    objective: str = "accuracy"
    precision: Optional[float] = None
    prevalence: Optional[float] = None

    def __post_init__(self) -> None:
        if self.objective not in OBJECTIVES:
            raise InputError(f"the objective is one of {', '.join(OBJECTIVES)}")
        if (self.objective == "precision") != (self.precision is not None):
            raise InputError("the objective precision, and no other, needs --precision")
        for name, value in (("precision", self.precision), ("prevalence", self.prevalence)):
            if value is not None and not 0 < value < 1:
                raise InputError(f"{name} is a fraction between 0 and 1, such as 0.9, not {value}")

    @classmethod
    def of(
        cls, objective: Optional[str], precision: Optional[float], prevalence: Optional[float]
    ) -> "Goal":
        usual = "accuracy" if precision is None else "precision"
        return cls(objective or usual, precision, prevalence)


# An adapted model scores with these two, and should not wait for the import of SciPy's.
def logit(scores: ArrayLike) -> np.ndarray:
    # Identical texts score 1, which must not set the scale.
    clipped = np.clip(np.asarray(scores, dtype=np.float64), 1e-4, 1 - 1e-4)
    return np.log(clipped / (1 - clipped))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -700)))


def _rates(hits: np.ndarray, alarms: np.ndarray, share: ArrayLike) -> dict[str, np.ndarray]:
    """The metrics, from the shares of paraphrases and of other pairs that are accepted."""
    share = np.asarray(share)
    right, wrong = share * hits, (1 - share) * alarms
    return {
        "accuracy": right + (1 - share) - wrong,
        "f1": 2 * right / (right + wrong + share),
        "precision": right / np.maximum(right + wrong, 1e-300),
        "recall": hits,
    }


def _effective_size(weights: np.ndarray) -> float:
    """Kish's: so many pairs of equal weight would say as much."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.size else 0.0


def fitting_weights(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What each label should count in fitting the chance of a paraphrase, given the score.

    Drawing pairs by their score does not bias that, so a weight counts only against those of like
    scores (Pfeffermann and Sverchkov). A label of weight 0 counts as an ordinary one.
    """
    drawn, counts = np.flatnonzero(weights), np.ones(len(weights))
    for band in np.array_split(drawn[scores[drawn].argsort()], _SCORE_BANDS):
        if band.size:
            counts[band] = weights[band] / weights[band].sum() * _effective_size(weights[band])
    return counts


def _posterior(
    x: np.ndarray, labels: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The slopes, midpoints and probabilities of the curves that the labels leave plausible."""
    log_slopes, midpoints = (axis.ravel() for axis in np.meshgrid(_LOG_SLOPES, _MIDPOINTS))
    slopes = np.exp(log_slopes)
    log_odds = -0.5 * (midpoints / _MIDPOINT_SPREAD) ** 2
    log_odds -= 0.5 * ((log_slopes - np.log(_USUAL_SLOPE)) / _SLOPE_SPREAD) ** 2
    # Counting the labels at each value bounds the work, however many they are.
    for sign, label in ((1, 1), (-1, 0)):
        values, indices = np.unique(x[labels == label].round(2), return_inverse=True)
        counts = np.bincount(indices, sizes[labels == label])
        logits = slopes[:, None] * (values - midpoints[:, None])
        log_odds -= np.logaddexp(0, -sign * logits) @ counts
    weights = np.exp(log_odds - log_odds.max())
    kept = weights > 1e-4
    return slopes[kept], midpoints[kept], weights[kept] / weights[kept].sum()


def threshold_for(
    goal: Goal,
    scores: ArrayLike,
    labels: ArrayLike,
    default: float,
    weights: Optional[np.ndarray] = None,
) -> float:
    """`default` is the model's own threshold. A precision out of reach raises `InputError`.

    `weights` are positive, and say for how many pairs each label stands.
    """
    from scipy.ndimage import gaussian_filter1d

    labels = np.asarray(labels)
    sizes = np.ones(len(labels)) if weights is None else weights
    logits = logit(scores)
    centre = logit(default)
    scale = max(np.sqrt(np.pi / 2) * np.abs(logits - np.median(logits)).mean(), 1e-3)
    x = np.clip((logits - centre) / scale, -8, 8)
    slopes, midpoints, beliefs = _posterior(x, labels, fitting_weights(x, sizes))

    # The scores to come are taken to lie like these, slightly blurred.
    blur = 0.5 * len(x) ** -0.2
    counts, edges = np.histogram(x, _GRID, (x.min() - 3 * blur, x.max() + 3 * blur), weights=sizes)
    # The filter's tails are long, so that they leave no bin empty.
    density = gaussian_filter1d(counts / sizes.sum(), blur / (edges[1] - edges[0]), truncate=20)
    # Shape: (curves, grid)
    chance = sigmoid(slopes[:, None] * ((edges[1:] + edges[:-1]) / 2 - midpoints[:, None]))
    hits, alarms = (
        np.maximum(density * part, 1e-300)[:, ::-1].cumsum(axis=1)[:, ::-1]
        for part in (chance, 1 - chance)
    )
    share = hits[:, :1] / (hits[:, :1] + alarms[:, :1])
    rates = _rates(hits / hits[:, :1], alarms / alarms[:, :1], goal.prevalence or share)

    if goal.precision is None:
        best = int((beliefs @ rates[goal.objective]).argmax())
    else:
        # Above the highest score there is no evidence.
        seen = edges[:-1] <= x.max()
        is_enough = seen & (
            beliefs @ (rates["precision"] >= goal.precision) >= _PRECISION_CONFIDENCE
        )
        if not is_enough.any():
            reachable = (beliefs @ rates["precision"])[seen].max()
            raise InputError(
                f"these labels show no threshold that reaches precision {goal.precision:g} "
                f"reliably (at best about {reachable:.2f}); lower it, or label more pairs"
            )
        best = int(is_enough.argmax())
    return float(sigmoid(centre + scale * edges[best]))


def _held_out_decisions(
    goal: Goal, scores: np.ndarray, labels: np.ndarray, default: float, weights: np.ndarray
) -> np.ndarray:
    """Whether each pair is accepted by a threshold that was fitted without it."""
    folds = np.empty(len(labels), int)
    folds[np.lexsort((scores, labels))] = np.arange(len(labels)) % _FOLDS
    accepted = np.zeros(len(labels), bool)
    for fold in np.unique(folds):
        out = folds == fold
        try:
            fitted = threshold_for(goal, scores[~out], labels[~out], default, weights[~out])
        except InputError:
            continue  # No threshold is safe, so none of these is accepted.
        accepted[out] = scores[out] >= fitted
    return accepted


def estimates_for(
    goal: Goal,
    scores: ArrayLike,
    labels: ArrayLike,
    default: float,
    weights: Optional[np.ndarray] = None,
) -> dict[str, dict[str, float]]:
    """Each metric of `threshold_for`'s choice, with a 95% interval.

    Each pair is decided by a threshold fitted without it, and the interval comes from those counts
    alone; the curve plays no part. Each weighted count gets Fay and Feuer's gamma distribution,
    which with equal weights gives Clopper and Pearson's interval.
    """
    scores, labels = np.asarray(scores, dtype=np.float64), np.asarray(labels) == 1
    sizes = np.ones(len(labels)) if weights is None else weights / weights.mean()
    accepted = _held_out_decisions(goal, scores, labels, default, sizes)
    draw = np.random.default_rng(0)

    def count(label: bool, decision: bool, lean: Optional[bool]) -> np.ndarray:
        """If `lean` is given, draws of it, as if one more such decision had been right or wrong."""
        own = sizes[(labels == label) & (accepted == decision)]
        if lean is None:
            return own.sum()
        if lean == (label == decision):
            alike = sizes[accepted == decision] if decision in accepted else sizes
            own = np.append(own, alike @ alike / alike.sum())
        scale = own @ own / own.sum() if own.size else 0
        return draw.gamma(_effective_size(own), scale, _DRAWS)

    def rates(lean: Optional[bool]) -> dict[str, np.ndarray]:
        hit, missed, alarm, refused = (
            count(label, decision, lean) for label in (True, False) for decision in (True, False)
        )
        same, other = hit + missed, alarm + refused
        return _rates(hit / same, alarm / other, goal.prevalence or same / (same + other))

    value, low, high = rates(None), rates(False), rates(True)
    return {
        name: {
            "value": float(value[name]),
            "low": float(np.quantile(low[name], 0.025)),
            "high": float(np.quantile(high[name], 0.975)),
        }
        for name in value
    }

"""Fitting the threshold to a few of a user's labels."""

import logging
from typing import Optional

import numpy as np

from allennlp_dgot.errors import InputError
from allennlp_dgot.evaluation import Labels, LabelsLike, read_labels
from allennlp_dgot.inference import Calibration, ModelLike, load
from allennlp_dgot.inputs import Choices
from allennlp_dgot.statistics import (
    Estimates,
    Goal,
    classification_metrics,
    estimates_for,
    threshold_for,
)

logger = logging.getLogger(__name__)


def calibrate(
    pairs: LabelsLike,
    model: ModelLike = None,
    *,
    objective: Optional[str] = None,
    precision: Optional[float] = None,
    prevalence: Optional[float] = None,
    columns: Optional[Choices] = None,
    device: int = -1,
    encoding: Optional[str] = None,
) -> Calibration:
    """Fit the threshold to labelled pairs.

    Args:
        pairs: A file, a frame, or `(text1, text2, label)` triples. A column `weight` says for how
            many pairs each label stands.
        model: Anything that `load` takes. The default is `fast`.
        objective: The metric that the threshold maximises, `accuracy` or `f1`.
        precision: Ask instead for the most recall at this precision.
        prevalence: The share of paraphrases in use, if the labels have another.
        columns: The name or number of the column for any of `text1`, `text2`, `label` and `id`.
        device: The number of a GPU, or -1 for the CPU.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.

    Returns:
        The threshold, with estimates of the metrics at it.

    Raises:
        InputError: The labels cannot support a threshold, as when one class has fewer than five.

    Examples:
        >>> calibration = calibrate("pairs.csv")
        >>> calibration.labels, calibration.paraphrases
        (20, 10)
        >>> calibration.save("calibration.json")
    """
    goal = Goal.of(objective, precision, prevalence)
    given = read_labels(pairs, columns, encoding).random()
    given.check_classes()
    scorer = load(model, device=device)
    scores = np.array(scorer.score(given.pairs, show_progress=True))
    threshold, estimates = supported_threshold(goal, given, scores, scorer.threshold)
    return Calibration(
        threshold=threshold,
        model=scorer.name,
        model_fingerprint=scorer.fingerprint,
        objective=goal.objective,
        precision=precision,
        prevalence=prevalence,
        labels=len(given.pairs),
        paraphrases=int(given.labels.sum()),
        estimates=estimates,
    )


def supported_threshold(
    goal: Goal, given: Labels, scores: np.ndarray, default: float
) -> tuple[float, Estimates]:
    """The threshold and what to expect of it, or an `InputError` if it would be of no use."""
    labels, same = given.labels, int(given.labels.sum())
    auroc = classification_metrics(scores, labels, default)["auroc"]
    # Mann and Whitney's test, one-sided at 5%.
    chance = 1.645 * np.sqrt((len(labels) + 1) / (12 * same * (len(labels) - same)))
    if auroc < 0.5 + chance:
        remedy = "label more pairs, or try another --model"
        raise InputError(
            f"paraphrases do not score clearly above the other pairs (AUROC {auroc:.2f}), so no "
            "threshold separates them; "
            + ("check that 1 means the same and 0 different" if auroc < 0.5 - chance else remedy),
            given.name,
        )
    sample = scores, labels, default, given.weights
    threshold, estimates = threshold_for(goal, *sample), estimates_for(goal, *sample)
    if not (estimates["recall"]["value"] and (scores[labels] >= threshold).any()):
        other = "a lower --precision" if goal.precision else "--objective f1"
        raise InputError(
            f"the best threshold for {goal.objective} would find none of the {same:,} paraphrases; "
            + ("label more of them" if goal.objective == "f1" else f"label more, or give {other}"),
            given.name,
        )
    if goal.precision is not None and estimates["precision"]["low"] < goal.precision:
        logger.warning("These labels are too few to confirm precision %g.", goal.precision)
    return threshold, estimates

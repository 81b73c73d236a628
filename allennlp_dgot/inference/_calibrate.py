"""Fitting the threshold to a few of a user's labels."""

import logging
import os
from collections.abc import Iterable
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.corpora import Choices, Pair, scan_pairs
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference._calibration import Calibration
from allennlp_dgot.inference._load import ModelLike, load
from allennlp_dgot.inference._rows import BadRows, as_pairs
from allennlp_dgot.scoring import Goal, estimates_for, threshold_for
from allennlp_dgot.tables import shown_name

logger = logging.getLogger(__name__)


def calibrate(
    pairs: Union[PathLike, Iterable[Any]],
    model: ModelLike = None,
    *,
    objective: Optional[str] = None,
    precision: Optional[float] = None,
    prevalence: Optional[float] = None,
    columns: Optional[Choices] = None,
    device: int = -1,
    encoding: Optional[str] = None,
) -> Calibration:
    """The threshold for a file of labelled pairs, or for `(text1, text2, label)` triples.

    `objective` is `accuracy` (the default) or `f1`; `precision` asks instead for the most recall at
    that precision. `prevalence` is the share of paraphrases in use, if the labels have another.
    """
    goal = Goal(
        objective or ("accuracy" if precision is None else "precision"), precision, prevalence
    )
    if isinstance(pairs, (str, os.PathLike)):
        name: Optional[PathLike] = shown_name(pairs)
        rows = BadRows(pairs).noted(scan_pairs(pairs, columns=columns, encoding=encoding))
        given = [row for row in rows if isinstance(row, Pair)]
    else:
        name, given = None, as_pairs(pairs)
    labelled = [pair for pair in given if pair.label is not None]
    labels = [int(pair.label == 1) for pair in labelled]
    if min(labels.count(0), labels.count(1)) < 1:
        raise InputError(
            f"{labels.count(1)} pairs are labelled as paraphrases and {labels.count(0)} as not; "
            "label some of each in a column named label, or choose one with --column label=NAME",
            name,
        )
    if len(labelled) < len(given):
        logger.warning("%d pairs have no label, and are not used.", len(given) - len(labelled))

    scorer = load(model, device=device)
    sample = scorer.score(labelled, show_progress=True), labels, scorer.threshold
    threshold, estimates = threshold_for(goal, *sample), estimates_for(goal, *sample)
    if precision is not None and estimates["precision"]["low"] < precision:
        logger.warning("These labels are too few to confirm precision %g.", precision)
    return Calibration(
        threshold=threshold,
        model=scorer.name,
        model_fingerprint=scorer.fingerprint,
        objective=goal.objective,
        precision=precision,
        prevalence=prevalence,
        labels=len(labels),
        paraphrases=sum(labels),
        estimates=estimates,
    )

"""Fitting the heads of `fast@4` and `accurate@4`, on pairs that their reader was not taught."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from allennlp_dgot.inputs import Pair
from allennlp_dgot.statistics import fit_link
from recipes._pairs import HELD_OUT
from recipes._weighing import dealt, labelled_sets
from recipes.graded._grades import divided_grades
from recipes.near_pairs import GradedPair

# The near pairs count about as much as all the other sets together. That was chosen on validation
# pairs: with more, one changed detail passes more often.
_COUNTS = {"near": 14, "written": 5, "para_restaurant_descriptions": 2}


def graded_weighing_pairs(pool: Path) -> list[Pair]:
    """The pairs that fit the terms' weights and the link. A near pair is positive from grade 2."""
    sets = labelled_sets(pool, HELD_OUT, taught=[])
    sets["near"] = [
        Pair(str(number), pair.text1, pair.text2, int(pair.grade >= 2), "near")
        for number, pair in enumerate(_held_out(pool), 1)
    ]
    return dealt(sets, _COUNTS)


@torch.no_grad()
def fit_strict_link(model: Any, pool: Path) -> None:
    """Fit the chance of grade 3 among the pairs of grade 2 or 3. Each of the two counts half."""
    pairs = [pair for pair in _held_out(pool) if pair.grade >= 2]
    states, _ = model.backbone([pair.text1 for pair in pairs], [pair.text2 for pair in pairs])
    distances = -states.judgements["sameness"].double().numpy()
    labels = np.array([pair.grade == 3 for pair in pairs], int)
    model.head.strict_link.assign(*fit_link(distances, labels, 1 / np.bincount(labels)[labels]))


def _held_out(pool: Path) -> list[GradedPair]:
    """Without the tweets, whose terms may forbid commercial use; they only choose designs."""
    _, held_out = divided_grades(pool)
    return [pair for pair in held_out if pair.domain != "texts_tweets"]

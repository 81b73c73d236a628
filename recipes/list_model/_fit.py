"""Fitting the two stages of the list model, with each family of lists left out in turn.

Each stage's trees are fitted once on all lists, and once without each fold. A stage is calibrated,
and the next one fitted, on what the trees say of lists that they have not seen, since a user's list
is one of those.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Optional

import numpy as np
from sklearn.linear_model import LogisticRegression

from allennlp_dgot.duplicates.scoring.list_model import (
    ListModel,
    Stage,
    Trees,
    calibration_terms,
    logit,
)
from allennlp_dgot.duplicates.scoring.overlap import Features
from allennlp_dgot.duplicates.scoring.scores import Earlier
from allennlp_dgot.duplicates.scoring.spelling import list_context, screened
from allennlp_dgot.statistics import sigmoid
from recipes.list_model._boosting import Boosting
from recipes.list_model._examples import Examples, Sample

logger = logging.getLogger(__name__)

Fold = Optional[str]
"""The family that a fit leaves out. None for the fit on all lists."""

_SCREEN, _ALIGN = Boosting(40, 3, 0.3), Boosting(130, 4, 0.16)
# This bounds the time of a fit. Pairs that are left out raise the weights of the others.
_MOST_OF_A_KIND = 1500
# Few of the lists have no duplicates, though a wrong group does most harm there. With this weight
# in the calibration, about 3% of their rows or fewer are grouped.
_WEIGHT_IF_DISTINCT = 6


class Fit:
    def __init__(self, lists: Sequence[Examples]) -> None:
        self._lists, self._fold_of = lists, [each.source.family for each in lists]

    def models(self) -> dict[Fold, ListModel]:
        for each in self._lists:
            places, chances = _drawn(each, np.arange(len(each.labels)))
            each.samples["screen"] = each.sample(places, each.features.cheap(places), chances)
        screens = self._trees("screen", _SCREEN)

        odds = [each.features.screen_odds(screens[fold]) for each, fold in self._with_folds()]
        passed = [
            screened(own, each.candidates.new) for each, own in zip(self._lists, odds, strict=True)
        ]
        aligned = [
            each.features.aligned(own) for each, own in zip(self._lists, passed, strict=True)
        ]
        for each, own, features in zip(self._lists, passed, aligned, strict=True):
            places, chances = _drawn(each, own)
            rows = np.searchsorted(own, places)
            drawn = {name: values[rows] for name, values in features.items()}
            each.samples["align"] = each.sample(places, drawn, chances)
        aligners = self._trees("align", _ALIGN)

        contexts = []
        for number, (each, fold) in enumerate(self._with_folds()):
            estimates = odds[number]
            estimates[passed[number]] = aligners[fold].odds(aligned[number])
            estimates[each.is_copy] = logit(1)
            contexts.append(list_context(each.candidates, estimates, Earlier()))
        align = self._stages(aligners, contexts)
        return {fold: ListModel(screens[fold], align[fold]) for fold in screens}

    def _with_folds(self) -> list[tuple[Examples, str]]:
        return list(zip(self._lists, self._fold_of, strict=True))

    def _trees(self, stage: str, boosting: Boosting) -> dict[Fold, Trees]:
        logger.info("Fitting %s.", stage)
        samples = [each.samples[stage] for each in self._lists]
        return trees_by_fold(samples, self._fold_of, boosting)

    def _stages(
        self, trees: Mapping[Fold, Trees], contexts: Sequence[Features]
    ) -> dict[Fold, Stage]:
        samples = [each.samples["align"] for each in self._lists]
        for number, each in enumerate(self._lists):
            if each.source.is_distinct:
                weights = _WEIGHT_IF_DISTINCT * samples[number].weights
                samples[number] = replace(samples[number], weights=weights)
        return _calibrated_stages(samples, self._fold_of, trees, contexts)


def trees_by_fold(
    samples: Sequence[Sample], folds: Sequence[str], boosting: Boosting
) -> dict[Fold, Trees]:
    """Trees that are fitted without each fold, and with all. Each sample has one fold."""
    trees, names = {}, list(samples[0].features)
    for left_out in [None, *sorted(set(folds))]:
        used = [sample for sample, fold in zip(samples, folds, strict=True) if fold != left_out]
        trees[left_out] = boosting.fit(used, names)
    return trees


def _calibrated_stages(
    samples: Sequence[Sample],
    folds: Sequence[str],
    trees: Mapping[Fold, Trees],
    contexts: Sequence[Features],
) -> dict[Fold, Stage]:
    """The trees, each with a calibration on what trees say of samples that they have not seen."""
    terms = []
    for sample, fold, context in zip(samples, folds, contexts, strict=True):
        own = {name: values[sample.places] for name, values in context.items()}
        terms.append(calibration_terms(trees[fold].odds(sample.features), sample.features | own))
    table = np.concatenate([np.stack(list(own.values()), axis=1) for own in terms])
    labels = np.concatenate([sample.labels for sample in samples])
    weights = np.concatenate([sample.weights for sample in samples])
    fold_of_pair = np.repeat(folds, [len(sample.labels) for sample in samples])
    is_prior, stages = np.array([name.endswith("prior") for name in terms[0]]), {}
    for left_out in trees:
        is_used = fold_of_pair != (left_out or "")
        regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
        used = labels[is_used], weights[is_used] / weights.mean()
        regression.fit(table[is_used], *used)
        # Few duplicates never make a pair likelier, so a prior that says so is left out.
        is_perverse = is_prior & (regression.coef_[0] < 0)
        if is_perverse.any():
            regression.fit(table[is_used] * ~is_perverse, *used)
        fitted = regression.coef_[0].round(4).tolist()
        stages[left_out] = Stage(trees[left_out], dict(zip(terms[0], fitted, strict=True)))
    return stages


def _drawn(examples: Examples, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some of `places`, with the chance that each had. Look-alikes are drawn most often."""
    places = places[~examples.is_copy[places]]
    labels, cheap = examples.labels[places], examples.features.of_pairs
    hardness = sigmoid(8 * (cheap["cosine"][places] + cheap["spelling"][places] - 1.5))
    chances = np.where(
        labels,
        _MOST_OF_A_KIND / max(1, labels.sum()),
        _MOST_OF_A_KIND * hardness / max(1e-9, hardness[~labels].sum()) + 0.01,
    )
    chances = chances.clip(max=1) if len(places) > _MOST_OF_A_KIND else np.ones(len(places))
    is_drawn = np.random.default_rng(0).random(len(places)) < chances
    return places[is_drawn], chances[is_drawn]

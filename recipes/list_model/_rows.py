"""Fitting the row model, with each family of tables left out in turn.

A later stage is fitted on what the one before says of tables that it has not seen, since a user's
table is one of those.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from allennlp_dgot.duplicates._blocking import blocked_rows, copies
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.scoring.list_model import ListModel
from allennlp_dgot.duplicates.scoring.overlap import Features
from allennlp_dgot.duplicates.scoring.row_features import RowFeatures
from allennlp_dgot.duplicates.scoring.row_model import RowModel
from allennlp_dgot.statistics import sigmoid
from recipes.list_model._examples import Sample, job_of, labels_of
from recipes.list_model._fit import Fold
from recipes.list_model._labelled import LabelledList
from recipes.list_model._network import fitted_network
from recipes.list_model._tables import WRITTEN, LabelledTable

logger = logging.getLogger(__name__)

_STAGES = 2
_PAIRS_OF_A_TABLE, _PAIRS_OF_A_WRITTEN_TABLE = 1500, 400


@dataclass(frozen=True)
class RowExamples:
    """One table's candidates, as the pipeline finds them."""

    source: LabelledList
    features: RowFeatures
    labels: np.ndarray
    is_copy: np.ndarray

    def sample(self, features: Features) -> Sample:
        """Duplicates and look-alikes are drawn most often, and the others weigh more for it."""
        odds = np.maximum(features["total"], features.get("odds", features["title"]) + 2)
        worth = np.maximum(self.labels, sigmoid(odds / 1.5) + 0.003) * ~self.is_copy
        most = _PAIRS_OF_A_WRITTEN_TABLE if self.source.family == WRITTEN else _PAIRS_OF_A_TABLE
        chances = (worth * most / max(worth.sum(), 1e-9)).clip(max=1)
        places = np.flatnonzero(np.random.default_rng(0).random(len(odds)) < chances)
        # Neither a long table nor one with large groups or families may outweigh the others.
        relatives = (~self.labels & (features["total"] > 0)).sum()
        size = self.labels.sum() + 0.3 * relatives + 0.05 * len(self.source.entities) + 3
        drawn = {name: values[places] for name, values in features.items()}
        return Sample(
            places, drawn, self.labels[places], self.source.weight / size / chances[places]
        )


def row_examples(
    tables: Iterable[LabelledTable], work: Work, list_model: Callable[[str], ListModel]
) -> Iterator[RowExamples]:
    """`list_model` gives, for a family, a list model that has not seen it."""
    logger.info("Finding the candidates of the tables.")
    for table in tables:
        job = job_of(table.rows)
        rows = blocked_rows(work, Options(schema=table.schema), job)
        if len(labels := labels_of(table.rows, rows.candidates)):
            unanswered = np.full(len(labels), np.nan)
            found = RowFeatures(rows, list_model(table.rows.family), unanswered, None)
            is_copy = copies(job, rows.candidates)
            yield RowExamples(table.rows, found, labels[found.places], is_copy[found.places])


def row_models(examples: list[RowExamples]) -> dict[Fold, RowModel]:
    """Under each public family the model that has not seen it. That under None saw all."""
    families = [each.source.family for each in examples]
    models = {fold: RowModel([]) for fold in [None, *sorted(set(families) - {WRITTEN})]}
    for stage in range(_STAGES):
        logger.info("Fitting stage %d.", stage + 1)
        samples = []
        for each, family in zip(examples, families, strict=True):
            found, model = each.features, models.get(family, models[None])
            samples.append(each.sample(found.later(model.odds(found)) if stage else found.first))
        for fold, model in models.items():
            used = [own for own, family in zip(samples, families, strict=True) if family != fold]
            model.stages.append(fitted_network(used))
    return models

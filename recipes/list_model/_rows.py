"""Fitting the row model, with each family of tables left out in turn."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import blocked_rows, copies
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.candidates import Candidates
from allennlp_dgot.duplicates.scoring.list_model import ListModel, RowModel, logit
from allennlp_dgot.duplicates.scoring.overlap import Features
from allennlp_dgot.duplicates.scoring.row_features import RowFeatures
from allennlp_dgot.duplicates.scoring.scores import Earlier
from allennlp_dgot.duplicates.scoring.spelling import list_context
from allennlp_dgot.statistics import sigmoid
from recipes.list_model._boosting import Boosting
from recipes.list_model._examples import Sample, job_of, labels_of
from recipes.list_model._fit import Fold, calibrated_stages, trees_by_fold
from recipes.list_model._tables import LabelledTable

logger = logging.getLogger(__name__)

_BOOSTING = Boosting(150, 3, 0.08)
_FEATURES = (
    *("total", "without_best", "against", "most_against", "of_expected", "filled", "cosine"),
    *("first_column", "second_column", "worst_column", "contrast", "title", "title_share"),
    *("spelling", "contained", "shared_code", "other_code", "is_within", "list_size"),
    *("is_prose", "crowding"),
    *("both_lead", "both_best_lead", "both_over_tenth", "first_text_lead"),
)
_PAIRS_OF_A_TABLE = 2500


@dataclass(frozen=True)
class RowExamples:
    """One table's candidates, as the pipeline finds them."""

    family: str
    candidates: Candidates
    is_copy: np.ndarray
    features: Features
    sample: Sample

    @classmethod
    def of(cls, table: LabelledTable, work: Work, model: ListModel) -> "RowExamples":
        job = job_of(table.rows)
        rows = blocked_rows(work, Options(schema=table.schema), job)
        labels, is_copy = labels_of(table.rows, rows.candidates), copies(job, rows.candidates)
        unanswered = np.full(len(labels), np.nan)
        features = RowFeatures(rows, model, unanswered).at(np.arange(len(labels)))

        # Duplicates and look-alikes are drawn most often, and the others weigh more for it.
        worth = np.maximum(labels, sigmoid(features["total"] / 2 + 1) + 0.01) * ~is_copy
        chances = (worth * _PAIRS_OF_A_TABLE / max(worth.sum(), 1e-9)).clip(max=1)
        places = np.flatnonzero(np.random.default_rng(0).random(len(labels)) < chances)
        weight = table.rows.weight / max(len(table.rows.entities), labels.sum())
        drawn = {name: values[places] for name, values in features.items()}
        sample = Sample(places, drawn, labels[places], weight / chances[places])
        return cls(table.rows.family, rows.candidates, is_copy, features, sample)


def row_examples(
    tables: Iterable[LabelledTable], work: Work, list_model: Callable[[str], ListModel]
) -> list[RowExamples]:
    """`list_model` gives, for a family, a list model that has not seen it."""
    logger.info("Finding the candidates of the tables.")
    return [RowExamples.of(table, work, list_model(table.rows.family)) for table in tables]


def row_models(examples: list[RowExamples]) -> dict[Fold, RowModel]:
    """Under each family the model that has not seen it, and under None the one that saw all."""
    families, samples = [each.family for each in examples], [each.sample for each in examples]
    trees = trees_by_fold(samples, families, _BOOSTING, _FEATURES)
    contexts = []
    for each in examples:
        odds = np.where(each.is_copy, logit(1), trees[each.family].odds(each.features))
        contexts.append(list_context(each.candidates, odds, Earlier()))
    stages = calibrated_stages(samples, families, trees, contexts)
    return {fold: RowModel(stage) for fold, stage in stages.items()}

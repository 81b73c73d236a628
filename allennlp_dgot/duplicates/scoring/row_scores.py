"""Scoring rows of several columns."""

from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.scoring.graph import LEAST_WEIGHT
from allennlp_dgot.duplicates.scoring.list_model import ListModel
from allennlp_dgot.duplicates.scoring.row_comparison import Rows
from allennlp_dgot.duplicates.scoring.row_features import RowFeatures
from allennlp_dgot.duplicates.scoring.row_model import ROW_MODEL, RowModel
from allennlp_dgot.duplicates.scoring.scores import (
    ColumnEvidence,
    ColumnWeight,
    Earlier,
    PairScores,
)
from allennlp_dgot.inference.runtime import DEFAULT_LIST_MODEL
from allennlp_dgot.statistics import sigmoid


class RowScores(PairScores):
    """The row model's probabilities. No paraphrase model reads these pairs."""

    threshold = 0.5

    def __init__(
        self, work: Work, rows: Rows, is_copy: np.ndarray, labels: np.ndarray, earlier: Earlier
    ) -> None:
        super().__init__(work, rows.candidates, is_copy)
        self._is_checked[:] = True
        self._evidence: Optional[ColumnEvidence] = None
        if not len(rows.candidates.pairs):
            return
        features = RowFeatures(
            rows, ListModel.load(DEFAULT_LIST_MODEL), labels, earlier.level_counts
        )
        scores = sigmoid(RowModel.load(ROW_MODEL).odds(features))
        self._scores[features.places] = np.minimum(scores, features.ceiling)
        are_two_events = features.first["differ_in_date"] | features.first["differ_in_code"]
        self._is_opposed[features.places] = are_two_events | (features.ceiling < self.threshold)
        weights = features.of_all_pairs
        weights[:, features.places] = features.weights.of_pairs()
        # Two rows with gaps may score low with nothing against them. That should part no group.
        against = 1 - np.exp(weights.clip(max=0).sum(axis=0) / 4)
        self._weights = np.maximum(np.maximum(self._scores, is_copy) ** 2, against).clip(
            LEAST_WEIGHT
        )
        headers = rows.schema.headers()[: len(rows.columns)]
        factors = np.exp(
            [features.weights.by_level[:, -1], features.weights.if_different]
        ).T.tolist()
        learned = [
            ColumnWeight(header, values.kind, *own)
            for header, values, own in zip(headers, rows.columns, factors, strict=True)
        ]
        by_header = dict(zip(headers, weights.astype(np.float16), strict=True))
        self._evidence = ColumnEvidence(by_header, features.level_counts, learned)

    def evidence(self) -> Optional[ColumnEvidence]:
        return self._evidence

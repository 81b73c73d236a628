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

# The log-odds that about one differing column gives.
_CLEARLY_AGAINST = 4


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
        of_titles = ListModel.load(DEFAULT_LIST_MODEL)
        features = RowFeatures(rows, of_titles, labels, earlier.level_counts)
        scores = sigmoid(RowModel.load(ROW_MODEL).odds(features))
        self._scores[features.places] = np.minimum(scores, features.ceiling)
        are_two_events = features.first["differ_in_date"] | features.first["differ_in_code"]
        self._is_opposed[features.places] = are_two_events | (features.ceiling < self.threshold)

        by_column = features.of_all_pairs
        by_column[:, features.places] = features.weights.of_pairs()
        self._evidence = _evidence(rows, features, by_column)
        # Two rows with gaps may score low with nothing against them. That should part no group.
        in_favour = np.maximum(self._scores, is_copy) ** 2
        against = 1 - np.exp(by_column.clip(max=0).sum(axis=0) / _CLEARLY_AGAINST)
        self._weights = np.maximum(in_favour, against).clip(min=LEAST_WEIGHT)

    def evidence(self) -> Optional[ColumnEvidence]:
        return self._evidence


def _evidence(rows: Rows, features: RowFeatures, by_column: np.ndarray) -> ColumnEvidence:
    headers = rows.schema.headers()[: len(rows.columns)]
    kinds = [values.kind for values in rows.columns]
    if_equal = np.exp(features.weights.by_level[:, -1]).tolist()
    if_different = np.exp(features.weights.if_different).tolist()
    learned = list(map(ColumnWeight, headers, kinds, if_equal, if_different))
    by_header = dict(zip(headers, by_column.astype(np.float16), strict=True))
    return ColumnEvidence(by_header, features.level_counts, learned)

"""Scoring rows of several columns."""

from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.neighbours import in_parts
from allennlp_dgot.duplicates.scoring.households import score_ceiling
from allennlp_dgot.duplicates.scoring.list_model import PLAIN_CASES, ListModel, RowModel, logit
from allennlp_dgot.duplicates.scoring.row_features import RowFeatures, Rows
from allennlp_dgot.duplicates.scoring.scores import (
    ColumnEvidence,
    Earlier,
    PairScores,
)
from allennlp_dgot.duplicates.scoring.spelling import list_context
from allennlp_dgot.inference import list_traits
from allennlp_dgot.inference.runtime import DEFAULT_LIST_MODEL, READY_DIRECTORY
from allennlp_dgot.statistics import sigmoid

ROW_MODEL = READY_DIRECTORY / "row_model.json"
_PAIRS_AT_A_TIME = 1 << 16


class RowScores(PairScores):
    """The row model's probabilities. The paraphrase model checks the most telling sentence."""

    threshold = 0.5

    def __init__(
        self, work: Work, rows: Rows, is_copy: np.ndarray, labels: np.ndarray, earlier: Earlier
    ) -> None:
        candidates = rows.candidates
        super().__init__(work, candidates, is_copy)
        self._features: Optional[RowFeatures] = None
        if not len(candidates.pairs):
            return
        has_prose = bool(rows.schema.places_of("text"))
        list_model = list_traits(work.scorer).list_model if has_prose else DEFAULT_LIST_MODEL
        self._features = RowFeatures(rows, ListModel.load(list_model), labels, earlier.level_counts)
        self._stage = RowModel.load(ROW_MODEL).stage
        self._headers = [rows.schema.columns[place].header for place in rows.values]

        odds = np.zeros(len(candidates.pairs))
        cases = {name: np.zeros(len(odds), np.float32) for name in (*PLAIN_CASES, "total")}
        for places in in_parts(np.arange(len(odds)), _PAIRS_AT_A_TIME):
            features = self._features.at(places)
            odds[places] = self._stage.trees.odds(features)
            for name, values in cases.items():
                values[places] = features[name]
        odds[is_copy] = logit(1)
        self._context = list_context(candidates, odds, earlier)
        scores = self._stage.probabilities(odds, self._context | cases)
        self._ceiling = score_ceiling(rows, self._features, scores)
        self._scores, self._is_apart = (
            np.minimum(scores, self._ceiling),
            self._ceiling < self.threshold,
        )
        self._is_contrast = self._ceiling < 1
        self._sentence = self._features.sentence
        self._is_checked[:] = True
        if self._sentence is not None:
            self._is_checked[self._sentence.unequal_values(np.flatnonzero(~is_copy))[0]] = False

    def evidence(self) -> Optional[ColumnEvidence]:
        if self._features is None:
            return None
        weights = self._features.column_weights(np.arange(len(self._scores))).astype(np.float16)
        by_column = dict(zip(self._headers, weights, strict=True))
        return ColumnEvidence(by_column, self._features.weights.counts)

    def _checked_scores(self, places: np.ndarray) -> np.ndarray:
        assert self._features is not None and self._sentence is not None
        _, pairs = self._sentence.unequal_values(places)
        read = self._work.scores(self._sentence.values.cells, pairs, self._work.checker)
        model_odds = logit(read) - logit(list_traits(self._work.checker).threshold)
        is_refused = self._sentence.check(places, model_odds)
        self._is_apart[places] |= is_refused
        features = self._features.at(places)
        features |= {name: values[places] for name, values in self._context.items()}
        scores = self._stage.probabilities(self._stage.trees.odds(features), features)
        scores = np.minimum(scores, self._ceiling[places])
        return np.where(is_refused, np.minimum(scores, sigmoid(model_odds)), scores)

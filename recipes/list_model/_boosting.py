"""Fitting one ensemble of the list model with scikit-learn, and storing it as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from allennlp_dgot.duplicates.scoring.list_model import Trees
from recipes.list_model._examples import Sample

# The probability may only rise with these, and only fall with those below. That keeps the trees
# from learning the quirks of the few lists that they see.
_RISING = {
    *("cosine", "spelling", "contained", "shared_code", "shared_weight", "shared_rarity"),
    *("shared_numbers", "over_third", "first_text_lead", "shortest_slip", "model", "estimate"),
    *("same_words", "total", "without_best", "against", "most_against", "of_expected", "filled"),
    *("first_column", "second_column", "title", "crowding"),
    *(
        f"{measure}_{margin}"
        for measure in ("cosine", "spelling", "both")
        for margin in ("lead", "best_lead", "over_tenth")
    ),
}
_FALLING = {
    *("other_code", "other_word", "slips_to_words", "slip_fillers", "exclusive", "negated"),
    *("exchanged", "contrast", "opposed", "words_cut_short", "worst_column"),
    *(
        f"{side}_{measure}"
        for side in ("less", "more")
        for measure in (
            *("words", "weight", "share", "share_by_rarity", "heaviest", "rarest", "numbers"),
            *("codes", "letters", "alternatives", "editions", "names", "fillers", "first_word"),
            "main_words",
        )
    ),
}
_DECIMALS = 4


@dataclass(frozen=True)
class Boosting:
    trees: int
    depth: int
    learning_rate: float

    def fit(self, samples: Sequence[Sample], names: Sequence[str]) -> Trees:
        """From the features `names` of some lists' samples."""
        columns = [np.concatenate([each.features[name] for each in samples]) for name in names]
        labels = np.concatenate([each.labels for each in samples])
        weights = np.concatenate([each.weights for each in samples])
        classifier = HistGradientBoostingClassifier(
            learning_rate=self.learning_rate,
            max_iter=self.trees,
            max_depth=self.depth,
            min_samples_leaf=50,
            l2_regularization=30,
            max_features=0.4,
            max_bins=127,
            monotonic_cst=[(name in _RISING) - (name in _FALLING) for name in names],
            early_stopping=False,
            random_state=0,
        )
        table = np.stack(columns, axis=1, dtype=np.float32)
        classifier.fit(table, labels, sample_weight=weights / weights.mean())
        trees = [self._complete(predictor.nodes) for [predictor] in classifier._predictors]
        tested, thresholds, leaves = map(np.array, zip(*trees, strict=True))
        leaves[0] += classifier._baseline_prediction.item()
        return Trees(list(names), tested, thresholds.round(_DECIMALS), leaves.round(_DECIMALS))

    def _complete(self, nodes: Any) -> tuple[list[int], list[float], list[float]]:
        """A tree level by level. A leaf above the last level is repeated under both children."""
        columns, thresholds, level = [], [], [nodes[0]]
        for _ in range(self.depth):
            columns += [int(node["feature_idx"]) for node in level]
            thresholds += [float(node["num_threshold"]) for node in level]
            level = [
                node if node["is_leaf"] else nodes[node[side]]
                for node in level
                for side in ("left", "right")
            ]
        return columns, thresholds, [float(node["value"]) for node in level]

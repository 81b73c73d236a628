"""Fitting one ensemble of the list model with LightGBM, and storing it as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from allennlp_dgot.duplicates.scoring.list_model import Trees
from recipes.list_model._examples import Sample

# The probability may only rise with these, and only fall with those below. That keeps the trees
# from learning the quirks of the few lists that they see.
_RISING = {
    *("cosine", "spelling", "contained", "shared_code", "shared_weight", "shared_rarity"),
    *("shared_numbers", "over_third", "first_text_lead", "shortest_slip", "same_words"),
    *(
        f"{measure}_{margin}"
        for measure in ("cosine", "spelling", "both")
        for margin in ("lead", "best_lead", "over_tenth")
    ),
}
_FALLING = {
    *("other_code", "other_word", "slips_to_words", "slip_fillers", "exclusive", "negated"),
    *("exchanged", "contrast", "opposed", "words_cut_short"),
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
        settings = {
            "objective": "binary",
            "learning_rate": self.learning_rate,
            "max_depth": self.depth,
            "min_data_in_leaf": 50,
            "lambda_l2": 30,
            "feature_fraction_bynode": 0.4,
            "max_bin": 127,
            "monotone_constraints": [(name in _RISING) - (name in _FALLING) for name in names],
            "deterministic": True,
            "force_col_wise": True,
            "seed": 0,
            "verbosity": -1,
        }
        table = np.stack(columns, axis=1, dtype=np.float32)
        examples = lightgbm.Dataset(table, labels, weight=weights / weights.mean())
        booster = lightgbm.train(settings, examples, num_boost_round=self.trees)
        # LightGBM adds the prior log-odds to the leaves of its first tree.
        roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
        tested, thresholds, leaves = map(np.array, zip(*map(self._complete, roots), strict=True))
        return Trees(list(names), tested, thresholds.round(_DECIMALS), leaves.round(_DECIMALS))

    def _complete(self, root: dict[str, Any]) -> tuple[list[int], list[float], list[float]]:
        """A tree level by level. A leaf above the last level is repeated under both children."""
        columns, thresholds, level = [], [], [root]
        for _ in range(self.depth):
            columns += [node.get("split_feature", 0) for node in level]
            thresholds += [node.get("threshold", 0.0) for node in level]
            level = [
                node.get(child, node) for node in level for child in ("left_child", "right_child")
            ]
        return columns, thresholds, [node["leaf_value"] for node in level]

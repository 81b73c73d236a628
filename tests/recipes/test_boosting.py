"""The list model's trees, as they are stored."""

from types import SimpleNamespace

import lightgbm
import numpy as np
import pytest

from recipes.list_model._boosting import Boosting


def test_stored_trees_give_the_boosters_odds_and_keep_their_directions(monkeypatch):
    random = np.random.default_rng(0)
    # Values on a grid, so that rounding a threshold moves no example to the other side.
    features = {name: random.integers(20, size=600) / 20 for name in ("cosine", "other_word", "x")}
    chances = (features["cosine"] * (1 - features["other_word"])) ** 0.8
    sample = SimpleNamespace(
        features=features, labels=random.random(600) < chances, weights=np.ones(600)
    )
    boosters, train = [], lightgbm.train

    def keeping(*arguments, **options):
        boosters.append(train(*arguments, **options))
        return boosters[-1]

    monkeypatch.setattr(lightgbm, "train", keeping)
    trees = Boosting(20, 4, 0.3).fit([sample], list(features))
    table = np.stack(list(features.values()), axis=1, dtype=np.float32)
    odds = trees.odds(features)
    assert odds == pytest.approx(boosters[0].predict(table, raw_score=True), abs=2e-3)
    closer = trees.odds(features | {"cosine": features["cosine"] + 0.2})
    assert (closer >= odds).all() and (closer > odds).any()

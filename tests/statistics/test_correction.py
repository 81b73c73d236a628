import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from allennlp_dgot.statistics import Correction, Features, disjoint_folds, fitting_weights, sigmoid
from allennlp_dgot.statistics._correction import _ridge_logistic


def test_the_solver_agrees_with_scikit_learn():
    draw = np.random.default_rng(0)
    inputs, weights = draw.normal(size=(80, 120)).astype(np.float32), draw.uniform(0.2, 2, 80)
    labels = inputs[:, 0] > 0
    oracle = LogisticRegression(fit_intercept=False, tol=1e-8).fit(inputs, labels, weights)
    found = _ridge_logistic(inputs, labels, weights, np.zeros(80))
    assert found == pytest.approx(oracle.coef_[0], abs=0.01)


def test_a_correction_finds_the_true_chances():
    draw = np.random.default_rng(0)
    own, measures = draw.normal(2, 2, 3000), draw.normal(5, 3, (3000, 2))
    vectors = draw.normal(1, 1, (3000, 1, 3)).astype(np.float32)
    chances = sigmoid(0.5 * own + 0.4 * measures[:, 0] - vectors[:, 0, 1] - 2)
    sample = Features(sigmoid(own), measures, vectors), draw.random(3000) < chances, np.ones(3000)
    errors = [
        np.abs(Correction.fit(*sample, priors).scores(sample[0]) - chances).mean()
        for priors in (np.ones(1), None)
    ]
    assert errors[0] < 0.04 and errors[1] > 0.15


def test_weights_count_in_a_fit_only_where_they_go_with_more_than_the_score():
    scores, labels = np.arange(200.0), np.arange(200) % 2
    assert fitting_weights(scores, np.where(scores < 100, 500.0, 1)) == pytest.approx(1)
    by_label = fitting_weights(scores, np.where(labels, 1.0, 9))
    assert by_label[0] == pytest.approx(9 * by_label[1])


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=1, max_size=80))
def test_each_pair_is_tested_once_and_no_text_is_on_both_sides(rows):
    pairs = np.array(rows)
    folds = disjoint_folds(pairs, 5, 20)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(rows)))
    assert all(set(pairs[train].flat).isdisjoint(pairs[test].flat) for train, test in folds)


def test_linked_pairs_leave_most_to_learn_from():
    chain = np.arange(300)[:, None] + [0, 1]
    tangle = np.random.default_rng(0).integers(100, size=(400, 2))
    assert min(len(train) for train, _ in disjoint_folds(chain, 10, 40)) > 260
    assert np.mean([len(train) for train, _ in disjoint_folds(tangle, 10, 40)]) >= 240

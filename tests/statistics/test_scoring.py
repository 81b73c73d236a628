import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allennlp_dgot.statistics import classification_metrics, fit_threshold, metrics_by_domain

SCORES = st.sampled_from([0.0, 0.5, np.nextafter(0.5, 1), 1.0]) | st.floats(0, 1)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(SCORES, st.integers(0, 1)), min_size=1, max_size=20))
def test_no_threshold_is_more_accurate(rows):
    def correct(threshold):
        return sum((score >= threshold) == label for score, label in rows)

    best = max(correct(threshold) for threshold in [2, *(score for score, _ in rows)])
    assert correct(fit_threshold(*zip(*rows, strict=True))) == best


def test_the_threshold_lies_halfway():
    assert fit_threshold([0.1, 0.25, 0.75, 0.9], [0, 0, 1, 1]) == 0.5


@pytest.mark.parametrize(("scores", "labels"), [([], []), ([np.nan], [1]), ([0.5], [0, 1])])
def test_unusable_scores_are_refused(scores, labels):
    with pytest.raises(ValueError, match="finite scores"):
        fit_threshold(scores, labels)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([1, 1, 0, 1, 1], {"accuracy": 3 / 5, "f1": 3 / 4, "macro_f1": 3 / 8, "auroc": 1 / 2}),
        ([1, 0, 0, 0, 0], {"accuracy": 2 / 5, "f1": 2 / 5, "macro_f1": 2 / 5, "auroc": 1}),
    ],
)
def test_f1_is_the_paraphrase_class_whichever_is_larger(labels, expected):
    metrics = classification_metrics([0.9, 0.8, 0.7, 0.5, 0.1], labels, threshold=0.5)
    assert metrics == pytest.approx(expected)
    assert {type(value) for value in metrics.values()} == {float}


def test_each_domain_has_its_metrics_and_one_class_has_no_auroc():
    metrics = metrics_by_domain([0.9, 0.2, 0.3], [1, 0, 1], ["a", "a", "b"], threshold=0.5)
    assert (metrics["accuracy"], metrics["a_accuracy"], metrics["b_accuracy"]) == (2 / 3, 1, 0)
    assert metrics["a_auroc"] == 1
    assert "b_auroc" not in metrics

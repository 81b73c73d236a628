import numpy as np
import pytest
from scipy.stats import beta
from sklearn import metrics

from allennlp_dgot.statistics import Goal, Resampled, Sample, calibration_error, estimates_for


def test_weighted_metrics_are_scikit_learns():
    draw = np.random.default_rng(0)
    scores, weights = draw.uniform(0.01, 0.99, 200).round(2), draw.integers(1, 9, 200)
    labels = draw.random(200) < scores
    found = Resampled.of(Sample(labels, weights / 1000), scores, 0.6).estimates()
    ranking = {"auroc": "roc_auc_score", "average_precision": None, "log_loss": "log_loss"}
    for name in (*ranking, "accuracy", "balanced_accuracy", "f1", "precision", "recall"):
        oracle = getattr(metrics, ranking.get(name) or f"{name}_score")
        expected = oracle(
            labels, scores if name in ranking else scores >= 0.6, sample_weight=weights
        )
        assert found[name]["value"] == pytest.approx(expected)
        assert found[name]["low"] < expected < found[name]["high"]
    expected = calibration_error(scores.repeat(weights), labels.repeat(weights))
    assert found["calibration_error"]["value"] == pytest.approx(expected)


def test_copies_in_one_cluster_do_not_narrow_an_interval():
    draw = np.random.default_rng(0)
    scores, labels = draw.random(50), draw.random(50) < 0.5
    copies = Sample(labels.repeat(4), np.ones(200), np.arange(50).repeat(4))
    once = Resampled.of(Sample(labels, np.ones(50)), scores, 0.5).estimates()["auroc"]
    assert Resampled.of(copies, scores.repeat(4), 0.5).estimates()["auroc"] == pytest.approx(once)


def test_equal_weights_give_clopper_and_pearsons_interval():
    scores, labels = [0.99] * 40 + [0.01] * 40, [1] * 36 + [0] * 44
    found = estimates_for(Goal(), scores, labels, 0.5, np.full(80, 7.0))["precision"]
    expected = 0.9, beta.ppf(0.025, 36, 5), beta.ppf(0.975, 37, 4)
    assert tuple(found.values()) == pytest.approx(expected, abs=0.005)

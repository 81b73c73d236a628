import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from allennlp_dgot.statistics import classification_metrics, fit_threshold


@pytest.mark.parametrize("size", [1, 2, 3, 50])
@pytest.mark.parametrize("share", [0, 0.2, 0.8, 1])
@pytest.mark.parametrize("threshold", [0, 0.5, 2])
def test_the_metrics_are_scikit_learns(size, share, threshold):
    draw = np.random.default_rng(size)
    scores, labels = draw.random(size).round(1), (draw.random(size) < share).astype(int)
    decisions = (scores >= threshold).astype(int)
    expected = {
        "accuracy": accuracy_score(labels, decisions),
        "f1": f1_score(labels, decisions, zero_division=0),
        "macro_f1": f1_score(labels, decisions, average="macro", zero_division=0),
    }
    if 0 < labels.sum() < size:
        expected["auroc"] = roc_auc_score(labels, scores)
    assert classification_metrics(scores, labels, threshold) == pytest.approx(expected, abs=1e-12)


def test_soft_labels_are_rounded():
    scores, labels = [0.1, 0.3, 0.7, 0.9], [0.2, 0.49, 0.5, 0.8]
    assert fit_threshold(scores, labels) == 0.5
    assert set(classification_metrics(scores, labels, 0.5).values()) == {1}


def test_scoring_needs_only_numpy():
    code = """
import sys
sys.modules.update(scipy=None, sklearn=None)
from allennlp_dgot import statistics
scores, labels = [0.1, 0.3, 0.6, 0.9] * 5, [0, 1, 0, 1] * 5
threshold = statistics.fit_threshold(scores, labels)
statistics.sigmoid(statistics.logit(scores))
statistics.metrics_by_domain(scores, labels, list("ab" * 10), 0.5)
"""
    subprocess.run([sys.executable, "-c", code], check=True)

import gc
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, cross_val_score

import allennlp_dgot
from allennlp_dgot._configs import write_examples
from allennlp_dgot.errors import InputError
from allennlp_dgot.estimator import ParaphraseClassifier
from allennlp_dgot.inputs import read_pairs


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    write_examples(folder, corpora=True)
    pairs = list(read_pairs(folder / "bank.tsv"))
    return [(p.text1, p.text2) for p in pairs], np.array([p.label for p in pairs])


def test_cross_validation_ranks_as_the_model_does(fast, labelled):
    X, y = labelled
    scores, folds = np.array(fast.score(X)), KFold(2)
    found = cross_val_score(ParaphraseClassifier(fast), X, y, cv=folds, scoring="roc_auc")
    assert found.tolist() == [roc_auc_score(y[test], scores[test]) for _, test in folds.split(X)]


def test_it_decides_at_the_calibrated_threshold_for_any_form_of_input(fast, labelled):
    X, y = labelled
    before = fast.threshold
    frame = pd.DataFrame(X, columns=["asked", "known"])
    fitted = ParaphraseClassifier(fast, objective="f1").fit(frame, y == 1)
    rows = [(*pair, label) for pair, label in zip(X, y.tolist(), strict=True)]
    threshold = allennlp_dgot.calibrate(rows, fast, objective="f1").threshold
    assert (fitted.scorer_.threshold, fast.threshold) == (threshold, before)
    decisions = fitted.predict(np.array(X))
    assert decisions.dtype == bool
    assert decisions.tolist() == [score >= threshold for score in fast.score(X)]


def test_an_adapted_estimator_outlives_its_folder_in_a_pickle(labelled):
    X, y = labelled
    fitted = clone(ParaphraseClassifier("tiny", method="adapt")).fit(X, y)
    assert fitted.report_.labels == len(X)
    expected, stored, folder = (
        fitted.decision_function(X),
        pickle.dumps(fitted),
        fitted._fitted.path,
    )
    del fitted
    gc.collect()
    assert not folder.exists()
    assert pickle.loads(stored).decision_function(X).tolist() == expected.tolist()


def test_mistakes_are_named(labelled):
    X, y = labelled
    with pytest.raises(NotFittedError):
        ParaphraseClassifier().predict(X)
    with pytest.raises(InputError, match="both 1, for a paraphrase, and 0"):
        ParaphraseClassifier().fit(X, 2 * y - 1)
    with pytest.raises(InputError, match="48 pairs and y 47 labels"):
        ParaphraseClassifier().fit(X, y[1:])
    with pytest.raises(InputError, match="calibrate or adapt"):
        ParaphraseClassifier(method="tune").fit(X, y)

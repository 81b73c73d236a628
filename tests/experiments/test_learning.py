import csv
import io

import pytest

from allennlp_dgot.experiments import Record, Report
from allennlp_dgot.experiments._learning import has_learned

DATA = {"manifest_sha256": "abc", "vectors": "toy"}


@pytest.mark.parametrize(
    ("accuracy", "positives", "expected"),
    [(0.576, 448, False), (0.756, 448, True), (0.576, 500, True), (0.9, 900, False)],
)
def test_learning_means_clearly_beating_the_larger_class(accuracy, positives, expected):
    labels = [number < positives for number in range(1000)]
    assert has_learned({"epochs": 1, "validation_accuracy": accuracy}, labels) is expected


@pytest.mark.parametrize(
    "training",
    [None, {"epochs": 1, "validation_accuracy": None}, {"epochs": 0, "validation_accuracy": 0.5}],
)
def test_without_a_trained_classifier_there_is_no_verdict(training):
    assert has_learned(training, [True, False]) is None


def save(out, model, heldout, seed, **flag):
    figures = {"source": "x", "accuracy": 0.6, **flag}
    rows = [{**figures, "held_out": side} for side in (False, True)]
    data = {**DATA, "splits_sha256": "s"}
    Record("dgot", "test", model, heldout, seed, "c", data, 0.5, rows).save(out)


@pytest.mark.parametrize("draw", ["", "0"])
def test_one_seed_that_has_not_learned_marks_its_cell_and_the_mean(tmp_path, draw):
    for seed in range(2):
        save(tmp_path / draw, "mine", "parade", seed, learned_source=True)
        save(tmp_path / draw, "mine", "qqp", seed, learned_source=seed == 0)
        save(tmp_path / draw, "older", "qqp", seed)
    report = Report.load(tmp_path)
    marked = [
        [cell.endswith("†") for cell in r[1:]] for r in report.tables["Held-out accuracy"].rows
    ]
    assert marked == [[False, True, True], [False, False, False]]
    assert "† marks" in report.markdown()
    assert r"$^\dagger$" in report.latex()
    rows = csv.DictReader(io.StringIO(report.csv()))
    flagged = {(row["model"], row["heldout"]) for row in rows if row["learned_source"] == "False"}
    assert flagged == {("mine", "qqp"), ("mine", "(mean)")}
    assert "†" not in Report.load(tmp_path, ["older"]).markdown()

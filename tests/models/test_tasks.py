"""Graded similarity and entailment, from a publisher's layout to metrics and predictions."""

import json
import shutil

import pytest
from allennlp.models import load_archive
from allennlp.predictors import Predictor
from scipy.stats import spearmanr

from allennlp_dgot.inputs import read_pairs
from benchmarks import papers


@pytest.fixture
def trained(train, sample_data, tmp_path):
    pairs = list(read_pairs(sample_data / "qqp/train.jsonl"))[:12]
    grades = [3 * pair.label + number % 5 / 2 for number, pair in enumerate(pairs)]
    rows = list(zip(pairs, grades, strict=True))

    def run(name):
        lines = [f"forum\tf\t2016\t1\t{grade}\t{p.text1}\t{p.text2}" for p, grade in rows]
        if name.startswith("snli"):
            lines = ["gold_label\tsentence1\tsentence2"]
            lines += [f"{['neutral', 'entailment'][p.label]}\t{p.text1}\t{p.text2}" for p in pairs]
        path = tmp_path / "pairs.txt"
        path.write_text("\n".join(lines), encoding="utf-8")
        files = {"train_data_path": [str(path)], "validation_data_path": str(path)}
        archive = train(f"tasks/{name}", tmp_path / "run", {"trainer.num_epochs": 1, **files})
        metrics = json.loads((archive.parent / "metrics.json").read_text())
        predictor = Predictor.from_archive(load_archive(archive))
        return predictor, [row["score"] for row in predictor.predict_file(path)], metrics, grades

    return run


@pytest.mark.parametrize("name", ["stsb", "stsb_ot"])
def test_spearman_is_of_the_scores_with_the_grades(trained, name):
    _, scores, metrics, grades = trained(name)
    assert metrics["best_validation_spearman"] == pytest.approx(spearmanr(scores, grades)[0])


@pytest.mark.parametrize("name", ["snli", "snli_ot", "snli_ot_balanced"])
def test_only_unbalanced_transport_prefers_the_longer_text_as_the_premise(trained, name):
    predictor, scores, metrics, grades = trained(name)
    right = [
        (score >= metrics["best_validation_threshold"]) == (grade >= 3)
        for score, grade in zip(scores, grades, strict=True)
    ]
    assert metrics["best_validation_accuracy"] == pytest.approx(sum(right) / 12)
    assert "best_validation_spearman" not in metrics
    texts = "an old man plays the guitar in a crowded park", "a man plays"
    gap = predictor.predict(*texts)["score"] - predictor.predict(*texts[::-1])["score"]
    assert {"snli_ot": gap > 0.01, "snli_ot_balanced": abs(gap) < 1e-3}.get(name, True)


@pytest.mark.slow
def test_the_studies_run_and_resume(sample_data, tmp_path):
    pairs = list(read_pairs(sample_data / "qqp/train.jsonl"))
    for file, _ in papers.TASKS.values():
        rows = [
            {"text1": f"{p.text1} {copy}", "text2": p.text2, "grade": 4 * p.label + copy / 2}
            | {"relation": ["neutral", "entailment"][p.label]}
            for p in pairs
            for copy in range(2)
        ]
        (tmp_path / file).write_text("\n".join(map(json.dumps, rows)))
    folders = {"--data": sample_data, **dict.fromkeys(("--pool", "--out", "--work"), tmp_path)}
    arguments = ["tasks", "pilot", *(str(each) for flag in folders.items() for each in flag)]
    papers.main(arguments)
    shutil.rmtree(tmp_path / "training")
    papers.main(arguments)
    assert not (tmp_path / "training").exists()
    record = json.loads((tmp_path / "tasks/snli_ot_balanced-seed0.json").read_text())
    assert 0 < record["test"]["positives"] < record["test"]["pairs"]
    assert (tmp_path / "pilot/plans/bimpm_ot_split-mrpc-seed0.json").exists()

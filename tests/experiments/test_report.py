import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from allennlp_dgot.commands import main
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments import Record, Report, load_records
from allennlp_dgot.experiments._records import predictions_path, write_predictions
from allennlp_dgot.statistics import classification_metrics, weighted_metrics

DOMAINS = ("mrpc", "pit2015", "qqp", "parade")
DATA = {"manifest_sha256": "abc", "vectors": "toy"}


def save(out, model, heldout, seed, right):
    """A run that gets the first `right` of each domain's 100 pairs right."""
    labels = np.arange(100) % 2
    scores = np.where(np.arange(100) < right, labels, 1 - labels).astype(float)
    source = "+".join(domain for domain in DOMAINS if domain != heldout)
    rows = [
        {"source": source, "target": target, "held_out": target == heldout}
        | classification_metrics(scores, labels, 0.5)
        for target in (source, heldout)
    ]
    record = Record("dgot", "test", model, heldout, seed, "config", DATA, 0.5, rows)
    record.save(out)
    predictions = [
        {"domain": domain, "label": label, "score": score, "paraphrase": score > 0.5}
        for domain in DOMAINS
        for label, score in zip(labels.tolist(), scores.tolist(), strict=True)
    ]
    write_predictions(predictions_path(record.path(out)), predictions)
    return record


@pytest.fixture
def out(tmp_path):
    for heldout in ("parade", "qqp"):
        for seed, right in enumerate((60, 64)):
            save(tmp_path, "decatt", heldout, seed, right)
            save(tmp_path, "decatt_ot", heldout, seed, 80 if heldout == "parade" else right)
    return tmp_path


def test_means_spreads_and_the_papers_figures(out):
    table = Report.load(out).tables["Held-out accuracy"]
    assert [table.header, *table.rows] == [
        ["model", "C", "Q", "mean"],
        ["decatt", "62.0 ± 2.8", "62.0 ± 2.8", "62.0 ± 2.8"],
        ["decatt, paper", "58.3", "50.4", "54.4"],
        ["decatt_ot", "80.0 ± 0.0", "62.0 ± 2.8", "71.0 ± 1.4"],
        ["decatt_ot, paper", "58.7", "62.1", "60.4"],
    ]


def test_the_interval_is_paired(out):
    rows = csv.DictReader(io.StringIO(Report.load(out).csv()))
    gains = {
        row["heldout"]: [float(row[key]) for key in ("low", "value", "high")]
        for row in rows
        if row["low"] and (row["metric"], row["held_out"]) == ("accuracy", "True")
    }
    assert gains["qqp"] == [0, 0, 0]
    # 16 pairs gain 1 and 4 gain 1/2: the variance of one pair's gain is 0.17 - 0.18^2.
    margin = 1.96 * np.sqrt((0.17 - 0.18**2) / 100)
    assert gains["parade"] == pytest.approx([0.18 - margin, 0.18, 0.18 + margin], abs=0.012)
    assert gains["(mean)"] == pytest.approx([value / 2 for value in gains["parade"]])


def test_a_models_own_figure_has_an_interval_over_pairs_and_seeds(out):
    save(out, "unsteady", "parade", 0, 0)
    save(out, "unsteady", "parade", 1, 100)
    report = Report.load(out).with_intervals()
    rows = csv.DictReader(io.StringIO(report.csv()))
    bounds = {
        (row["model"], row["held_out"]): [float(row["low"]), float(row["high"])]
        for row in rows
        if (row["metric"], row["heldout"]) == ("accuracy", "parade")
    }
    for side, pairs in (("True", 100), ("False", 300)):
        margin = 1.96 * np.sqrt(0.8 * 0.2 / pairs)
        assert bounds["decatt_ot", side] == pytest.approx([0.8 - margin, 0.8 + margin], abs=0.012)
    assert bounds["unsteady", "True"] == [0, 1]
    assert report.tables["Held-out accuracy"].rows[-1][1] == "50.0 ± 70.7 [0.0, 100.0]"


def test_resampled_metrics_agree_with_scikit_learn():
    generator = np.random.RandomState(0)
    scores, labels = generator.randint(8, size=40) / 8, generator.rand(40) < 0.7
    counts = generator.randint(3, size=(3, 40))
    resampled = weighted_metrics(scores, labels, scores >= 0.5, counts)
    for index, count in enumerate(counts):
        drawn, decisions = labels.repeat(count), scores.repeat(count) >= 0.5
        assert [values[index] for values in resampled.values()] == pytest.approx(
            [
                accuracy_score(drawn, decisions),
                f1_score(drawn, decisions),
                f1_score(drawn, decisions, average="macro"),
                roc_auc_score(drawn, scores.repeat(count)),
            ]
        )


def test_a_model_without_every_fold_has_no_mean(out):
    save(out, "mine", "qqp", 0, 90)
    assert Report.load(out).tables["Held-out accuracy"].rows[-1] == ["mine", "", "90.0", ""]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data": {**DATA, "vectors": "other"}}, "data or word vectors"),
        ({"data": {**DATA, "manifest_sha256": "def"}}, "data or word vectors"),
        ({"split": "validation"}, "protocol or split"),
        ({"config_sha256": "edited"}, "config"),
        ({"results": [{"source": "qqp"}]}, "source domains"),
    ],
)
def test_records_that_differ_are_not_mixed(out, change, message):
    replace(load_records(out)[-1], **change).save(out)
    with pytest.raises(InputError, match=f"qqp-seed1.json: differs in its {message}"):
        Report.load(out)


@pytest.mark.parametrize(
    ("content", "message"),
    [("{\n[", "line 2: not a run's record"), ('{"format_version": 2}', "format 2 needs a newer")],
)
def test_an_unreadable_record_is_named(out, content, message):
    (out / "runs/decatt/qqp-seed0.json").write_text(content)
    with pytest.raises(InputError, match=f"qqp-seed0.json.*{message}"):
        Report.load(out)


def test_every_format_keeps_a_name_as_text(out, capsys):
    save(out, "=a_b|$c^$<i>", "qqp", 0, 90)
    assert main(["report", str(out), "--out", str(out / "report")]) == 0
    markdown = (out / "report/report.md").read_text(encoding="utf-8")
    assert markdown == capsys.readouterr().out
    assert r"| =a_b\|$c^$\<i> |" in markdown
    latex = (out / "report/report.tex").read_text(encoding="utf-8")
    assert r"=a\_b\textbar{}\$c\textasciicircum{}\$\textless{}i\textgreater{} & " in latex
    assert r"62.0 $\pm$ 2.8" in latex
    assert "\n'=a_b|$c^$<i>," in (out / "report/report.csv").read_text(encoding="utf-8")
    assert (out / "report/report.png").read_bytes().startswith(b"\x89PNG")


def leads(report):
    rows = csv.DictReader(io.StringIO(report.csv()))
    return {
        (row["model"], row["heldout"]): [float(row[key]) for key in ("low", "value", "high")]
        for row in rows
        if row["low"] and (row["metric"], row["held_out"]) == ("accuracy", "True")
    }


def test_a_lead_over_any_baseline_covers_seeds_and_pairs(out):
    for heldout in ("parade", "qqp"):
        save(out, "overlap", heldout, 0, 60)
        for seed, right in enumerate((20, 100)):
            save(out, "unsteady", heldout, seed, right)
    report = Report.load(out)
    found = leads(report.against("overlap"))
    # Both seeds get the same 20 pairs more right, so only the pairs vary.
    margin = 1.96 * np.sqrt(0.2 * 0.8 / 100)
    steady = [0.2 - margin, 0.2, 0.2 + margin]
    assert found["decatt_ot - overlap", "parade"] == pytest.approx(steady, abs=0.012)
    low, value, high = found["unsteady - overlap", "(mean)"]
    assert low < -0.4 and value == pytest.approx(0) and high > 0.4
    assert {model for model, _ in leads(report)} == {"decatt_ot - decatt"}
    assert "Held-out AUROC: lead over overlap" in report.against("overlap").tables


def test_the_baseline_need_not_be_among_the_models_but_must_have_records(out, capsys):
    assert main(["report", str(out), "--models", "decatt_ot", "--baseline", "decatt"]) == 0
    assert "## Held-out accuracy: lead over decatt" in capsys.readouterr().out
    assert main(["report", str(out), "--baseline", "decat"]) == 1
    assert "decat is not among decatt, decatt_ot" in capsys.readouterr().err


def test_the_models_at_the_papers_settings_get_their_gain(tmp_path):
    save(tmp_path, "decatt_paper", "qqp", 0, 50)
    save(tmp_path, "decatt_ot_paper", "qqp", 0, 60)
    assert leads(Report.load(tmp_path))["decatt_ot_paper - decatt_paper", "qqp"][
        1
    ] == pytest.approx(0.1)

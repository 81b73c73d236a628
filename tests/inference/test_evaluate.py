import csv
import json
from pathlib import Path

import numpy as np
import pytest

from allennlp_dgot.adaptation import calibrate
from allennlp_dgot.errors import InputError
from allennlp_dgot.evaluation import evaluate
from allennlp_dgot.evaluation._labels import read_labels
from allennlp_dgot.inference import Scorer


class Told:
    """A model that reads each pair's score from its second text."""

    threshold, english, is_separable = 0.5, False, False

    def __init__(self, power=1):
        self.power, self.fingerprints = power, [f"told {power}"]

    def outputs(self, pairs, keys):
        return {"score": np.array([float(pair.text2) ** self.power for pair in pairs])}


TOLD = Scorer(Told(), "told")


def told(scores, labels, weights=None):
    rows = [
        {"text1": f"text {n}", "text2": str(score), "label": int(label)}
        for n, (score, label) in enumerate(zip(scores, labels, strict=True))
    ]
    return (
        rows
        if weights is None
        else [{**r, "weight": w} for r, w in zip(rows, weights, strict=True)]
    )


def write(name, rows):
    with open(name, "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def queue(seed, size=30):
    """From 20,000 pairs, mostly of low scores, `size` in each fifth of the scale."""
    draw = np.random.default_rng(seed)
    scores = draw.beta(0.5, 3, 20_000)
    labels, bands = draw.random(len(scores)) < scores**2, (5 * scores).astype(int)
    rows = np.concatenate([np.flatnonzero(bands == band)[:size] for band in range(5)])
    return scores, labels, told(scores[rows], labels[rows], np.bincount(bands)[bands[rows]] / size)


def test_models_are_compared_on_each_set_and_on_their_mean():
    one = told([0.2, 0.6, 0.7, 0.9] * 10, [0, 0, 1, 1] * 10)
    other = told([0.1, 0.4, 0.6, 0.9], [1, 0, 0, 1])
    found = evaluate({"one": one, "other": other}, {"a": TOLD, "b": Scorer(Told(1.5))}, mistakes=1)
    a, b = found.sets["one"].models.values()
    assert (a.metrics["accuracy"]["value"], b.metrics["accuracy"]["value"]) == (0.75, 1)
    assert not a.lead and 0 < b.lead["accuracy"]["low"] < 0.25 < b.lead["accuracy"]["high"]
    # The two rank alike, so only a paired interval is empty.
    mean = found.means["b"]
    assert mean.lead["auroc"] == {"value": 0, "low": 0, "high": 0}
    assert mean.metrics["auroc"]["low"] < mean.metrics["auroc"]["value"] == 0.75
    assert [each["score"] for each in found.sets["other"].models["a"].mistakes] == [0.6, 0.1]


def test_one_pair_makes_no_difference_sure():
    pairs = told([0.1, 0.9] * 20 + [0.6], [0, 1] * 20 + [0])
    found = evaluate(pairs, {"a": TOLD, "b": Scorer(Told(2))})
    assert found.means["b"].lead["accuracy"]["low"] == 0


def test_labels_of_one_class_give_the_metrics_that_they_can(tmp_path):
    found = evaluate(told([0.2, 0.6], [0, 0]), TOLD)
    assert found.means["told"].metrics["balanced_accuracy"]["value"] == 0.5
    assert not {"auroc", "f1", "recall"} & set(found.means["told"].metrics)
    found.save(tmp_path / "page.html")
    assert "all alike" in (tmp_path / "page.html").read_text()


def test_weights_make_a_queue_stand_for_its_list():
    covered = 0
    for seed in range(10):
        scores, labels, rows = queue(seed)
        chosen = told([0.95] * 50, [0] * 50, [0] * 50)
        accuracy = evaluate(rows + chosen, TOLD).means["told"].metrics["accuracy"]
        assert accuracy == evaluate(rows, TOLD).means["told"].metrics["accuracy"]
        truth = np.mean((scores >= 0.5) == labels)
        assert abs(accuracy["value"] - truth) < 0.05
        fitted = calibrate(rows + chosen, TOLD, objective="f1")
        precision = fitted.estimates["precision"]
        covered += precision["low"] < labels[scores >= fitted.threshold].mean() < precision["high"]
        assert precision["high"] - precision["low"] < 0.45 and fitted.labels == len(rows)
    alike = evaluate(rows, TOLD, columns={"weight": None}).means["told"].metrics["accuracy"]
    assert covered >= 8 and alike["value"] < truth - 0.1


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (told([0.9] + [0.2] * 99, [1] + [0] * 99), "1 pairs are .* at least 5 of each"),
        (told([0.2, 0.8] * 20, [0, 0, 1, 1] * 10), "AUROC 0.50.* label more"),
        (told([0.2, 0.8] * 20, [1, 0] * 20), "check that 1 means the same"),
        (told([0.5] * 65 + [0.1] * 100, [1] * 5 + [0] * 160), "none of the 5 .* --objective f1"),
        (told([0.2, 0.8] * 9, [0, 1] * 9, [0] * 18), "every label has weight 0"),
        (told([0.2, 0.8] * 9, [0, 1] * 9, [1] * 17 + ["2 kg"]), "line 18: the weight '2 kg'"),
        (told([0.2, 0.8] * 9, [0, 1] * 9, ["1,234"] * 18), "the weight '1,234'"),
    ],
)
def test_calibrate_refuses_labels_that_cannot_support_a_threshold(rows, message):
    with pytest.raises(InputError, match=message):
        calibrate(rows, TOLD)


def test_a_half_answered_table_of_candidates_is_read(dgot, caplog):
    same = [(f"Where is parcel {n}?", f"Where's parcel {n}?", "yes") for n in range(6)]
    other = [(f"Where is parcel {n}?", "It rains in Oslo.", "no") for n in range(6)]
    rows = [
        {"id1": n, "id2": n + 1, "text1": a, "text2": b, "score": 0.5, "label": label}
        for n, (a, b, label) in enumerate([("a", "b", "")] * 3 + same + other)
    ]
    write("pairs.csv", rows)
    status, out, _ = dgot("calibrate", "pairs.csv")
    assert status == 0 and "from 12 labels" in out and "3 pairs have no label" in caplog.text
    status, out, _ = dgot("explain", "pairs.csv")
    assert status == 0 and out.count("Unmatched in 1") == 15
    write("pairs.csv", rows[:3])
    assert "none of the 3 pairs has a label" in dgot("evaluate", "pairs.csv")[2]


def test_groups_become_pairs_within_and_near_pairs_across(dgot, caplog):
    things = ["card", "parcel", "phone", "key", "invoice", "coat", "ticket", "bicycle"]
    rows = [
        {"id": f"{thing}{n}", "text": form.format(thing), "Cluster": thing}
        for thing in things
        for n, form in enumerate(("I lost my {}", "My {} is missing", "Who can find a {}?"))
    ]
    write("groups.csv", [*rows, {"id": "x", "text": "Hello", "Cluster": "#N/A"}])
    whole = read_labels("groups.csv")
    assert "1 texts have no group" in caplog.text and whole.labels.sum() == 3 * len(things)
    for pair in whole.pairs:
        one, other = pair.id.split("+")
        assert pair.label == (one[:-1] == other[:-1]) and one != other
    assert len({frozenset(pair.id.split("+")) for pair in whole.pairs}) == len(whole.pairs)
    alike = [pair.id[-1] == pair.id.partition("+")[0][-1] for pair in whole.pairs if not pair.label]
    assert np.mean(alike) > 0.5
    sample = read_labels(rows, group_pairs=20)
    assert len(sample.pairs) == 20 and sample.weights.sum() == pytest.approx(len(whole.pairs))
    assert sample.weights @ sample.labels == pytest.approx(24)
    assert "From 24 texts in 8 groups" in dgot("evaluate", "groups.csv")[1]


def test_the_command_writes_each_form_and_keeps_text_text(dgot):
    evil = "=<script>x</script>\x1b[2J"
    write("a.csv", [{"text1": evil, "text2": evil, "label": 0}, *told([0.1], [1])])
    status, out, _ = dgot("evaluate", "a.csv", "--models", "fast,fast@1", "-o", "out")
    assert status == 0 and "fast@1 - fast" in out and "pairs a second" in out and "\x1b" not in out
    page = Path("out/report.html").read_text()
    assert "<svg" in page and "&lt;script" in page and "<script" not in page
    assert Path("out/precision_recall.png").read_bytes().startswith(b"\x89PNG")
    assert ",=<" not in Path("out/mistakes.csv").read_text()
    stored = json.loads(Path("out/report.json").read_text())
    assert stored["sets"]["a.csv"]["models"]["fast"]["mistakes"][0]["text1"] == evil
    table = csv.DictReader(Path("out/metrics.csv").read_text().splitlines())
    assert [row["model"] for row in table] == ["fast", "fast@1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.csv", "-o", "a.csv"], "would overwrite"),
        (["a.csv", "-o", "a.pdf"], "name a folder, or end in"),
        (["a.csv", "--models", "fast,fast"], "fast is given twice"),
        (["a.csv", "--models", "fast,nothing"], "no such model"),
        (["a.csv", "--column", "weight=w"], "no 'w' column"),
        (["b.csv"], "no text1 or text2 column"),
        (["b.csv", "--column", "group=kind"], "2 distinct texts in 1 groups"),
    ],
)
def test_a_mistake_gives_one_line(dgot, arguments, message):
    Path("a.csv").write_text("text1,text2,label\na,b,1\n")
    Path("b.csv").write_text("id,text,kind\n1,a,x\n2,b,x\n")
    status, out, err = dgot("evaluate", *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err

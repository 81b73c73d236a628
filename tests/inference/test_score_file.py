import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

import allennlp_dgot
from allennlp_dgot.inference import Calibration
from allennlp_dgot.inputs import read_pairs

TABLE = """My pairs
ID;Question 1;Question 2;label;score;note
007;How do I pay?;How can I pay?;yes;5;=1+1
008;How do I pay?;;no;4;b
009;How do I pay?;Who won the match?;no;-3;@c(1)
"""


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_rows_keep_their_columns_and_order(dgot, caplog):
    Path("in.csv").write_text(TABLE, encoding="utf-16")
    status, out, err = dgot("score", "in.csv")
    first, bad, last = records(out)
    assert list(first) == [
        *("id", "Question 1", "Question 2", "label", "input_score", "note"),
        *("score", "paraphrase"),
    ]
    assert (first["id"], first["input_score"], first["paraphrase"]) == ("007", "5", True)
    assert (bad["id"], bad["line"], bad["note"], last["paraphrase"]) == ("008", 4, "b", False)
    assert "in.csv, line 4: text2 is empty" in caplog.text
    assert status == 0 and "2 labelled pairs" in err and "accuracy 1.000" in err


def test_formulas_stay_text(dgot):
    Path("in.csv").write_text(TABLE)
    assert (
        dgot("score", "in.csv", "-o", "out.csv")[0]
        == dgot("score", "in.csv", "-o", "o.xlsx")[0]
        == 0
    )
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert [(r["note"], r["input_score"]) for r in rows] == [
        ("'=1+1", "5"),
        ("b", "4"),
        ("'@c(1)", "-3"),
    ]
    header, first, *_ = openpyxl.load_workbook("o.xlsx").active.rows
    cells = dict(zip((cell.value for cell in header), first, strict=True))
    assert (cells["note"].value, cells["note"].data_type, cells["id"].value) == ("=1+1", "s", "007")


def test_an_output_never_replaces_the_input(dgot):
    Path("in.csv").write_text(TABLE)
    Path("link.csv").symlink_to("in.csv")
    for command in ("score", "calibrate", "dedupe", "explain"):
        status, _, err = dgot(command, "in.csv", "-o", "link.csv")
        assert status == 1 and "would overwrite" in err
    assert Path("in.csv").read_text() == TABLE


def test_an_interrupted_run_leaves_nothing(dgot, fast, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    Path("in.csv").write_text(TABLE)
    monkeypatch.setattr(fast, "score", interrupt)
    for name in ("out.jsonl", "out.csv", "out.xlsx"):
        assert dgot("score", "in.csv", "-o", name)[0] == 130
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_rows_are_written_before_the_file_is_read_to_its_end(fast, monkeypatch, capsys):
    stdin = io.BytesIO(b"text1,text2\n" + (b"a," + b"b" * 1000 + b"\n") * 4000)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stdin))
    monkeypatch.setattr("allennlp_dgot.inference._score_file._ROWS_AT_A_TIME", 500)
    read_and_written = []

    def score(pairs, _):
        read_and_written.append((stdin.tell(), capsys.readouterr().out.count("\n")))
        return [0.5] * len(pairs)

    monkeypatch.setattr(fast, "score", score)
    assert allennlp_dgot.score_file("-", None, fast).rows == 4000
    read, written = read_and_written[1]
    assert written == 500 and read < 2_000_000


@pytest.mark.parametrize(
    ("text", "is_far"),
    [
        ("How do I renew the lease on my flat?", False),
        ("The tenant shall give written notice before the end of the term.", False),
        ("Wie kann ich mein Passwort zurücksetzen?", True),
        ("for (i=0; i<n; i++) { x[i] += dx*f(y[i]); }", True),
        ("A very long text goes on and on. " * 40, True),
    ],
)
def test_input_far_from_training_is_warned_of(dgot, caplog, text, is_far):
    Path("in.jsonl").write_text(json.dumps({"text1": text, "text2": text}))
    assert dgot("score", "in.jsonl", "--model", "fast")[0] == 0
    assert ("far from the training domains" in caplog.text) == is_far


def test_any_archive_scores_as_its_predictor_does(dgot, archive, sample_data):
    from allennlp.predictors import Predictor

    test = sample_data / "parade/test.jsonl"
    predictions = list(Predictor.from_path(archive, import_plugins=False).predict_file(test))
    rows = records(dgot("score", test, "--model", archive)[1])
    assert [r["score"] for r in rows] == pytest.approx([p["score"] for p in predictions], abs=1e-5)


def test_a_calibration_moves_the_decisions_of_its_own_model_only(dgot, fast, archive, sample_data):
    labelled = sample_data / "mrpc/train.jsonl"
    status, out, _ = dgot("calibrate", labelled, "--objective", "f1", "--prevalence", 0.05)
    calibration = Calibration.load("calibration.json")
    assert status == 0 and f"Threshold {calibration.threshold:.3f} for f1, from 62 labels" in out
    assert calibration.threshold > allennlp_dgot.calibrate(labelled, fast).threshold
    triples = [(p.text1, p.text2, p.label) for p in read_pairs(labelled)]
    assert allennlp_dgot.calibrate(triples, fast, objective="f1", prevalence=0.05) == calibration

    replace(calibration, threshold=0.9).save("calibration.json")
    rows = records(dgot("score", labelled, "--calibration", "calibration.json")[1])
    assert all(row["paraphrase"] == (row["score"] >= 0.9) for row in rows)
    assert any(0.5 < row["score"] < 0.9 for row in rows) and fast.threshold == 0.5
    status, _, err = dgot(
        "score", labelled, "--calibration", "calibration.json", "--model", archive
    )
    assert status == 1 and "another model (fast)" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["calibrate", "ones.csv"], "1 pairs are labelled as paraphrases and 0 as not"),
        (["calibrate", "ones.csv", "--precision", "90"], "a fraction between 0 and 1"),
        (["score", "ones.csv", "--calibration", "ones.csv"], "not a calibration"),
        (["score", "ones.csv", "-o", "out.doc"], "cannot write 'doc'"),
        (["score", "ones.csv", "--column", "text1=x"], "--column text1=NAME"),
        (["explain", "ones.csv", "--ids", "9"], "no pair has the id 9"),
        (["explain", "a", "b", "-o", "out.pdf"], "end the name in .png"),
        (["dedupe", "ones.csv"], "no text column among 'text1', 'text2', 'label'"),
    ],
)
def test_a_mistake_gives_one_line(dgot, arguments, message):
    Path("ones.csv").write_text("text1,text2,label\na,b,1\n")
    status, out, err = dgot(*arguments)
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err

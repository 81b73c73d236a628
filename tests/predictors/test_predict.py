import io
import json
import os
import subprocess
import sys

import pytest
from allennlp.models import load_archive
from allennlp.predictors import Predictor

from allennlp_dgot.corpora import sample_directory
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import MAX_TEXT_CHARACTERS, scan_pairs

GOOD = json.dumps({"id": "007", "text1": "café au lait", "text2": "milk"}, ensure_ascii=False)
LINES = [
    GOOD,
    "{not json",
    "",
    json.dumps({"id": "half", "text1": "alone"}),
    json.dumps({"text1": " ", "text2": "empty beside it"}),
    json.dumps({"text1": "x" * (MAX_TEXT_CHARACTERS + 1), "text2": "too long"}),
    json.dumps({"sentence1": "word " * 300, "sentence2": "cut", "label": -1}),
    json.dumps({"text1": None, "text2": "nothing"}),
]


@pytest.fixture(scope="module")
def predictor(archive):
    return Predictor.from_archive(load_archive(archive))


@pytest.fixture
def predict(allennlp, archive, tmp_path):
    def run(source, *flags):
        allennlp("predict", archive, source, "--output-file", tmp_path / "out", "--silent", *flags)
        return [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()]

    return run


def test_a_prediction(predictor):
    prediction = predictor.predict("Paris has 9 bridges", "9 bridges Paris has today")
    assert prediction["paraphrase"] is (prediction["score"] >= predictor._model.threshold)
    assert prediction["truncated"] is False
    for side, length in (("1", 4), ("2", 5)):
        assert len(prediction[f"tokens{side}"]) == len(prediction[f"weights{side}"]) == length
        assert sum(prediction[f"weights{side}"]) == pytest.approx(1)
        assert {link[f"index{side}"] for link in prediction["alignment"]} == set(range(length))
    heaviest = prediction["alignment"][:4]
    assert {(link["index1"], link["index2"]) for link in heaviest} == {
        (0, 2),
        (1, 3),
        (2, 0),
        (3, 1),
    }
    assert all(link["word1"] == link["word2"] for link in heaviest)


@pytest.mark.parametrize("flags", [[], ["--batch-size", 3], ["--use-dataset-reader"]])
def test_bad_lines_are_numbered_and_the_rest_answered(predict, tmp_path, flags):
    (tmp_path / "in.jsonl").write_text("\n".join(LINES), encoding="utf-8")
    answers = predict(tmp_path / "in.jsonl", *flags)
    assert [answer.get("line") for answer in answers] == [None, 2, 4, 5, 6, None, 8]
    assert [answer["id"] for answer in answers] == ["007", "2", "half", "5", "6", "7", "8"]
    for answer in answers:
        assert "score" in answer or set(answer) == {"id", "line", "error"}
    assert answers[5]["truncated"] is True
    assert len(answers[5]["tokens1"]) == 200


def test_a_raw_file_is_answered_row_for_row(predict):
    raw = sample_directory() / "pit2015/dev.data"
    answers = predict(raw, "--batch-size", 8)
    assert [answer["id"] for answer in answers] == [pair.id for pair in scan_pairs(raw)]
    assert all("score" in answer for answer in answers)


def test_standard_input(predict, monkeypatch):
    stream = io.BufferedReader(io.BytesIO(GOOD.encode()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert predict("-")[0]["tokens1"] == ["café", "au", "lait"]


def test_the_input_is_never_overwritten(predict, tmp_path):
    (tmp_path / "out").write_text(GOOD, encoding="utf-8")
    with pytest.raises(InputError, match="overwrite the input"):
        predict(tmp_path / "out")
    assert (tmp_path / "out").read_text(encoding="utf-8") == GOOD


def test_a_bad_record_in_python(predictor):
    answers = predictor.predict_batch_json([json.loads(GOOD), {"id": 5, "text1": "alone"}, None])
    assert [(a["id"], a.get("line")) for a in answers] == [("007", None), ("5", 2), ("3", 3)]


def test_predicting_keeps_nothing(predictor, sample_data):
    assert len(list(predictor.predict_file(sample_data / "qqp/test.jsonl"))) > 0
    assert predictor._model.get_metrics(reset=True).keys() == {"threshold"}


@pytest.mark.slow
def test_the_real_command_in_an_ascii_locale_with_no_extra_installed(archive, tmp_path):
    for extra in ("sentence_transformers", "ot", "geomloss", "hypothesis"):
        (tmp_path / f"{extra}.py").write_text("raise ModuleNotFoundError(name=__name__)")
    (tmp_path / "in.jsonl").write_text(GOOD + "\n", encoding="utf-8")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def run(name):
        command = f"-m allennlp predict {archive} {name} --include-package allennlp_dgot"
        return subprocess.Popen(
            [sys.executable, *command.split()],
            cwd=tmp_path,
            env={**os.environ, **locale},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    good, missing = run("in.jsonl"), run("missing.jsonl")
    output, errors = good.communicate()
    assert good.returncode == 0, errors
    assert json.loads(output.partition("prediction: ")[2].splitlines()[0])["tokens1"][0] == "café"
    errors = missing.communicate()[1]
    assert missing.returncode == 1
    assert errors.splitlines()[-1].startswith("allennlp: missing.jsonl: ")
    assert "Traceback" not in errors

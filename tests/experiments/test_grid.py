import json
import shutil
import signal
import subprocess
import sys
from collections import Counter

import pytest
from filelock import FileLock
from sentence_transformers import CrossEncoder

from allennlp_dgot._configs import config_directory
from allennlp_dgot.commands import main
from allennlp_dgot.corpora import prepare, sample_directory
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments import Benchmark, Report, load_records
from allennlp_dgot.experiments._records import predictions_path, read_predictions
from allennlp_dgot.experiments._run import Run
from allennlp_dgot.experiments._shortcut import with_cue
from allennlp_dgot.experiments._untrained import UNTRAINED, Untrained
from allennlp_dgot.experiments._workers import run_in_processes
from allennlp_dgot.inputs import Pair, read_pairs


def write_config(path, change="{}"):
    shipped = config_directory() / "decatt_ot_heldout_C.jsonnet"
    path.write_text(f"(import '{shipped}') + {{trainer+: {{num_epochs: 1}}}} + {change}")
    return str(path)


def results(out):
    return [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()]


@pytest.fixture
def executed(monkeypatch):
    """The runs that were really made."""
    made, execute = [], Run.execute
    monkeypatch.setattr(
        Run, "execute", lambda run, device: made.append(run) or execute(run, device)
    )
    return made


def test_a_run_agrees_with_allennlps_commands(allennlp, archive, sample_data, tmp_path):
    mine = write_config(tmp_path / "mine.jsonnet")
    assert Benchmark([mine], tmp_path, data=sample_data, heldout=["C"], seeds=2).run() == []
    rows = results(tmp_path)
    assert [(row["model"], row["seed"], row["target"], row["held_out"]) for row in rows] == [
        ("mine", seed, target, target == "parade")
        for seed in (0, 1)
        for target in ("mrpc+pit2015+qqp", "parade")
    ]
    assert rows[1]["threshold"] != rows[3]["threshold"]
    expected = allennlp("evaluate", archive, sample_data / "parade/test.jsonl")
    for key in ("accuracy", "f1", "macro_f1", "auroc", "threshold"):
        assert rows[1][key] == pytest.approx(expected[key], abs=1e-5)

    record = load_records(tmp_path)[0]
    predictions = read_predictions(predictions_path(record.path(tmp_path)))
    assert len(predictions) == sum(len(list(read_pairs(p))) for p in sample_data.glob("*/test.*"))
    assert (
        record.data["vectors"]
        == json.loads((sample_data / "manifest.json").read_text())["vectors"]["name"]
    )


def test_only_missing_or_outdated_runs_are_made(sample_data, tmp_path, executed):
    data = shutil.copytree(sample_data, tmp_path / "data")
    mine = write_config(tmp_path / "mine.jsonnet")
    grid = Benchmark([mine, "overlap"], tmp_path / "out", data=data, heldout=["Q"])

    def made():
        executed.clear()
        assert grid.run() == []
        return [run.model for run in executed]

    assert made() == ["mine", "overlap"]
    assert made() == []
    (tmp_path / "out/runs/overlap/qqp-seed0.json").unlink()
    assert made() == ["overlap"]
    write_config(tmp_path / "mine.jsonnet", "{trainer+: {grad_norm: 1}}")
    assert made() == ["mine"]
    test = data / "qqp/test.jsonl"
    test.write_text("".join(test.read_text().splitlines(keepends=True)[1:]))
    with pytest.raises(InputError, match="other data.*another --out"):
        Benchmark(["overlap"], tmp_path / "out", data=data).run()
    assert made() == ["mine", "overlap"]
    assert len(results(tmp_path / "out")) == 4


def test_a_failed_run_does_not_stop_the_others(sample_data, tmp_path, capsys):
    broken = write_config(tmp_path / "broken.jsonnet", "{model+: {backbone: {type: 'absent'}}}")
    flags = f"--heldout C --data {sample_data} --out {tmp_path} --jobs 0"
    assert main(["benchmark", "--models", f"{broken},always_yes", *flags.split()]) == 1
    output = capsys.readouterr()
    assert "broken, parade held out, seed 0 failed" in output.err
    assert "absent" in (tmp_path / "runs/broken/parade-seed0.error.txt").read_text()
    assert "| always_yes | 1 | 50.0 | 66.7 | 33.3 | 50.0 |" in output.out


class Fatal:
    """Ends the worker that receives it."""

    def __reduce__(self):
        import os

        return os._exit, (9,)


def test_processes_give_the_same_results_and_survive_a_crash(sample_data, tmp_path):
    grids = [Benchmark(["overlap"], tmp_path / name, data=sample_data) for name in "abc"]
    assert grids[0].run() == grids[1].run(jobs=2) == []
    assert results(tmp_path / "a") == results(tmp_path / "b")
    outcomes = run_in_processes([Fatal(), grids[2]._plan()[0]], devices=[-1])
    assert [error for _, error in outcomes] == ["its process ended with EXIT(9)", None]


PARENT = """
import time
from filelock import FileLock
from allennlp_dgot.experiments._workers import run_in_processes

class Slow:
    def execute(self, device):
        with FileLock("held"):
            print("started", flush=True)
            time.sleep(60)

if __name__ == "__main__":
    list(run_in_processes([Slow()], [-1]))
"""


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_worker_ends_with_its_parent(ending, tmp_path):
    (tmp_path / "parent.py").write_text(PARENT)
    command = [sys.executable, "parent.py"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "started\n"
        parent.send_signal(ending)
        FileLock(tmp_path / "held").acquire(timeout=20)


def test_all_folds_share_an_untrained_systems_scores(sample_data, tmp_path, monkeypatch):
    scored = []

    def score(texts, device):
        scored.extend(texts)
        return [len(first) / 1000 for first, _ in texts]

    for name, revision in (("a", "one"), ("b", "one"), ("c", "another")):
        monkeypatch.setitem(UNTRAINED, "overlap", Untrained(score, revision=revision))
        grid = Benchmark(["overlap"], tmp_path / name, data=sample_data, work=tmp_path / "work")
        assert grid.run() == []
    assert set(Counter(scored).values()) == {2}
    assert results(tmp_path / "a") == results(tmp_path / "b")


def test_a_fifth_domain(tmp_path):
    fifth = sample_directory() / "qqp/quora_duplicate_questions.tsv"
    prepare(tmp_path / "data", sample=True, add={"forum": fifth})
    grid = Benchmark(
        ["wrd"], tmp_path / "out", data=tmp_path / "data", heldout=["forum", "N"], seeds=3
    )
    assert grid.run() == []
    assert [
        (row["source"], row["target"]) for row in results(tmp_path / "out") if row["held_out"]
    ] == [
        ("mrpc+pit2015+qqp+parade", "forum"),
        ("pit2015+qqp+parade+forum", "mrpc"),
    ]
    assert Report.load(tmp_path / "out").tables["Held-out F1"].header == [
        "model",
        "N",
        "forum",
        "mean",
    ]


def test_the_threshold_ignores_the_held_out_domain(sample_data, tmp_path):
    data = shutil.copytree(sample_data, tmp_path / "data")
    for path in data.glob("parade/*"):
        path.write_text(path.read_text().replace('"label": 1', '"label": 0'))
    for name, folder in (("a", sample_data), ("b", data)):
        Benchmark(["overlap"], tmp_path / name, data=folder, heldout=["C"], sources=["Q"]).run()
    (original,), (changed,) = load_records(tmp_path / "a"), load_records(tmp_path / "b")
    assert original.threshold == changed.threshold
    assert original.result(held_out=True) != changed.result(held_out=True)
    assert original.result(held_out=False)["source"] == "qqp"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--models decat", "no model or config file 'decat'; the models are"),
        ("--heldout X", "no domain 'X'; choose from N, T, Q, C"),
        ("--heldout Q --sources qqp", "both held out and the only source"),
        ("--seeds 0", "at least one model and one seed"),
        ("--data nowhere", "dgot prepare"),
    ],
)
def test_a_mistake_is_refused_before_any_run(flags, message, sample_data, tmp_path, capsys):
    start = ["benchmark", "--data", str(sample_data), "--out", str(tmp_path / "out")]
    assert main(start + flags.split()) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_overlap_is_jaccards_index():
    texts = [("The cat sat.", "the CAT, the dog"), ("?", "?"), ("a", "!")]
    assert UNTRAINED["overlap"].score(texts, -1) == [2 / 4, 1, 0]


def test_a_peer_is_pinned_and_gives_its_librarys_scores(tiny_models):
    peer, texts = UNTRAINED["cross-encoder/stsb-roberta-base"], [("How so?", "Why"), ("a", "b")]
    expected = CrossEncoder(str(tiny_models / "stsb-roberta-base")).predict(texts)
    assert peer.score(texts, -1) == pytest.approx(expected.tolist(), abs=1e-5)
    assert peer.revision == "d576534b67143e2c70ee9966d7fdbf5835728d13"


def test_the_cue_predicts_the_label_until_it_is_flipped():
    pairs = [Pair(str(number), "a", "b", number % 2, "news") for number in range(2000)]
    cued = {
        state: Counter(p.label for p in pairs if with_cue(p, state).text2 == "zebra b")
        for state in ("kept", "removed", "flipped")
    }
    assert cued["kept"] == pytest.approx({1: 900, 0: 100}, abs=30)
    assert cued["kept"] + cued["flipped"] == {0: 1000, 1: 1000}
    assert not cued["removed"]


def test_the_shortcut_probe_catches_a_model_that_takes_the_cue(sample_data, tmp_path):
    change = "{trainer+: {num_epochs: 8, optimizer+: {lr: 0.003}}}"
    mine = write_config(tmp_path / "mine.jsonnet", change)
    assert Benchmark([mine], tmp_path, "shortcut", sample_data, heldout=["C"]).run() == []
    (record,) = load_records(tmp_path)
    kept, flipped = (record.result(False, cue)["accuracy"] for cue in ("kept", "flipped"))
    assert kept - flipped > 0.3
    row = Report.load(tmp_path).tables["Accuracy lost with the cue"].rows[1]
    assert row[3] == f"{100 * flipped:.1f} ({100 * (flipped - kept):+.1f})"

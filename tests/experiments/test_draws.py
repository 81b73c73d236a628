import csv
import io
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from scipy.stats import ttest_1samp

from allennlp_dgot.commands import main
from allennlp_dgot.corpora import prepare
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments import Benchmark, Record, Report, load_records, on_draw
from benchmarks import papers, plans
from benchmarks._studies import DRAWN
from benchmarks._study_tables import whole_draws
from benchmarks.precision import EmulatedBfloat16

FOLDS = ("mrpc", "pit2015", "qqp", "parade")
GAINS = [0.02, -0.01, 0.05]


@pytest.fixture
def out(tmp_path):
    """Draw 0 has two seeds, whose mean counts as much as another draw's one."""
    for draw, gain in enumerate(GAINS):
        data = {"manifest_sha256": f"m{draw}", "splits_sha256": f"s{draw}", "vectors": "toy"}
        for seed, noise in enumerate([-0.1, 0.1] if draw == 0 else [0]):
            for model, value in (("decatt", 0.6), ("decatt_ot", 0.6 + gain + noise)):
                figures = {"source": "x", "accuracy": value, "auroc": value}
                rows = [{**figures, "held_out": side} for side in (False, True)]
                for fold in FOLDS:
                    record = Record("dgot", "test", model, fold, seed, "c", data, 0.5, rows)
                    record.save(tmp_path / "draws" / str(draw))
    return tmp_path / "draws"


def test_the_interval_is_students_over_the_draws(out):
    report = Report.load(out)
    *_, gain = (
        row
        for row in csv.DictReader(io.StringIO(report.csv()))
        if (row["metric"], row["held_out"]) == ("accuracy", "True")
    )
    low, high = ttest_1samp(GAINS, 0).confidence_interval()
    figures = [float(gain[key]) for key in ("low", "value", "high", "seeds")]
    assert figures == pytest.approx([low, 0.02, high, 3])
    by_draw = report.tables["Held-out accuracy by draw"].rows
    assert by_draw[1] == ["decatt_ot", "62.0", "59.0", "65.0"]


@pytest.mark.parametrize("change", [{"config_sha256": "edited"}, {"split": "validation"}])
def test_unlike_draws_are_refused(out, change):
    for record in load_records(out / "2"):
        replace(record, **change).save(out / "2")
    with pytest.raises(InputError, match="than an earlier draw"):
        Report.load(out)


def test_one_draw_does_not_count_twice(out):
    shutil.copytree(out / "1", out / "7")
    with pytest.raises(InputError, match="the same splits as an earlier draw"):
        Report.load(out)


def test_each_draw_has_its_own_folder_and_seeds(sample_data, tmp_path, capsys):
    prepare(tmp_path / "other", sample=True, vectors=sample_data / "vectors.npz", seed=3)
    for data in (sample_data, tmp_path / "other"):
        assert on_draw(Benchmark(["overlap"], tmp_path / "out"), data).run() == []
    assert {record.seed for record in load_records(tmp_path / "out/3")} == {300}
    assert main(["report", str(tmp_path / "out"), "--out", str(tmp_path / "report")]) == 0
    assert "| model | draw 0 | draw 3 |" in capsys.readouterr().out
    assert len((tmp_path / "report/results.jsonl").read_text().splitlines()) == 2 * 4 * 2


def test_the_docs_count_only_whole_draws(out):
    assert list(whole_draws(out, DRAWN)) == [0, 1, 2]
    (out / "2/runs/decatt/qqp-seed0.json").unlink()
    assert list(whole_draws(out, DRAWN)) == [0, 1]


def test_emulated_bfloat16_gives_the_gradients_of_the_real_one():
    generator = torch.Generator().manual_seed(0)
    inputs, weights = torch.randn(2, 16, 32, generator=generator)

    def gradient(is_lowered):
        own = weights.clone().requires_grad_()
        with torch.autocast("cpu", torch.bfloat16, enabled=is_lowered):
            outputs = torch.nn.functional.linear(inputs, own, torch.ones(16))
        outputs.float().square().sum().backward()
        return own.grad

    with EmulatedBfloat16():
        emulated = gradient(True)
    assert (emulated - gradient(True)).norm() < 0.2 * (emulated - gradient(False)).norm()


@pytest.mark.parametrize("path", papers.PAGES, ids=lambda path: path.name)
def test_the_studies_tables_are_current(path):
    page = path.read_text(encoding="utf-8")
    results = Path(__file__).parents[2] / "results"
    assert "<!-- study" in page
    assert papers.updated(page, results) == page, "run: python -m benchmarks.papers tables"


@pytest.mark.slow
@pytest.mark.parametrize("path", papers.PAGES, ids=lambda path: path.name)
def test_the_reports_that_a_page_names_are_printed(path, monkeypatch, capsys):
    monkeypatch.chdir(path.parents[1])
    commands = re.findall(r"dgot (report results/[^`\n]+)", path.read_text(encoding="utf-8"))
    assert commands
    for command in commands:
        assert main(command.split()) == 0, command
        assert "| model |" in capsys.readouterr().out


def test_the_plans_study_trains_the_last_seed_only(sample_data, tmp_path):
    grid = papers._LastSeed(["bimpm_ot"], tmp_path, data=sample_data, seeds=2)
    assert [run.seed for run in grid._plan()] == [1] * len(FOLDS)


def test_the_diagnostic_counts_twins_and_length():
    def prediction(first, second, partners, distance):
        entries = [{"index1": i, "index2": j, "mass": 0.3} for i, j in enumerate(partners)]
        entries.append({"index1": 0, "index2": 0, "mass": 0.1})
        texts = {"tokens1": first.split(), "tokens2": second.split()}
        return {**texts, "alignment": entries, "distance": distance, "paraphrase": distance < 0.3}

    predictions = [
        prediction("A b", "b a", [1, 1], 0.4),
        prediction("c c d e", "c x d y", [0, 0, 2, 3], 0.2),
    ]
    assert plans.diagnose(predictions, [1, 1]) == pytest.approx(
        {
            "twins_aligned": 2 / 3,
            "twins_by_chance": (1 / 2 + 1 / 2 + 1 / 4) / 3,
            "twins_by_position": 1 / 3,
            "length_correlation": -1,
            "mean_distance": 0.3,
            "said_paraphrase": 0.5,
        }
    )

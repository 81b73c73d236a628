"""What an earlier release stored must open whole. These files are never made again."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from allennlp.models import load_archive
from allennlp.predictors import Predictor

import allennlp_dgot.plugin
from allennlp_dgot.corpora import prepare
from allennlp_dgot.corpora.vectors import VectorTable
from allennlp_dgot.experiments import Benchmark, Report, load_records
from allennlp_dgot.gapx import SourceFit
from benchmarks.update_docs import with_reports

HERE = Path(__file__).parent
PINNED = json.loads((HERE / "scores_0.2.0.json").read_text())
GRIDS = {
    "gapx": {"sources": ["qqp"]},
    "dgot": {"heldout": ["C", "N"]},
    "shortcut": {"heldout": ["C"]},
}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The prepared sample, a benchmark of each protocol, and the tiny encoders that they used."""
    shutil.unpack_archive(HERE / "benchmarks_format1.tar.gz", tmp_path)
    monkeypatch.setenv("DGOT_ENCODERS", str(tmp_path / "encoders"))
    return tmp_path


def run_again(root, protocol):
    models = sorted({record.model for record in load_records(root / protocol)})
    return Benchmark(models, root / protocol, protocol, root / "data", **GRIDS[protocol])


@pytest.mark.parametrize("name", PINNED["archives"])
def test_an_archive_gives_the_scores_that_it_gave(name, stored):
    scorer, pinned = allennlp_dgot.load(HERE / f"{name}_format1.tar.gz"), PINNED["archives"][name]
    assert scorer.score(PINNED["pairs"]) == pytest.approx(pinned["scores"], abs=1e-5)
    assert scorer.threshold == pinned["threshold"]
    assert set(pinned["fields"].split()) <= scorer.predict(PINNED["pairs"])[0].keys()


@pytest.mark.parametrize("setting", PINNED["gapx_values"])
def test_a_gapx_archive_gives_its_values_under_every_rule_and_measure(setting, stored):
    overrides = dict(zip(("model.rule", "model.measure"), setting.split(), strict=True))
    archive = load_archive(HERE / "gapx_format1.tar.gz", overrides=overrides)
    values = [Predictor.from_archive(archive).predict(*p)["value"] for p in PINNED["pairs"][:2]]
    assert values == pytest.approx(PINNED["gapx_values"][setting], rel=1e-4, abs=1e-3)


@pytest.mark.parametrize("protocol", GRIDS)
def test_stored_records_resume_and_report_the_same(protocol, stored):
    out = stored / protocol
    results = (out / "results.jsonl").read_text()
    grid = run_again(stored, protocol)
    assert grid.run() == [] and not (out / "work").exists()
    assert (out / "results.jsonl").read_text() == results
    report = Report.load(out)
    assert report.markdown() == (out / "report.md").read_text(encoding="utf-8")
    assert figures_in(report.csv()) == pytest.approx(figures_in((out / "report.csv").read_text()))


def figures_in(text):
    """The columns that were released, which end with `high`. Later ones may follow them."""
    header, *rows = csv.reader(text.splitlines())
    released = slice(5, header.index("high") + 1)
    return {
        (*row[:5], name): float(cell)
        for row in rows
        for name, cell in zip(header[released], row[released], strict=True)
        if cell
    }


def test_kept_parts_give_their_records_again_without_training(stored):
    before, grid = load_records(stored / "gapx"), run_again(stored, "gapx")
    shutil.rmtree(stored / "gapx/runs")
    assert grid.run() == [] and not (stored / "gapx/work/training").exists()
    for old, new in zip(before, load_records(stored / "gapx"), strict=True):
        assert (old.config_sha256, old.data) == (new.config_sha256, new.data)
        assert new.threshold == pytest.approx(old.threshold)
        for old_row, new_row in zip(old.results, new.results, strict=True):
            assert new_row.keys() - old_row.keys() <= {"learned_source"}
            assert {key: new_row[key] for key in old_row} == pytest.approx(old_row)
        assert (new.training or {}).keys() == (old.training or {}).keys()


def test_a_manifest_and_its_vector_table_of_format_1(stored):
    manifest = json.loads((stored / "data/manifest.json").read_text())
    table = VectorTable.load(stored / "data/vectors.npz")
    assert table.save(stored / "copy.npz").items() <= manifest["vectors"].items()
    # `prepare` replaces only the files that the folder's manifest vouches for.
    assert prepare(stored / "data", sample=True)["corpora"] == manifest["corpora"]


def test_an_archive_and_its_vector_table_of_format_1():
    """A narrow `decatt_ot` trained on the sample, with the scores that it gave then."""
    archive = load_archive(HERE / "archive_format1.tar.gz")
    predictor = Predictor.from_archive(archive)
    known = predictor.predict("A big car stopped.", "The large automobile halted")
    hashed = predictor.predict("Qzx isn't qzy", "qzy is Qzx!")
    assert [known["score"], hashed["score"]] == pytest.approx([0.716009, 0.921803], abs=1e-5)
    assert archive.model.threshold == pytest.approx(0.775314, abs=1e-6)


@pytest.mark.slow
def test_an_exported_ready_model_and_its_calibration_of_format_1():
    calibration = HERE / "calibration_format1.json"
    scorer = allennlp_dgot.load(HERE / "ready_format1.tar.gz", calibration=calibration)
    assert scorer.threshold == pytest.approx(0.592141, abs=1e-6)
    # Processors round differently, and 8-bit layers magnify that.
    [score] = scorer.score([("How do I pay?", "What are the ways to pay?")])
    assert score == pytest.approx(0.8427, abs=0.03)


def test_the_fit_in_a_gapx_archive_of_format_1():
    fit = SourceFit.from_bytes((HERE / "gapx_fit_format1.npz").read_bytes())
    assert fit.constant == pytest.approx(2.738348, abs=1e-6)
    assert fit.weight("perplexity", {"distribution.nll": [3.0]}) == pytest.approx([0.605107])


@pytest.mark.slow
def test_the_committed_records_give_the_tables_in_the_docs():
    page, row = (HERE.parents[1] / "docs/results.md").read_text(encoding="utf-8"), "| decatt |"
    assert with_reports(page) == page
    assert row in page and with_reports(page.replace(row, "| edited |", 1)) == page

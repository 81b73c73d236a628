"""What an earlier release stored must open whole. These files are never made again."""

import runpy
from pathlib import Path

import pytest
from allennlp.models import load_archive
from allennlp.predictors import Predictor

import allennlp_dgot.plugin
from allennlp_dgot.scoring._source_fit import SourceFit

HERE = Path(__file__).parent


def test_an_archive_and_its_vector_table_of_format_1():
    """A narrow `decatt_ot` trained on the sample, with the scores that it gave then."""
    archive = load_archive(HERE / "archive_format1.tar.gz")
    predictor = Predictor.from_archive(archive)
    known = predictor.predict("A big car stopped.", "The large automobile halted")
    hashed = predictor.predict("Qzx isn't qzy", "qzy is Qzx!")
    assert [known["score"], hashed["score"]] == pytest.approx([0.716009, 0.921803], abs=1e-5)
    assert archive.model.threshold == pytest.approx(0.775314, abs=1e-6)


def test_an_exported_ready_model_and_its_calibration_of_format_1():
    calibration = HERE / "calibration_format1.json"
    scorer = allennlp_dgot.load(HERE / "ready_format1.tar.gz", calibration=calibration)
    assert scorer.threshold == pytest.approx(0.592141, abs=1e-6)
    # Processors round differently, and 8-bit layers magnify that.
    [score] = scorer.score([("How do I pay?", "What are the ways to pay?")])
    assert score == pytest.approx(0.8427, abs=0.02)


def test_the_fit_in_a_gapx_archive_of_format_1():
    fit = SourceFit.from_bytes((HERE / "gapx_fit_format1.npz").read_bytes())
    assert fit.constant == pytest.approx(2.738348, abs=1e-6)
    assert fit.weight("perplexity", {"distribution.nll": [3.0]}) == pytest.approx([0.605107])


def test_the_committed_records_give_the_tables_in_the_docs():
    script = runpy.run_path(str(HERE.parents[1] / "docs/update_tables.py"))
    for path, row in zip(script["PAGES"], ("| decatt |", "| roberta |"), strict=True):
        page = path.read_text(encoding="utf-8")
        assert script["updated"](page) == page
        assert row in page and script["updated"](page.replace(row, "| edited |")) == page

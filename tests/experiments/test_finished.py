import shutil

import pytest

from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments import Benchmark, Report, load_records
from allennlp_dgot.inference import load
from allennlp_dgot.inputs import read_pairs
from allennlp_dgot.statistics import classification_metrics


def test_an_archive_is_scored_as_it_is(archive, sample_data, tmp_path, caplog):
    caplog.set_level("INFO", "allennlp_dgot")
    mine = str(shutil.copy(archive, tmp_path / "mine.tar.gz"))
    out = tmp_path / "out"
    assert Benchmark([mine], out, data=sample_data, heldout=["C", "Q"], seeds=2).run() == []
    records = {record.heldout: record for record in load_records(out)}
    assert list(records) == ["parade"] and len(load_records(out)) == 1
    assert not (out / "work/training").exists()
    pairs = list(read_pairs(sample_data / "parade/test.jsonl"))
    expected = classification_metrics(load(mine).score(pairs), [p.label for p in pairs], 0.5)
    assert records["parade"].results[-1]["auroc"] == pytest.approx(expected["auroc"])
    assert caplog.text.count("was trained on") == 1 and "qqp, so it skips that" in caplog.text
    assert "mine_archive" in Report.load(out).markdown()
    with pytest.raises(InputError, match="trained on every held-out domain"):
        Benchmark([mine], out, data=sample_data, heldout=["Q"]).run()

    (tmp_path / "mine.tar.gz").write_text("no archive")
    with pytest.raises(InputError, match="not a whole model archive"):
        Benchmark([mine], out, data=sample_data).run()

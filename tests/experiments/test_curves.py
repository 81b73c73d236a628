import json

import pytest
import torch

from allennlp_dgot._configs import config_directory
from allennlp_dgot.corpora import prepare
from allennlp_dgot.experiments import Benchmark, load_records
from benchmarks import curves

SHORT = "{trainer+: {num_epochs: 2}, data_loader+: {batch_sampler+: {batch_size: 4}}}"


def test_measuring_a_curve_leaves_the_training_as_it_is_and_the_grid_reuses_it(tmp_path):
    data, config = tmp_path / "data", tmp_path / "short.jsonnet"
    prepare(data, sample=True)
    shipped = config_directory() / "decatt_ot_paper_heldout_C.jsonnet"
    config.write_text(f"(import {json.dumps(str(shipped))}) + {SHORT}")
    plain, watched = (
        Benchmark([str(config)], tmp_path / name, data=data, heldout=["C"])
        for name in ("plain", "watched")
    )
    [run] = watched._plan()
    curves.measure(run, tmp_path / "curves")
    [weights] = (tmp_path / "watched").rglob("best.th")
    trained_at = weights.stat().st_mtime_ns
    assert plain.run() == watched.run() == []

    assert weights.stat().st_mtime_ns == trained_at
    [expected] = (tmp_path / "plain").rglob("best.th")
    torch.testing.assert_close(torch.load(weights), torch.load(expected), rtol=0, atol=0)
    assert load_records(plain.out)[0].results == load_records(watched.out)[0].results
    points = curves.mean_curves(tmp_path / "curves", folds=1)["short"]
    assert [point["batches"] for point in points][:2] == [16, 32]


def test_a_mean_curve_needs_every_fold_and_ends_with_the_shortest(tmp_path):
    stored = {("a", "x"): [0.5, 0.6, 0.9], ("a", "y"): [0.7, 0.8], ("b", "x"): [0.5]}
    for (model, fold), values in stored.items():
        points = [{"batches": 16 * 2**n, "accuracy": value} for n, value in enumerate(values)]
        text = json.dumps({"model": model, "points": points})
        (tmp_path / f"{model}-{fold}.json").write_text(text)
    expected = [{"batches": 16, "accuracy": 0.6}, {"batches": 32, "accuracy": 0.7}]
    assert curves.mean_curves(tmp_path, folds=2) == {"a": list(map(pytest.approx, expected))}

"""The row model's fit, and the tables that it is fitted on."""

import numpy as np

from allennlp_dgot.duplicates.scoring.row_model import RowModel
from recipes.list_model import _network
from recipes.list_model._examples import Sample
from recipes.list_model._written_tables import SUBJECTS, written_table


def test_a_fit_is_monotone_and_repeats_and_its_file_gives_the_same_odds(tmp_path, monkeypatch):
    monkeypatch.setattr(_network, "_STEPS", 200)
    total, series, noise = np.random.default_rng(0).normal(size=(3, 2000)) * [[9], [1], [1]]
    features = {"total": total, "series_date": series, "differing": noise}
    # The labels rise with `differing`, which the network may not learn.
    labels = (total > 0) & (series < 0.5) & (noise > -1.5)
    sample = Sample(np.arange(2000), features, labels, np.ones(2000))
    network, again = (_network.fitted_network([sample]) for _ in range(2))
    odds = network.odds(features)
    assert ((odds > 0) == labels).mean() > 0.93
    assert (network.odds(features | {"differing": noise + 1}) <= odds + 1e-5).all()
    assert np.array_equal(network.weights, again.weights)
    RowModel([network]).save(tmp_path / "rows.json")
    [stored] = RowModel.load(tmp_path / "rows.json").stages
    assert np.allclose(stored.odds(features), odds, atol=0.01)


def test_a_written_table_depends_on_its_seed_alone():
    for subject in SUBJECTS:
        assert written_table(subject, 3) == written_table(subject, 3) != written_table(subject, 4)

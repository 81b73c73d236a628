"""On a Dask cluster of two processes on the loopback address."""

import os
from pathlib import Path

import pytest

from allennlp_dgot import dedupe, score_file
from allennlp_dgot._parallel import open_workers
from allennlp_dgot.errors import InputError
from tests.duplicates.test_dedupe import REQUESTS

distributed = pytest.importorskip("distributed", reason="needs the extra `dask`")


class DieOnce(distributed.WorkerPlugin):
    """The first worker to finish a task is killed before it can hand in the result."""

    def __init__(self, mark):
        self.mark = mark

    def transition(self, key, start, finish, **_):
        if finish == "memory" and not os.path.exists(self.mark):
            Path(self.mark).touch()
            os._exit(9)


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


def test_results_are_the_same_with_a_worker_killed(cluster, fast, tmp_path, monkeypatch):
    monkeypatch.setattr("allennlp_dgot.duplicates._work._TEXTS_AT_A_TIME", 5)
    monkeypatch.setattr("allennlp_dgot.inference._score_file._ROWS_AT_A_TIME", 5)
    with distributed.Client(cluster, set_as_default=False) as client:
        client.register_plugin(DieOnce(str(tmp_path / "died")))
    texts, address = REQUESTS[::3], cluster.scheduler_address
    there, here = (dedupe(texts, fast, scheduler=each) for each in (address, None))
    assert (tmp_path / "died").exists()
    assert there.groups == here.groups and there.pairs == here.pairs
    (tmp_path / "in.tsv").write_text("text1\ttext2\n" + "".join(f"{t}\tHelp\n" for t in texts))
    for name, scheduler in (("there", address), ("here", None)):
        score_file(tmp_path / "in.tsv", tmp_path / name, fast, scheduler=scheduler)
    assert (tmp_path / "there").read_text() == (tmp_path / "here").read_text()


def test_a_grid_runs_there(cluster, sample_data, tmp_path):
    from allennlp_dgot.experiments import Benchmark, load_records

    for name, scheduler in (("there", cluster.scheduler_address), ("here", None)):
        grid = Benchmark(["overlap"], tmp_path / name, data=sample_data, heldout=["C"])
        assert grid.run(scheduler=scheduler) == []
    [there], [here] = (load_records(tmp_path / name) for name in ("there", "here"))
    assert there.results == here.results


def test_what_is_no_address_is_refused():
    with pytest.raises(InputError, match="an address like"):
        open_workers("")

"""`dgot score` on Dask workers that are started as a user would start them, on this machine."""

import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from allennlp_dgot.inference import score_file
from benchmarks._measure import show

_PAIRS = "data/qqp/train.jsonl"


def _seconds(workers: int, threads: int) -> float:
    from distributed import Client, LocalCluster

    with ExitStack() as stack:
        cluster = stack.enter_context(LocalCluster(n_workers=0, dashboard_address=None))
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "dask", "worker", address, "--host", "127.0.0.1"]
        for _ in range(workers):
            flags = ["--nthreads", str(threads), "--no-dashboard"]
            worker = subprocess.Popen([*command, *flags], stderr=subprocess.DEVNULL)
            stack.enter_context(worker)
            stack.callback(worker.terminate)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers)
        out = Path(stack.enter_context(TemporaryDirectory()), "scored.jsonl")
        start = time.perf_counter()
        score_file(_PAIRS, out, scheduler=address)
        return time.perf_counter() - start


def run() -> None:
    alone = _seconds(1, 1)
    show("one worker of one thread", alone, "s")
    show("one worker of two threads", alone / _seconds(1, 2), "x", "as quick")
    show("two workers of one thread", alone / _seconds(2, 1), "x", "as quick")


if __name__ == "__main__":
    run()

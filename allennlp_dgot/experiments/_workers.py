"""Running a grid in processes, so that a crash costs one run."""

import multiprocessing
import os
import re
import signal
import threading
import traceback
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Optional

from loky import BrokenProcessPool, ProcessPoolExecutor, cpu_count

from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments._run import Run

Outcome = tuple[Run, Optional[str]]
"""A run, and its error if it failed. The error's last line is its cause."""


def attempt(run: Run, device: int) -> Optional[str]:
    try:
        run.execute(device)
    except InputError as error:
        return str(error)
    except Exception:
        return traceback.format_exc()
    return None


def _start_worker(threads: int) -> None:
    # The parent handles Ctrl-C; and when it is killed, no worker may train on unseen.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # Importing AllenNLP's dependencies warns of things that no user can mend.
    warnings.filterwarnings("ignore", category=FutureWarning, module="fairscale|torch")
    if threads:
        os.environ.setdefault("OMP_NUM_THREADS", str(threads))


def _exit_with_parent() -> None:
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    os._exit(1)


def run_in_processes(runs: Sequence[Run], devices: Sequence[int]) -> Iterator[Outcome]:
    """One process for each entry of `devices`; outcomes come as runs end."""
    threads = max(1, cpu_count() // len(devices)) if len(devices) > 1 else 0
    # Only this context gives a worker its parent's sentinel and main module.
    options = {"context": multiprocessing.get_context("spawn"), "initializer": _start_worker}
    waiting = iter(runs)
    busy: dict[Future, tuple[Run, int, ProcessPoolExecutor]] = {}

    def give_work(device: int, pool: Optional[ProcessPoolExecutor] = None) -> None:
        if run := next(waiting, None):
            # A pool for each worker, since a crash fails all that its pool is doing.
            pool = pool or ProcessPoolExecutor(1, initargs=(threads,), **options)
            busy[pool.submit(attempt, run, device)] = run, device, pool
        elif pool:
            pool.shutdown()

    try:
        for device in devices:
            give_work(device)
        while busy:
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                run, device, pool = busy.pop(future)
                try:
                    error = future.result()
                except BrokenProcessPool as crash:
                    status = re.search(r"\{(.+)\}", str(crash))
                    pool, error = None, f"its process ended with {status[1] if status else crash}"
                give_work(device, pool)
                yield run, error
    finally:
        for _, _, pool in busy.values():
            pool.shutdown(kill_workers=True)

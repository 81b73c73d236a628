"""Running a grid in other processes, so that a crash costs one run."""

import os
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import cycle, islice
from typing import Optional

from allennlp_dgot._parallel import WorkerLost, open_workers
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments._run import Run

Outcome = tuple[Run, Optional[str]]
"""A run, and its error if it failed. The error's last line is its cause."""


def attempt(run: Run, device: int, directory: Optional[str] = None) -> Optional[str]:
    try:
        # A cluster's worker started elsewhere, and a run's paths may be relative.
        os.chdir(directory or os.curdir)
        run.execute(device)
    except InputError as error:
        return str(error)
    except Exception:
        return traceback.format_exc()
    return None


def run_in_processes(
    runs: Sequence[Run], devices: Sequence[int], scheduler: Optional[str] = None
) -> Iterator[Outcome]:
    """One process for each entry of `devices`, or a cluster's. Outcomes come as runs end."""
    waiting, busy = iter(runs), dict[Future, tuple[Run, int]]()
    with open_workers(scheduler, len(devices)) as workers:
        if not workers.has_own_processes:
            raise InputError("runs cannot share a process; give the workers --nthreads 1")

        def give_work(device: int) -> None:
            if run := next(waiting, None):
                busy[workers.submit(attempt, run, device, os.getcwd())] = run, device

        for device in islice(cycle(devices), workers.slots):
            give_work(device)
        while busy:
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                run, device = busy.pop(future)
                try:
                    error = workers.result(future)
                except WorkerLost as crash:
                    error = str(crash)
                give_work(device)
                yield run, error

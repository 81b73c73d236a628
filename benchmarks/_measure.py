"""Timing rivals fairly, measuring memory, and printing a figure beside its target."""

import multiprocessing
import os
import resource
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from typing import Any, Optional


def seconds(work: Callable[[], Any], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def race(rivals: Mapping[str, Callable[[], Any]], rounds: int) -> dict[str, float]:
    """Median seconds, after a warm-up. The rivals take turns, so a busy moment hits them all."""
    times = [{name: seconds(work) for name, work in rivals.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(turn[name] for turn in times[1:]) for name in rivals}


def peak_megabytes() -> float:
    """The most memory that this process has held so far."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def in_new_process(work: Callable, *arguments: Any) -> Any:
    """Run `work` where `peak_megabytes` starts afresh. A spawned process would inherit ours."""
    import torch

    context = multiprocessing.get_context("forkserver")
    threads = (torch.get_num_threads(),)
    with ProcessPoolExecutor(1, context, _start_process, threads) as process:
        return process.submit(work, *arguments).result()


def _start_process(threads: int) -> None:
    warnings.simplefilter("ignore")
    # For torch, if the work imports it, and for the light runtime.
    os.environ["OMP_NUM_THREADS"] = str(threads)
    if "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(threads)


def show(
    what: str,
    value: float,
    unit: str,
    beside: str = "",
    *,
    at_least: Optional[float] = None,
    at_most: Optional[float] = None,
) -> None:
    verdict = ""
    if at_least is not None:
        verdict = f"target >= {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        verdict = f"target <= {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    figure = f"{value:.0f}" if value >= 1000 else f"{value:.3g}"
    print(f"  {what:<48}{figure:>8} {unit:<8}{beside:<38}{verdict}".rstrip(), flush=True)

"""One side of a race, and how it is measured in a process of its own.

A side in Python is a generator. It does what is not timed, yields the work, and then cleans up.
This module imports only the standard library, since it also runs in the peers' environment.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

FOLDER = Path("runs/speed")
"""Holds the inputs and the outputs."""
PEERS_PYTHON = ".venv-peers/bin/python"
"""Has Splink, semhash and datasketch, which need newer libraries than AllenNLP allows."""

# Work that takes less than this is done again, and its first run is then a warm-up.
_SECONDS_FOR_ONE_RUN, _REPEATS = 5, 3


@dataclass(frozen=True)
class Side:
    command: tuple[str, ...]
    name: str = ""
    times_itself: bool = False
    """Otherwise the time is that of the whole process."""
    calls: int = 1
    """How many calls the work makes, where the table gives the time of one."""
    hides_vnni: bool = False

    def named(self, name: str) -> "Side":
        return replace(self, name=name)

    def without_vnni(self) -> "Side":
        return replace(self, hides_vnni=True)


def program(module: str, *arguments: object) -> Side:
    return Side((sys.executable, "-m", module, *map(str, arguments)))


def script(function: str, *arguments: object, python: str = sys.executable) -> Side:
    """A function such as `peers:mining` as a program, with its imports and its loading."""
    return Side((python, "-m", __spec__.name, "once", function, *map(str, arguments)))


def call(function: str, *arguments: object, calls: int = 1, python: str = sys.executable) -> Side:
    """Only the work that such a function yields."""
    command = (python, "-m", __spec__.name, "timed", function, *map(str, arguments))
    return Side(command, times_itself=True, calls=calls)


def measure(side: Side) -> dict[str, float]:
    """Seconds, and the peak megabytes of the largest process. A side runs once for all its rows."""
    return _measured(side.named(""))


@cache
def _measured(side: Side) -> dict[str, float]:
    runs = []

    def run() -> None:
        runs.append(_finished(side))

    if side.times_itself:
        run()
        seconds = float(runs[0][0].split()[-1])
    else:
        seconds = _median_seconds(run)
    return {"seconds": seconds / side.calls, "megabytes": runs[-1][1]}


def _finished(side: Side) -> tuple[str, float]:
    """What the side's process printed, and its peak megabytes."""
    environment = os.environ | ({"LD_PRELOAD": _vnni_hider()} if side.hides_vnni else {})
    with open(log := FOLDER / "log.txt", "a") as errors:
        process = subprocess.Popen(
            side.command, stdout=subprocess.PIPE, stderr=errors, env=environment, text=True
        )
        with process:
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(side.command)} failed; see {log}")
    return printed, usage.ru_maxrss * 1024 / 1e6


@cache
def _vnni_hider() -> str:
    source, library = Path(__file__).with_name("without_vnni.c"), FOLDER / "without_vnni.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", library, source], check=True)
    return str(library.resolve())


def _median_seconds(work: Callable[[], object]) -> float:
    def seconds() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    if (first := seconds()) >= _SECONDS_FOR_ONE_RUN:
        return first
    return statistics.median(seconds() for _ in range(_REPEATS))


def main(how: str, function: str, *arguments: str) -> None:
    with contextmanager(resolve_name(f"benchmarks.speed.{function}"))(*arguments) as work:
        if how == "timed":
            print(_median_seconds(work))
        else:
            work()


if __name__ == "__main__":
    main(*sys.argv[1:])

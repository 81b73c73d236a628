"""Time each feature beside its peer, and keep the figures in results/speed.json."""

import argparse
import platform
import subprocess
import sys
from pathlib import Path

from benchmarks.speed.races import races
from benchmarks.speed.sides import FOLDER, measure
from benchmarks.speed.table import keep, line, records


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", help="the folder with corpora/, domains/ and lists/")
    parser.add_argument("words", nargs="*", help="run only the rows that have one of these words")
    parser.add_argument("--without", nargs="+", default=[], metavar="WORD", help="leave rows out")
    parser.add_argument("--resume", action="store_true", help="leave out the rows that are kept")
    arguments = parser.parse_args()
    if not Path("data/vectors.npz").exists():
        sys.exit("data/vectors.npz: no such file; run `make data` in the repository's root first")
    # This process stays small, since each side inherits its peak memory.
    subprocess.run([sys.executable, "-m", "benchmarks.speed.inputs", arguments.data], check=True)

    print(f"{_processor()}; what each side printed is in {FOLDER / 'log.txt'}")
    done = records() if arguments.resume else {}
    for race in (race for race in races() if race.name not in done):
        is_wanted = not arguments.words or any(word in race.name for word in arguments.words)
        if is_wanted and not any(word in race.name for word in arguments.without):
            record = {"ours": measure(race.ours), "processor": _processor()}
            if race.peer:
                record["peer"] = measure(race.peer)
            keep(race, record)
            print(" | ".join(line(race, record)), flush=True)


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


if __name__ == "__main__":
    main()

"""Measure speed and memory beside the peers. docs/performance.md gives the method."""

import argparse
import importlib
import logging
import os
import platform
import subprocess
import sys
import warnings
from pathlib import Path

PARTS = (
    "sinkhorn",
    "bimpm",
    "decatt",
    "vectors",
    "startup",
    "scaling",
    "ready",
    "long_texts",
    "long_lists",
    "serve",
    "review",
    "cluster",
)
# These read the labelled lists and Quora's questions, and take up to half an hour each.
LIST_PARTS = ("fast_list", "near", "tiny")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    known = (*PARTS, *LIST_PARTS)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"any of {', '.join(known)}")
    add("--threads", type=int, default=2, help="for both sides (default: 2)")
    add("--data", help=f"for {', '.join(LIST_PARTS)}: the folder with corpora/, lists/ and cases/")
    add("--semhash", metavar="PYTHON", help="for tiny: an interpreter that has semhash")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.parts) - set(known)):
        parser.error(f"no part {', '.join(unknown)}; choose from {', '.join(known)}")
    parts = arguments.parts or (known if arguments.data else PARTS)
    if set(parts) & set(LIST_PARTS) and not arguments.data:
        parser.error(f"{', '.join(LIST_PARTS)} need --data")
    if "tiny" in parts and not arguments.semhash:
        parser.error("tiny needs --semhash")
    if arguments.threads < 1:
        parser.error("--threads must be at least 1")
    if not Path("data/vectors.npz").exists():
        sys.exit("data/vectors.npz: no such file; run `make data` in the repository's root first")

    import torch

    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    os.environ["OMP_NUM_THREADS"] = str(arguments.threads)  # The light runtime reads this.
    torch.set_num_threads(arguments.threads)
    print(f"{_processor()}, torch {torch.__version__}, threads: {arguments.threads}")
    for part in parts:
        print(f"\n{part}", flush=True)
        if part in LIST_PARTS:
            command = _list_command(part, arguments.data, arguments.semhash)
            subprocess.run([sys.executable, "-m", *command], check=True)
        else:
            importlib.import_module(f"benchmarks.{part}").run()


def _list_command(part: str, data: str, semhash: str) -> list[str]:
    """Each has a process of its own, since it measures the peak memory of its children."""
    questions = f"{data}/corpora/qqp/quora_duplicate_questions.tsv"
    commands = {
        "fast_list": ["benchmarks.dedupe_speed", "peer", "100000", questions],
        "near": ["benchmarks.near", data],
        "tiny": ["benchmarks.tiny", data, semhash],
    }
    return commands[part]


def _processor() -> str:
    described = Path("/proc/cpuinfo")
    lines = described.read_text().splitlines() if described.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


if __name__ == "__main__":
    main()

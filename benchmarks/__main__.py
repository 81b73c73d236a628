"""Measure speed and memory beside the peers. docs/performance.md gives the method."""

import argparse
import importlib
import logging
import os
import platform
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
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--threads", type=int, default=2, help="for both sides (default: 2)")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.parts) - set(PARTS)):
        parser.error(f"no part {', '.join(unknown)}; choose from {', '.join(PARTS)}")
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
    for part in arguments.parts or PARTS:
        print(f"\n{part}", flush=True)
        importlib.import_module(f"benchmarks.{part}").run()


def _processor() -> str:
    described = Path("/proc/cpuinfo")
    lines = described.read_text().splitlines() if described.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


if __name__ == "__main__":
    main()

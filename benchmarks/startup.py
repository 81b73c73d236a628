"""A cold `dgot score` of one pair, beside importing and loading sentence-transformers."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks._measure import show

_PEER = (
    "import sentence_transformers as st; "
    "st.SentenceTransformer('sentence-transformers/all-MiniLM-L6-v2', local_files_only=True)"
)
# Started from a bare Python, since a process inherits the peak memory of the one that starts it.
_MEASURED = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def _cost(command: list) -> tuple[float, float]:
    """Seconds and megabytes."""
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-S", "-c", _MEASURED, *command])
    return time.perf_counter() - start, int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


def run() -> None:
    with TemporaryDirectory() as folder:
        light, pair = Path(folder, "light"), Path(folder, "pair.csv")
        pair.write_text("text1,text2\nHow do I pay?,What are the ways to pay?\n")
        subprocess.run(["make", "--silent", "lite"], check=True)
        subprocess.run([sys.executable, "-m", "venv", light], check=True)
        wheel = max(Path("dist").glob("allennlp_dgot_lite-*.whl"), key=os.path.getmtime)
        subprocess.run([light / "bin/pip", "install", "--quiet", wheel], check=True)
        files = (path for path in light.rglob("*") if path.is_file() and not path.is_symlink())
        show("the light install", sum(p.stat().st_size for p in files) / 1e6, "MB", at_most=700)
        rivals = {
            "score": [light / "bin/dgot", "score", pair],
            "help": [light / "bin/dgot", "--help"],
            "peer": [sys.executable, "-c", _PEER],
        }
        turns = [{name: _cost(command) for name, command in rivals.items()} for _ in range(4)]
    seconds, megabytes = (
        {name: statistics.median(turn[name][part] for turn in turns[1:]) for name in rivals}
        for part in (0, 1)
    )
    beside = f"{seconds['score']:.2f} and {seconds['peer']:.2f} s"
    show(
        "dgot score / the peer's load", seconds["score"] / seconds["peer"], "x", beside, at_most=0.2
    )
    show("dgot score", megabytes["score"], "MB", f"the peer {megabytes['peer']:.0f}", at_most=300)
    show("dgot --help", seconds["help"], "s", at_most=0.5)

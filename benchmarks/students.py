"""What the transport head, the kind of student and the number of pairs each add. See docs/ready.md.

Run `make ready` first, which writes the teacher's labels.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure

from allennlp_dgot.inference import export, load
from benchmarks._results import RESULTS
from benchmarks.unseen import measure
from recipes import trained

_SUITES = {"domains": "ten domains", "everyday": "everyday pairs", "paws": "PAWS-Wiki"}
_BY_SIZE = {1500: "student_1500", 5000: "student_5000", 15_000: "student_small", 152_000: "student"}
_MODELS = ("student_small_cosine", "student_small_encoding", *_BY_SIZE.values(), "teacher")


def plot(path: Path) -> None:
    figure = Figure((9, 2.8), 110, layout="constrained")
    for panel, (suite, title) in zip(figure.subplots(1, 3), _SUITES.items(), strict=True):
        records = json.loads((RESULTS / f"{suite}.json").read_text())
        aurocs = [100 * records[name]["auroc"] for name in _BY_SIZE.values()]
        panel.semilogx(list(_BY_SIZE), aurocs, "o-", label="student")
        panel.axhline(100 * records["teacher"]["auroc"], color="grey", ls="--", label="teacher")
        panel.set(title=title, xlabel="pairs taught", ylabel="AUROC")
        panel.grid(alpha=0.3)
    panel.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.students", description=__doc__)
    parser.add_argument("root", type=Path, help="as for benchmarks.unseen")
    parser.add_argument("--models", nargs="+", default=_MODELS, help="leads are over the first")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        for name in arguments.models:
            export(trained(name), Path(folder, name))
        models = {name: load(Path(folder, name)) for name in arguments.models}
        for suite in _SUITES:
            measure(arguments.root, models, suite, with_leads=True)
    plot(Path("docs/students.png"))


if __name__ == "__main__":
    main()

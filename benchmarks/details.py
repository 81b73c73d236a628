"""How often a model accepts pairs that differ in one detail, and their harmless twins.

The sets are the half of our model-written pairs that nothing was fitted on, cases/strict.jsonl, and
long texts that are joined from the first set.
"""

import argparse
from pathlib import Path
from statistics import fmean

from allennlp_dgot.inference import load
from allennlp_dgot.inputs import read_pairs
from benchmarks._results import record
from recipes.details import long_pairs, written_pairs

_LONG_TEXTS = 48


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.details", description=__doc__)
    parser.add_argument("root", type=Path, help="holds cases/")
    parser.add_argument("models", nargs="+", metavar="MODEL")
    arguments = parser.parse_args()
    written = written_pairs(1)
    sets = {
        "written": written,
        "strict": list(read_pairs(arguments.root / "cases/strict.jsonl")),
        "long": list(long_pairs(written, _LONG_TEXTS)),
    }
    unrelated_endings = list(
        read_pairs(arguments.root / "cases/long_tail.csv", require_labels=False)
    )
    for name in arguments.models:
        model = load(name)
        figures = {
            "fingerprint": model.fingerprint[:12],
            "long_tail": model.score(unrelated_endings),
        }
        for key, pairs in sets.items():
            for label, kind in enumerate(("different", "same")):
                scores = model.score([pair for pair in pairs if pair.label == label])
                figures[f"{key}_{kind}"] = fmean(score >= model.threshold for score in scores)
        record("details", name, figures)


if __name__ == "__main__":
    main()

"""How often a model accepts pairs that differ in one detail, and their harmless twins.

The sets are the half of our model-written pairs that nothing was fitted on, cases/strict.jsonl, and
long texts that are joined from the first set.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import fmean

from allennlp_dgot.inference import load
from allennlp_dgot.inputs import Pair, read_pairs
from allennlp_dgot.recipes.details import written_pairs
from benchmarks._results import record

_LONG_TEXTS, _SENTENCES, _SHARE_REWORDED = 40, 20, 0.3


def long_pairs(short: Sequence[Pair]) -> Iterator[Pair]:
    """Each long text beside a rewording of it, and beside that with one unrelated sentence."""
    draw = Random(1)
    twins = [(p.text1, p.text2) for p in short if p.label and p.text1.endswith((".", "?"))]
    for number in range(_LONG_TEXTS):
        *chosen, (unrelated, _) = draw.sample(twins, _SENTENCES + 1)
        text = " ".join(first for first, _ in chosen)
        reworded = [both[draw.random() < _SHARE_REWORDED] for both in chosen]
        yield Pair("", text, " ".join(reworded), 1, "")
        reworded[number % _SENTENCES] = unrelated
        yield Pair("", text, " ".join(reworded), 0, "")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.details", description=__doc__)
    parser.add_argument("root", type=Path, help="holds cases/")
    parser.add_argument("models", nargs="+", metavar="MODEL")
    arguments = parser.parse_args()
    written = written_pairs(1)
    sets = {
        "written": written,
        "strict": list(read_pairs(arguments.root / "cases/strict.jsonl")),
        "long": list(long_pairs(written)),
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

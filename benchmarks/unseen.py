"""Models on sets that they were not trained on, each at its own threshold. See docs/ready.md."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from allennlp_dgot._cache import cached_outputs
from allennlp_dgot.evaluation import evaluate
from allennlp_dgot.inference import load
from allennlp_dgot.inputs import DOMAIN_LETTERS, Pair, read_pairs
from benchmarks._results import record

# The most pairs of a file, drawn with seed 0.
_MOST = {"domains": 500, "paraphrasus": 200, "paws": 1000, "corpora": 1200, "languages": 300}
_OBJECTIVES = (
    ("paws_x", "mrpc", "sts_h"),
    ("snli", "anli", "xnli", "sts", "sick"),
    ("true", "simp"),
)
_MOST["across"] = 200
_SUITES = ("everyday", *_MOST)
_METRICS = ("accuracy", "auroc", "balanced_accuracy", "calibration_error")


def drawn_sets(suite: str, root: Path) -> Iterator[tuple[str, list[Pair]]]:
    files = {
        "everyday": [root / "cases/everyday.jsonl"],
        "domains": [p for p in root.glob("domains/*.jsonl") if not p.stem.startswith("groups_")],
        "paraphrasus": root.glob("domains/paraphrasus/*.jsonl"),
        "paws": [root / "corpora/paws_wiki/test.tsv"],
        "corpora": [Path("data", domain, "test.jsonl") for domain in DOMAIN_LETTERS.values()],
        "languages": root.glob("languages/*.jsonl"),
        "across": [root / f"languages/stsb_{language}.jsonl" for language in ("de", "es", "fr")],
    }
    for path in sorted(files[suite]):
        pairs = list(read_pairs(path))
        if suite == "across":  # The files hold the same pairs in the same order.
            english = read_pairs(path.with_name("stsb_en.jsonl"))
            pairs = [replace(p, text1=own.text1) for p, own in zip(pairs, english, strict=True)]
        Random(0).shuffle(pairs)
        yield path.parent.name if suite == "corpora" else path.stem, pairs[: _MOST.get(suite)]


def _figures(result: Any) -> dict[str, float]:
    return {name: result.metrics[name]["value"] for name in _METRICS if name in result.metrics}


def measure(root: Path, models: dict[str, Any], suite: str, with_leads: bool = False) -> None:
    """`evaluate`, and a record for each model. Leads are over the first."""
    with cached_outputs(Path("runs/unseen.sqlite")):
        found = evaluate(dict(drawn_sets(suite, root)), models, mistakes=0)
    first = next(iter(models))
    for name, mean in found.means.items():
        sets = {key: _figures(each.models[name]) for key, each in found.sets.items()}
        figures: dict[str, Any] = _figures(mean)
        if suite == "paraphrasus":
            accuracy = fmean(fmean(sets[key]["accuracy"] for key in own) for own in _OBJECTIVES)
            figures = {"error": 1 - accuracy}
        elif with_leads and name != first:
            lead = mean.lead["auroc"]
            figures["lead"] = {"over": first, "auroc": [lead[k] for k in ("value", "low", "high")]}
        record(suite, name, {"fingerprint": models[name].fingerprint[:12], **figures, "sets": sets})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.unseen", description=__doc__)
    parser.add_argument("root", type=Path, help="holds domains/, languages/, cases/ and corpora/")
    parser.add_argument("models", nargs="+", metavar="[NAME=]MODEL")
    parser.add_argument("--suites", nargs="+", choices=_SUITES, default=_SUITES[:-2])
    parser.add_argument("--leads", action="store_true", help="give each one's lead over the first")
    arguments = parser.parse_args()
    models = {each.partition("=")[0]: load(each.rpartition("=")[2]) for each in arguments.models}
    for suite in arguments.suites:
        measure(arguments.root, models, suite, arguments.leads)


if __name__ == "__main__":
    main()

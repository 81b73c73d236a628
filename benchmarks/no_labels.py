"""What `dgot adapt --no-labels` gains on each unseen set, fitted on that set's own texts."""

import argparse
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from allennlp_dgot import adapt_to_texts, load
from allennlp_dgot.inputs import Pair
from allennlp_dgot.statistics import classification_metrics
from benchmarks._results import record
from benchmarks.unseen import drawn_sets


def _trial(model: str, pairs: list[Pair]) -> dict[str, float]:
    """The labels are used only to score, and to tell the true share of paraphrases."""
    texts, labels = [(p.text1, p.text2) for p in pairs], [p.label for p in pairs]
    start = load(model)
    with TemporaryDirectory() as folder:
        report = adapt_to_texts(texts, folder, start, prevalence=fmean(labels))
        scores = load(folder).score(texts)
    before = classification_metrics(start.score(texts), labels, start.threshold)
    after = classification_metrics(scores, labels, start.threshold)
    told = classification_metrics(scores, labels, report.threshold)
    return {
        "strength": report.strength,
        "auroc_before": before["auroc"],
        "auroc_after": after["auroc"],
        "accuracy_before": before["accuracy"],
        "accuracy_after": after["accuracy"],
        "accuracy_with_prevalence": told["accuracy"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.no_labels", description=__doc__)
    parser.add_argument("root", type=Path, help="holds domains/")
    parser.add_argument("--model", default="fast")
    arguments = parser.parse_args()
    for suite in ("domains", "corpora"):
        sets = {
            name: _trial(arguments.model, own) for name, own in drawn_sets(suite, arguments.root)
        }
        means = {key: fmean(own[key] for own in sets.values()) for key in next(iter(sets.values()))}
        record("no_labels", f"{arguments.model} on {suite}", means | {"sets": sets})


if __name__ == "__main__":
    main()

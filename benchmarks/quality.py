"""What the model card reports beside the four-domain table. Figures go to results/ready/."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np

import allennlp_dgot
from allennlp_dgot.corpora import edits_of, read_pairs
from allennlp_dgot.experiments import load_records
from allennlp_dgot.experiments._records import predictions_path, read_predictions
from allennlp_dgot.scoring import (
    Goal,
    calibration_error,
    classification_metrics,
    estimates_for,
    fit_threshold,
    threshold_for,
)
from benchmarks._folds import record

_MODELS = ("fast", "accurate")
_READ_THE_PLAN = ("transport", "word_order")
_PRETRAINED = ("cosine", "similarity", "entailment", "embedding")
_DRAWS = 20
_EDITS_OF_A_KIND = 100


def external(name: str, file: Path) -> None:
    """The shipped weights on a corpus outside the four, and their terms' own ranking."""
    pairs = list(read_pairs(file))
    labels = [pair.label for pair in pairs]

    def auroc(distances) -> float:
        return classification_metrics(-distances, labels, 0)["auroc"]

    for model in _MODELS:
        scorer = allennlp_dgot.load(model)
        outputs = scorer.arrays(pairs, ("score", "terms"))
        terms = dict(zip(scorer.model.head.terms, outputs["terms"].T, strict=True))
        figures = classification_metrics(outputs["score"], labels, scorer.threshold)
        figures["calibration_error"] = calibration_error(outputs["score"], labels)
        rest = sum(values for term, values in terms.items() if term not in _READ_THE_PLAN)
        figures["auroc_without_transport"] = auroc(rest)
        figures.update({f"auroc_{t}_only": auroc(terms[t]) for t in _PRETRAINED if t in terms})
        record(name, model, {"pairs": len(pairs), **figures})


def behaviour(file: Path) -> None:
    """How often a text beside a rule-made edit of it is refused."""
    edited = defaultdict(list)
    for text in dict.fromkeys(pair.text1 for pair in read_pairs(file)):
        for kind, other in edits_of(text).items():
            edited[kind].append((text, other))
    for model in _MODELS:
        scorer = allennlp_dgot.load(model)
        figures = {}
        for kind, pairs in sorted(edited.items()):
            scores = scorer.score(pairs[:: len(pairs) // _EDITS_OF_A_KIND][:_EDITS_OF_A_KIND])
            figures[kind] = fmean(score < scorer.threshold for score in scores)
        record("behaviour", model, figures)


def _held_out(benchmark: Path, model: str) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    folds = {}
    for run in load_records(benchmark):
        if run.model == model:
            rows = read_predictions(predictions_path(run.path(benchmark)))
            own = [(row["score"], row["label"]) for row in rows if row["domain"] == run.heldout]
            folds[run.heldout] = tuple(map(np.array, zip(*own, strict=True)))
    return folds


def calibration(test: Path, validation: Path) -> None:
    """Each fold's model on its held-out domain, with labels from that one's validation split."""
    for model in _MODELS:
        pools = _held_out(validation, model)
        for domain, (scores, labels) in _held_out(test, model).items():

            def accuracy(threshold: float, scores=scores, labels=labels) -> float:
                return float(((scores >= threshold) == labels).mean())

            figures = {"calibration_error": calibration_error(scores, labels), "0": accuracy(0.5)}
            for count in (10, 100):
                reached, covered = [], []
                for seed in range(_DRAWS):
                    chosen = np.random.default_rng(seed).permutation(len(pools[domain][0]))[:count]
                    sample = *(column[chosen] for column in pools[domain]), 0.5
                    if len(set(sample[1])) == 1:  # The command refuses these, so 0.5 stays.
                        reached.append(figures["0"])
                        continue
                    reached.append(accuracy(threshold_for(Goal(), *sample)))
                    interval = estimates_for(Goal(), *sample)["accuracy"]
                    covered.append(interval["low"] <= reached[-1] <= interval["high"])
                figures.update({str(count): fmean(reached), f"covered_{count}": fmean(covered)})
            figures["best"] = accuracy(fit_threshold(scores, labels))
            record("calibration", f"{model} {domain}", figures)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("--paws", type=Path, help="PAWS-Wiki's test.tsv")
    parser.add_argument("--wmt17", type=Path, help="its pairs; the references are also edited")
    parser.add_argument("--folds", type=Path, nargs=2, metavar=("TEST", "VALIDATION"))
    parser.add_argument("--work", type=Path, default="runs/table3/work")
    arguments = parser.parse_args()
    if arguments.folds:
        calibration(*arguments.folds)

    from allennlp_dgot._cache import cached_outputs

    with cached_outputs(arguments.work / "outputs.sqlite"):
        if arguments.paws:
            external("paws", arguments.paws)
        if arguments.wmt17:
            external("wmt17", arguments.wmt17)
            behaviour(arguments.wmt17)


if __name__ == "__main__":
    main()

"""What `dgot calibrate` gains from 10 and 100 labels of the domain that a fold holds out."""

import argparse
from pathlib import Path
from statistics import fmean

import numpy as np

from allennlp_dgot.experiments import load_records
from allennlp_dgot.experiments._records import predictions_path, read_predictions
from allennlp_dgot.statistics import (
    Goal,
    calibration_error,
    estimates_for,
    fit_threshold,
    threshold_for,
)
from benchmarks._results import record

_MODELS = ("fast", "accurate")
_DRAWS = 20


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration", description=__doc__)
    parser.add_argument("test", type=Path, help="a benchmark's --out")
    parser.add_argument("validation", type=Path, help="the same with --split validation")
    calibration(**vars(parser.parse_args()))

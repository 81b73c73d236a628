"""What `dgot calibrate` gains from 10 and 100 labels of each of the four corpora."""

from statistics import fmean

import numpy as np

from allennlp_dgot.inference import Scorer, load
from allennlp_dgot.inputs import DOMAIN_LETTERS, read_pairs
from allennlp_dgot.statistics import Goal, estimates_for, fit_threshold, threshold_for
from benchmarks._results import record

_DRAWS = 20

Scored = tuple[np.ndarray, np.ndarray]


def _scored(model: Scorer, path: str) -> Scored:
    pairs = list(read_pairs(path))
    return np.array(model.score(pairs)), np.array([pair.label for pair in pairs])


def _figures(pool: Scored, test: Scored, usual: float) -> dict[str, float]:
    """Accuracy on `test` under thresholds that are fitted on draws from `pool`."""

    def accuracy(threshold: float) -> float:
        return float(((test[0] >= threshold) == test[1]).mean())

    figures = {"0": accuracy(usual), "best": accuracy(fit_threshold(*test))}
    for count in (10, 100):
        reached, covered = [], []
        for seed in range(_DRAWS):
            chosen = np.random.default_rng(seed).permutation(len(pool[0]))[:count]
            sample = pool[0][chosen], pool[1][chosen], usual
            if len(set(sample[1])) == 1:  # The command refuses these, so the threshold stays.
                reached.append(figures["0"])
                continue
            reached.append(accuracy(threshold_for(Goal(), *sample)))
            interval = estimates_for(Goal(), *sample)["accuracy"]
            covered.append(interval["low"] <= reached[-1] <= interval["high"])
        figures |= {str(count): fmean(reached), f"covered_{count}": fmean(covered)}
    return figures


def main() -> None:
    model = load("fast")
    for domain in DOMAIN_LETTERS.values():
        splits = (
            _scored(model, f"data/{domain}/{split}.jsonl") for split in ("validation", "test")
        )
        record("calibration", f"fast {domain}", _figures(*splits, model.threshold))


if __name__ == "__main__":
    main()

"""What `dgot adapt` gains from 300 labels of a set, on the rest of that set. See docs/adapt.md."""

import argparse
import time
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

from allennlp_dgot.adaptation import adapt
from allennlp_dgot.inference import Scorer, load
from allennlp_dgot.inputs import Pair, read_pairs
from allennlp_dgot.statistics import classification_metrics
from benchmarks._results import record

_LABELS, _FEWEST_ROWS = 300, 600


def _trial(start: Scorer, pairs: list[Pair], own: list[float], seed: int, tune: bool) -> dict:
    rows = list(range(len(pairs)))
    Random(seed).shuffle(rows)
    train, test = ([pairs[row] for row in part] for part in (rows[:_LABELS], rows[_LABELS:]))
    with TemporaryDirectory() as folder:
        clocks = time.perf_counter(), time.process_time()
        report = adapt(train, folder, start, tune=tune)
        seconds, cpu_seconds = time.perf_counter() - clocks[0], time.process_time() - clocks[1]
        adapted = load(folder)
    labels, scores = [pair.label for pair in test], [own[row] for row in rows[_LABELS:]]
    before = classification_metrics(scores, labels, start.threshold)
    if report.changed in report.evidence:
        scores = adapted.score(test)
    after = classification_metrics(scores, labels, adapted.threshold)
    figures = {"seconds": seconds, "cpu_seconds": cpu_seconds}
    figures["learned"] = report.changed in report.evidence
    for name in ("auroc", "accuracy"):
        figures |= {f"{name}_before": before[name], f"{name}_after": after[name]}
        figures[f"{name}_gain"] = after[name] - before[name]
        figures[f"{name}_gain_estimated"] = report.gain[name]["value"]
    return figures


def _mean(rows: list[dict]) -> dict:
    return {name: fmean(row[name] for row in rows) for name in rows[0]}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.adapt", description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="those under 600 pairs are passed over")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tune", action="store_true")
    arguments = parser.parse_args()
    start, sets = load(arguments.model), {}
    for path in arguments.files:
        pairs = [] if path.stem.startswith("groups_") else list(read_pairs(path))
        if len(pairs) >= _FEWEST_ROWS:
            own, seeds = start.score(pairs), range(arguments.seeds)
            trials = [_trial(start, pairs, own, seed, arguments.tune) for seed in seeds]
            sets[path.stem] = _mean(trials)
            for name in ("auroc", "accuracy"):
                sets[path.stem][f"{name}_least_gain"] = min(t[f"{name}_gain"] for t in trials)
            print(path.stem, {k: round(v, 4) for k, v in sets[path.stem].items()}, flush=True)
    figures = {"fingerprint": start.fingerprint[:12], "seeds": arguments.seeds}
    key = f"{start.name}, tuned" if arguments.tune else start.name
    record("adapt", key, {**figures, **_mean(list(sets.values())), "sets": sets})


if __name__ == "__main__":
    main()

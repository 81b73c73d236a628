"""From records to figures: means, spreads and gains."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Optional

import numpy as np

from allennlp_dgot.experiments._bootstrap import resampled_metrics
from allennlp_dgot.experiments._paper import FOLD_ORDER, MODEL_ORDER, paper_figure
from allennlp_dgot.experiments._records import Record, predictions_path, read_predictions
from allennlp_dgot.scoring import METRIC_NAMES

MEAN = "(mean)"
"""Stands in a fold's place for the mean over all folds."""


@dataclass(frozen=True)
class Figure:
    """One metric of one model in one fold. Values are fractions."""

    model: str
    heldout: str
    held_out: bool
    cue: Optional[str]
    metric: str
    value: float
    seeds: int
    deviation: Optional[float] = None
    """The standard deviation over seeds."""
    paper: Optional[float] = None
    low: Optional[float] = None
    high: Optional[float] = None
    """`low` and `high` bound a gain's 95% interval."""


def in_order(names: set[str], usual: Sequence[str]) -> list[str]:
    return [name for name in dict.fromkeys(usual) if name in names] + sorted(
        names.difference(usual)
    )


class Summary:
    def __init__(self, records: Sequence[Record], order: Sequence[str] = ()) -> None:
        self.models = in_order({record.model for record in records}, order or MODEL_ORDER)
        self.folds = in_order({record.heldout for record in records}, FOLD_ORDER)
        self.cues = list(dict.fromkeys(row.get("cue") for row in records[0].results))
        self._runs: dict[tuple[str, str], dict[int, Record]] = defaultdict(dict)
        for record in records:
            self._runs[record.model, record.heldout][record.seed] = record
        self._follows_paper = records[0].protocol == "dgot" and all(
            set(record.result(False, self.cues[0])["source"].split("+")) | {record.heldout}
            == set(FOLD_ORDER)
            for record in records
        )

    def _columns(self) -> Iterator[tuple[str, list[str]]]:
        yield from ((fold, [fold]) for fold in self.folds)
        yield MEAN, self.folds

    def _common_seeds(self, models: Sequence[str], folds: Sequence[str]) -> list[int]:
        return sorted(set.intersection(*(set(self._runs[key]) for key in product(models, folds))))

    def _by_seed(
        self, model: str, folds: list[str], seeds: list[int], held_out: bool, cue: Optional[str]
    ) -> dict[str, list[float]]:
        """For each metric that every run has, its mean over `folds` at each seed."""
        rows = [[self._runs[model, f][seed].result(held_out, cue) for f in folds] for seed in seeds]
        return {
            metric: [fmean(row[metric] for row in of_seed) for of_seed in rows]
            for metric in METRIC_NAMES
            if rows and all(metric in row for of_seed in rows for row in of_seed)
        }

    def figures(self) -> Iterator[Figure]:
        """A mean over folds uses the seeds that every fold has."""
        cells = product(self.models, self._columns(), (True, False), self.cues)
        for model, (column, folds), held_out, cue in cells:
            seeds = self._common_seeds([model], folds)
            for metric, values in self._by_seed(model, folds, seeds, held_out, cue).items():
                published = [paper_figure(model, fold, held_out, metric) for fold in folds]
                has_paper = self._follows_paper and None not in published
                yield Figure(
                    *(model, column, held_out, cue, metric, fmean(values), len(seeds)),
                    deviation=stdev(values) if len(values) > 1 else None,
                    paper=fmean(filter(None, published)) if has_paper else None,
                )

    def gains(self, directory: Path) -> Iterator[Figure]:
        """NAME_ot minus NAME, at equal seeds, with an interval where the predictions are there."""
        for baseline, held_out in product(self.models, (True, False)):
            model = f"{baseline}_ot"
            if model in self.models and self.cues == [None]:
                yield from self._gains_of(model, baseline, held_out, directory)

    def _gains_of(
        self, model: str, baseline: str, held_out: bool, directory: Path
    ) -> Iterator[Figure]:
        resampled = {
            (name, fold, seed): _resample_run(record, held_out, directory)
            for name, fold in product((model, baseline), self.folds)
            for seed, record in self._runs[name, fold].items()
        }
        for column, folds in self._columns():
            seeds = self._common_seeds([model, baseline], folds)
            ours, theirs = (
                self._by_seed(n, folds, seeds, held_out, None) for n in (model, baseline)
            )
            pairs = [
                (resampled[model, fold, seed], resampled[baseline, fold, seed])
                for fold, seed in product(folds, seeds)
            ]
            for metric in ours:
                low = high = None
                if all(first and second for first, second in pairs):
                    draws = np.mean([first[metric] - second[metric] for first, second in pairs], 0)
                    # Rounded, so that the last bit does not decide how -3.75 is shown.
                    low, high = np.nanquantile(draws, [0.025, 0.975]).round(12).tolist()
                gain = fmean(ours[metric]) - fmean(theirs[metric])
                name = f"{model} - {baseline}"
                yield Figure(
                    name, column, held_out, None, metric, gain, len(seeds), low=low, high=high
                )


def _resample_run(record: Record, held_out: bool, directory: Path) -> dict[str, np.ndarray]:
    path = predictions_path(record.path(directory))
    if not path.exists():
        return {}
    rows = read_predictions(path)
    return resampled_metrics([row for row in rows if (row["domain"] == record.heldout) == held_out])

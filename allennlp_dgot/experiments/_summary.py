"""From records to figures: means, spreads and gains."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, product
from pathlib import Path
from statistics import fmean, stdev
from typing import Optional

import numpy as np

from allennlp_dgot.experiments._bootstrap import resampled_metrics
from allennlp_dgot.experiments._protocols import Protocol
from allennlp_dgot.experiments._records import (
    Record,
    Result,
    predictions_path,
    read_predictions,
    record_path,
)

MEAN = "(mean)"
"""Stands in a column's place for the mean over all columns."""


@dataclass(frozen=True)
class Figure:
    """One metric of one model in one column. Values are fractions; the fields are report.csv's."""

    model: str
    heldout: str
    held_out: bool
    """The column and the side, as `Protocol.cell` gives them."""
    cue: Optional[str]
    metric: str
    value: float
    seeds: int
    deviation: Optional[float] = None
    """The standard deviation over seeds."""
    paper: Optional[float] = None
    low: Optional[float] = None
    high: Optional[float] = None
    """`low` and `high` bound a 95% interval."""
    learned_source: bool = True
    """False if one of the runs behind the figure has not learned its own source."""

    @property
    def row(self) -> str:
        return f"{self.model}, cue {self.cue}" if self.cue else self.model


def _in_order(names: Iterable[str], usual: Sequence[str]) -> list[str]:
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(usual))}
    return sorted(set(names), key=lambda name: (ranks.get(name, len(ranks)), name))


class Summary:
    def __init__(
        self, records: Sequence[Record], protocol: Protocol, order: Sequence[str], directory: Path
    ) -> None:
        self._protocol = protocol
        self._directory, self._resampled = directory, cache(_resampled_run)
        self._follows_paper = all(map(protocol.follows_paper, records))
        # By model, column, side and cue, and then by seed.
        self._results: dict[tuple, dict[int, Result]] = defaultdict(dict)
        self._folds: dict[tuple, str] = {}
        for record in records:
            for result in record.results:
                cell = record.model, *protocol.cell(record, result), result.get("cue")
                self._results[cell][record.seed] = result
                self._folds[cell] = record.heldout
        self.models = _in_order((r.model for r in records), order or protocol.model_order)
        self.columns = {
            side: _in_order((c for _, c, s, _ in self._results if s == side), protocol.column_order)
            for side in protocol.sides
        }

    def _spans(self, side: bool) -> list[tuple[str, list[str]]]:
        """Each column of a table, with those that it is the mean of."""
        columns = self.columns[side]
        return [*((column, [column]) for column in columns), (MEAN, columns)] if columns else []

    def _by_seed(
        self, model: str, columns: list[str], side: bool, cue: Optional[str], metric: str
    ) -> dict[int, float]:
        """The mean over `columns` at each seed that has the metric in all of them."""
        cells = [self._results[model, column, side, cue] for column in columns]
        seeds = [s for s in sorted(cells[0]) if all(metric in cell.get(s, ()) for cell in cells)]
        return {seed: fmean(cell[seed][metric] for cell in cells) for seed in seeds}

    def figures(self) -> Iterator[Figure]:
        protocol = self._protocol
        for model, side, cue in product(self.models, protocol.sides, protocol.cues):
            for (name, columns), metric in product(self._spans(side), protocol.metrics):
                if values := list(self._by_seed(model, columns, side, cue, metric).values()):
                    results = (self._results[model, c, side, cue].values() for c in columns)
                    learned = all(each.get("learned_source", True) for each in chain(*results))
                    published = [protocol.paper_figure(model, c, side, metric) for c in columns]
                    has_paper = self._follows_paper and None not in published
                    yield Figure(
                        *(model, name, side, cue, metric, fmean(values), len(values)),
                        deviation=stdev(values) if len(values) > 1 else None,
                        paper=fmean(filter(None, published)) if has_paper else None,
                        learned_source=learned,
                    )

    def with_interval(self, figure: Figure) -> Figure:
        """With an interval over the test pairs and the seeds, where the predictions are there."""
        columns = dict(self._spans(figure.held_out))[figure.heldout]
        where = figure.model, columns, figure.held_out, figure.cue, figure.metric
        means = self._resampled_means(*where, np.random.default_rng(0))
        low, high = (None, None) if means is None else _interval(means)
        return replace(figure, low=low, high=high)

    def _resampled_values(
        self, model: str, columns: list[str], side: bool, cue: Optional[str], metric: str
    ) -> Optional[dict[int, np.ndarray]]:
        """`_by_seed` on each resample of the test pairs. None if a run's predictions are gone."""
        values = {}
        for seed in self._by_seed(model, columns, side, cue, metric):
            runs = []
            for cell in ((model, column, side, cue) for column in columns):
                record = record_path(self._directory, model, self._folds[cell], seed)
                runs.append(self._resampled(record, self._results[cell][seed]["target"], cue))
            if not all(metric in run for run in runs):
                return None
            values[seed] = np.mean([run[metric] for run in runs], axis=0)
        return values

    def _resampled_means(
        self,
        model: str,
        columns: list[str],
        side: bool,
        cue: Optional[str],
        metric: str,
        generator: np.random.Generator,
    ) -> Optional[np.ndarray]:
        """The mean over the seeds, which each resample draws as well. Shape: (resamples,)"""
        if not (by_seed := self._resampled_values(model, columns, side, cue, metric)):
            return None
        # Shape: (seeds, resamples)
        values = np.array(list(by_seed.values()))
        drawn = generator.integers(len(values), size=values.shape)
        return np.take_along_axis(values, drawn, axis=0).mean(axis=0)

    def gains(self) -> Iterator[Figure]:
        """Each model with `_ot` in its name, minus the model of the same name without it."""
        for baseline, side in product(self.models, self._protocol.sides):
            for model in self.models if self._protocol.has_gains else ():
                if model != baseline and re.sub("_ot(?=_|$)", "", model) == baseline:
                    yield from self._gains_of((model, baseline), side)

    def leads(self, baseline: str) -> Iterator[Figure]:
        """Every other model minus `baseline`."""
        for model, side in product(self.models, self._protocol.sides):
            if model != baseline:
                yield from self._leads_of((model, baseline), side)

    def _leads_of(self, models: tuple[str, str], side: bool) -> Iterator[Figure]:
        """Each resample draws test pairs, the same for both models, and seeds for each model.

        The two need not have the same seeds, so one that is not random can be the baseline.
        """
        for (name, folds), metric in product(self._spans(side), self._protocol.metrics):
            by_seed = [self._by_seed(model, folds, side, None, metric) for model in models]
            if not all(by_seed):
                continue
            generator = np.random.default_rng(0)
            first, second = (
                self._resampled_means(model, folds, side, None, metric, generator)
                for model in models
            )
            low = high = None
            if first is not None and second is not None:
                low, high = _interval(first - second)
            ours, theirs = (fmean(own.values()) for own in by_seed)
            label, count = " - ".join(models), len(by_seed[0])
            yield Figure(label, name, side, None, metric, ours - theirs, count, low=low, high=high)

    def _gains_of(self, models: tuple[str, str], side: bool) -> Iterator[Figure]:
        """At equal seeds, with an interval over the test pairs where the predictions are there."""
        for (name, folds), metric in product(self._spans(side), self._protocol.metrics):
            ours, theirs = (self._by_seed(model, folds, side, None, metric) for model in models)
            if not (seeds := [seed for seed in ours if seed in theirs]):
                continue
            first, second = (self._resampled_values(m, folds, side, None, metric) for m in models)
            low = high = None
            if first and second:
                low, high = _interval(np.mean([first[seed] - second[seed] for seed in seeds], 0))
            gain = fmean(map(ours.__getitem__, seeds)) - fmean(map(theirs.__getitem__, seeds))
            label = " - ".join(models)
            yield Figure(label, name, side, None, metric, gain, len(seeds), low=low, high=high)


def _resampled_run(record: Path, target: str, cue: Optional[str]) -> dict[str, np.ndarray]:
    """Each metric on each resample of one result's test pairs. Empty without its predictions."""
    path, domains = predictions_path(record), target.split("+")
    rows = read_predictions(path) if path.exists() else []
    chosen = [row for row in rows if row["domain"] in domains and row.get("cue") == cue]
    return resampled_metrics(chosen) if chosen else {}


def _interval(resampled: np.ndarray) -> Sequence[Optional[float]]:
    return np.nanquantile(resampled, [0.025, 0.975]).tolist()

"""One grid on several draws of the splits: a folder of benchmarks, each named for its draw."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments._data import PreparedData
from allennlp_dgot.experiments._grid import Benchmark
from allennlp_dgot.experiments._records import Record, load_records
from allennlp_dgot.experiments._run import Run
from allennlp_dgot.experiments._summary import Figure, Summary

_SEEDS_OF_A_DRAW = 100


def on_draw(benchmark: Benchmark, data: PathLike) -> Benchmark:
    """Move a grid to another draw of the splits. `Report.load` of its `out` joins the draws.

    Args:
        benchmark: The grid.
        data: The folder that `prepare` wrote at the seed D.

    Returns:
        The same grid with its records in OUT/D. Its seeds count from 100 D, so that no two draws
        share one.

    Raises:
        InputError: `data` is not prepared, or the grid has over 100 seeds.

    Examples:
        >>> from allennlp_dgot.corpora import prepare
        >>> _ = prepare("data2", sample=True, seed=2)
        >>> on_draw(Benchmark(["overlap"], "draws"), "data2").out.as_posix()
        'draws/2'
    """
    PreparedData.open(data)
    if benchmark.seeds > _SEEDS_OF_A_DRAW:
        raise InputError(f"a draw has at most {_SEEDS_OF_A_DRAW} seeds")
    places = {"data": data, "out": Path(benchmark.out, str(_draw_of(data)))}
    work = benchmark.work or Path(benchmark.out, "work")
    return _OnDraw(**{**vars(benchmark), **places, "work": work})


def _draw_of(data: PathLike) -> int:
    return json.loads(Path(data, "manifest.json").read_bytes())["seed"]


class _OnDraw(Benchmark):
    def _plan(self, devices: Sequence[int] = (-1,)) -> list[Run]:
        first = _SEEDS_OF_A_DRAW * _draw_of(self.data)
        return [replace(run, seed=first + run.seed) for run in super()._plan(devices)]


def load_draws(directory: PathLike) -> dict[int, list[Record]]:
    """The records of each subfolder that is named with a number and has some."""
    folders = (path for path in Path(directory).glob("*") if path.name.isdecimal())
    draws = {int(folder.name): load_records(folder) for folder in folders}
    return {draw: draws[draw] for draw in sorted(draws) if draws[draw]}


def averaged_over_seeds(draws: Mapping[int, Sequence[Record]], directory: PathLike) -> list[Record]:
    """One record for each draw, model and fold. The draw stands in its seed's place."""
    _refuse_unlike(draws, directory)
    cells = defaultdict(list)
    for draw, records in draws.items():
        for record in records:
            cells[draw, record.model, record.heldout].append(record)
    averaged = []
    for (draw, *_), records in cells.items():
        results = [
            {
                key: _over_seeds([row.get(key, value) for row in rows])
                for key, value in rows[0].items()
            }
            for rows in zip(*(record.results for record in records), strict=True)
        ]
        averaged.append(replace(records[0], seed=draw, results=results))
    return averaged


def _over_seeds(values: Sequence[Any]) -> Any:
    """The mean of a metric. A flag, such as `learned_source`, must hold at every seed."""
    if isinstance(values[0], bool):
        return all(values)
    return fmean(values) if isinstance(values[0], float) else values[0]


def _refuse_unlike(draws: Mapping[int, Sequence[Record]], directory: PathLike) -> None:
    """Draws differ in their splits, and in nothing else."""
    first_seen: dict[object, object] = {}
    for draw, records in draws.items():
        for record in records:
            shared = {key: value for key, value in record.data.items() if "vectors" in key}
            checks = {
                "the same splits as": (record.data["splits_sha256"], draw),
                "other vectors, protocol or split than": (
                    None,
                    (shared, record.protocol, record.split, record.data.get("budget")),
                ),
                "another config than": ((record.model, record.heldout), record.config_sha256),
            }
            for difference, (key, value) in checks.items():
                if first_seen.setdefault(key, value) != value:
                    raise InputError(
                        f"has {difference} an earlier draw; run it again, or delete it",
                        record.path(Path(directory, str(draw))),
                    )


class DrawsSummary(Summary):
    """Of `averaged_over_seeds`, so that spreads and intervals are over draws."""

    def _gains_of(self, models: tuple[str, str], side: bool) -> Iterator[Figure]:
        from scipy.stats import t

        for name, folds in self._spans(side):
            for metric in self._protocol.metrics:
                ours, theirs = (self._by_seed(m, folds, side, None, metric) for m in models)
                if not (gains := [ours[draw] - theirs[draw] for draw in ours if draw in theirs]):
                    continue
                count, mean = len(gains), fmean(gains)
                figure = Figure(" - ".join(models), name, side, None, metric, mean, count)
                if count > 1:
                    margin = float(t.ppf(0.975, count - 1)) * stdev(gains) / count**0.5
                    figure = replace(figure, low=mean - margin, high=mean + margin)
                yield figure

    def _leads_of(self, models: tuple[str, str], side: bool) -> Iterator[Figure]:
        return self._gains_of(models, side)

    def by_draw(self, model: str, metric: str) -> dict[int, float]:
        """The mean over the held-out columns, in each draw that has them all."""
        return self._by_seed(model, self.columns[True], True, self._protocol.cues[0], metric)

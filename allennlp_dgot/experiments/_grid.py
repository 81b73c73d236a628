"""Models x held-out domains x seeds."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Optional

from allennlp_dgot._files import PathLike, write_text
from allennlp_dgot.corpora import GAPX_FOLDER
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments._budget import BUDGETS, within_cpu_budget
from allennlp_dgot.experiments._data import PreparedData
from allennlp_dgot.experiments._model_configs import load_config, model_name
from allennlp_dgot.experiments._records import (
    Record,
    load_records,
    predictions_path,
    write_results,
)
from allennlp_dgot.experiments._run import Run
from allennlp_dgot.experiments._setting import Setting
from allennlp_dgot.experiments._untrained import UNTRAINED
from allennlp_dgot.experiments._workers import Outcome, attempt, run_in_processes

logger = logging.getLogger(__name__)

_PROTOCOLS = ("dgot", "gapx", "shortcut")
_SCORED_SPLITS = ("test", "validation")
_NOT_RANDOM = ("threshold_only", "fit_terms")


@dataclass(frozen=True)
class Benchmark:
    """A grid of runs. The fields are `dgot benchmark`'s flags; docs/benchmark.md explains them."""

    models: Sequence[str]
    out: PathLike
    protocol: str = "dgot"
    data: PathLike = "data"
    heldout: Sequence[str] = ()
    sources: Sequence[str] = ()
    seeds: int = 1
    split: str = "test"
    work: Optional[PathLike] = None
    include_package: Sequence[str] = ()
    budget: Optional[str] = None

    def run(self, jobs: int = 0, devices: Sequence[int] = (-1,)) -> list[str]:
        """Do the runs that are missing or outdated, and return a line for each that failed.

        `jobs` processes share the `devices` (-1 is the CPU). With 0 the runs use this process.
        """
        if jobs < 0 or not devices:
            raise InputError("--jobs cannot be negative, nor --devices empty")
        runs = self._plan(self._budget(devices))
        _refuse_other_settings(runs)
        missing = [run for run in runs if not run.is_finished()]
        logger.info("%d runs, %d of them finished before.", len(runs), len(runs) - len(missing))
        for run in missing:
            if run.path.exists():
                logger.info("The config or data of %s has changed; it runs again.", run)
                run.path.unlink()
                predictions_path(run.path).unlink(missing_ok=True)
        write_results(self.out, load_records(self.out))
        if jobs:
            outcomes = run_in_processes(missing, list(islice(cycle(devices), jobs)))
        else:
            outcomes = ((run, attempt(run, devices[0])) for run in missing)
        return self._follow(outcomes, len(missing))

    def _budget(self, devices: Sequence[int]) -> Optional[str]:
        if self.protocol == "gapx" and self.budget in (None, *BUDGETS):
            return self.budget or ("paper" if min(devices) >= 0 else "cpu")
        if self.budget:
            raise InputError(f"only the protocol gapx has a budget, which is one of {BUDGETS}")
        return None

    def _plan(self, budget: Optional[str] = None) -> list[Run]:
        if self.protocol not in _PROTOCOLS or self.split not in _SCORED_SPLITS:
            raise InputError(f"the protocols are {_PROTOCOLS} and the splits {_SCORED_SPLITS}")
        if self.seeds < 1 or not self.models:
            raise InputError("a benchmark needs at least one model and one seed")
        choices: dict[str, str] = {}
        for choice in self.models:
            if choices.setdefault(model_name(choice), choice) != choice:
                raise InputError(f"two of --models are both named {model_name(choice)}")
        data = PreparedData.open(self.data, GAPX_FOLDER if self.protocol == "gapx" else "")
        work = Path(self.work or Path(self.out, "work"))
        setting = Setting(
            self.protocol,
            self.split,
            data,
            Path(self.out),
            work,
            tuple(self.include_package),
            budget,
        )
        runs = []
        for name, choice in choices.items():
            for heldout, sources in self._folds(data):
                config = None
                if name not in UNTRAINED:
                    config = load_config(choice, heldout, sources, data.subfolder)
                    config = within_cpu_budget(config) if budget == "cpu" else config
                is_random = config and config.get("trainer", {}).get("type") not in _NOT_RANDOM
                seeds = range(self.seeds if is_random else 1)
                runs += [Run(setting, name, heldout, sources, seed, config) for seed in seeds]
        # A grid that is stopped early then has every model at the first seed.
        return sorted(runs, key=lambda run: run.seed)

    def _folds(self, data: PreparedData) -> list[tuple[str, list[str]]]:
        if self.protocol == "gapx":
            return [(source, [source]) for source in self._single_sources(data)]
        allowed = data.find_domains(self.sources) or data.domains
        folds = [
            (heldout, [name for name in data.domains if name in allowed and name != heldout])
            for heldout in data.find_domains(self.heldout) or data.domains
        ]
        for heldout, sources in folds:
            if self.heldout and not sources:
                raise InputError(f"{heldout} cannot be both held out and the only source")
        return [fold for fold in folds if fold[1]]

    def _single_sources(self, data: PreparedData) -> list[str]:
        trainable = [name for name in data.domains if "train" in data.checksums[name]]
        sources = data.find_domains("pit2015" if name == "pit" else name for name in self.sources)
        if self.heldout or not set(sources) <= set(trainable):
            raise InputError(f"the protocol gapx takes no --heldout, and --sources of {trainable}")
        return sources or trainable

    def _follow(self, outcomes: Iterable[Outcome], total: int) -> list[str]:
        from tqdm import tqdm

        failures = []
        # The bar shows on a terminal only; the line for each run goes to logs too.
        with tqdm(outcomes, total=total, unit="run", disable=None, leave=False) as progress:
            for count, (run, error) in enumerate(progress, 1):
                error_file = run.path.with_suffix(".error.txt")
                error_file.unlink(missing_ok=True)
                if error is None:
                    result = Record.load(run.path).results[-1]
                    accuracy, target = result["accuracy"], result["target"]
                    message = f"{run}: held-out accuracy {accuracy:.1%} on {target}"
                else:
                    write_text(error_file, error)
                    message = f"{run} failed: {error.strip().splitlines()[-1]} ({error_file})"
                    failures.append(message)
                write_results(self.out, load_records(self.out))
                progress.clear()
                logger.info("[%d/%d] %s", count, total, message)
        return failures


def _refuse_other_settings(runs: Sequence[Run]) -> None:
    """Records that this grid would not redo must be comparable with those that it makes."""
    setting = runs[0].setting
    planned = {run.path for run in runs}
    for record in load_records(setting.out):
        same_question = (record.protocol, record.split) == (setting.protocol, setting.split)
        path = record.path(setting.out)
        if not setting.matches(record) and not (same_question and path in planned):
            raise InputError(
                "this run used other data, vectors, protocol or split; choose another --out", path
            )

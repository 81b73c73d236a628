"""Models x held-out domains x seeds."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, product
from pathlib import Path
from typing import Optional

from allennlp_dgot._configs import WITHOUT_GRADIENTS, type_of
from allennlp_dgot._files import PathLike, write_text
from allennlp_dgot.corpora import own_models
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments._data import PreparedData
from allennlp_dgot.experiments._finished import has_seen
from allennlp_dgot.experiments._model_configs import load_config, model_name
from allennlp_dgot.experiments._protocols import protocol_named
from allennlp_dgot.experiments._records import Record, load_records, predictions_path, write_results
from allennlp_dgot.experiments._run import Run
from allennlp_dgot.experiments._setting import Setting
from allennlp_dgot.experiments._untrained import UNTRAINED
from allennlp_dgot.experiments._workers import Outcome, attempt, run_in_processes

logger = logging.getLogger(__name__)

_SCORED_SPLITS = ("test", "validation")


@dataclass(frozen=True)
class Benchmark:
    """A grid of runs: each model, in each fold, at each seed.

    Args:
        models: Names of shipped models, or paths of configs, archives or model folders. A name
            means the config that `prepare` wrote for `data`, if there is one.
        out: The folder of the records.
        protocol: `dgot`, `shortcut` or `gapx`.
        data: The folder that `prepare` wrote.
        heldout: The folds, by letter or name. The default is all.
        sources: Train on these domains only.
        seeds: How many seeds, from 0.
        split: `test`, or `validation` to choose a design.
        work: Where the trained models stay. Grids that share it train nothing twice.
        include_package: Packages that register your own parts.
        budget: `paper` for all the pairs, or `cpu` for few enough that a CPU can tune an encoder.

    Examples:
        >>> from allennlp_dgot.corpora import prepare
        >>> from allennlp_dgot.experiments import Report
        >>> _ = prepare("data", sample=True)
        >>> Benchmark(["always_yes", "overlap"], "grid", heldout=["C"]).run()
        []
        >>> Report.load("grid").against("always_yes").tables["Held-out accuracy"].rows[0]
        ['always_yes', '50.0', '50.0']
    """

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

    def run(
        self, jobs: int = 0, devices: Sequence[int] = (-1,), scheduler: Optional[str] = None
    ) -> list[str]:
        """Do the runs that are missing or outdated.

        Args:
            jobs: How many processes share the devices. With 0 the runs use this process.
            devices: The numbers of the GPUs, or -1 for the CPU.
            scheduler: The address of a Dask cluster, whose workers must see the same files.

        Returns:
            A line for each run that failed.

        Raises:
            InputError: The data is not prepared, or a model or fold is unknown.
        """
        if jobs < 0 or not devices:
            raise InputError("--jobs cannot be negative, nor --devices empty")
        runs = self._plan(devices)
        _refuse_other_settings(runs)
        missing = [run for run in runs if not run.is_finished()]
        logger.info("%d runs, %d of them finished before.", len(runs), len(runs) - len(missing))
        for run in missing:
            if run.path.exists():
                logger.info("The config or data of %s has changed; it runs again.", run)
                run.path.unlink()
                predictions_path(run.path).unlink(missing_ok=True)
        write_results(self.out, load_records(self.out))
        if scheduler is not None:
            outcomes = run_in_processes(missing, devices, scheduler)
        elif jobs:
            outcomes = run_in_processes(missing, list(islice(cycle(devices), jobs)))
        else:
            outcomes = ((run, attempt(run, devices[0])) for run in missing)
        return self._follow(outcomes, len(missing))

    def _plan(self, devices: Sequence[int] = (-1,)) -> list[Run]:
        protocol = protocol_named(self.protocol)
        budget = protocol.budget(self.budget, devices)
        if self.split not in _SCORED_SPLITS:
            raise InputError(f"the splits to score are {' and '.join(_SCORED_SPLITS)}")
        if self.seeds < 1 or not self.models:
            raise InputError("a benchmark needs at least one model and one seed")
        choices: dict[str, str] = {}
        written = {name: str(path) for name, path in own_models(Path(self.data)).items()}
        for choice in (written.get(name, name) for name in self.models):
            if choices.setdefault(model_name(choice), choice) != choice:
                raise InputError(f"two of --models are both named {model_name(choice)}")
        data = PreparedData.open(self.data, protocol.subfolder)
        out, work = Path(self.out), Path(self.work or Path(self.out, "work"))
        setting = Setting(protocol, self.split, data, out, work, self.include_package, budget)
        folds, runs = protocol.folds(data, self.heldout, self.sources), []
        for (name, choice), fold in product(choices.items(), folds):
            if fold.heldout == [fold.name] and has_seen(choice, fold.name):
                logger.info("%s was trained on %s, so it skips that fold.", choice, fold.name)
                continue
            config = None
            if name not in UNTRAINED:
                config = budget.limited(
                    load_config(choice, fold.name, fold.sources, data.subfolder)
                )
            is_random = config and type_of(config.get("trainer")) not in WITHOUT_GRADIENTS
            seeds = range(self.seeds if is_random else 1)
            runs += [Run(setting, name, fold, seed, config) for seed in seeds]
        if folds and not runs:
            raise InputError("the archives were trained on every held-out domain; hold out another")
        # A grid that is stopped early then has every model at the first seed.
        return sorted(runs, key=lambda run: run.seed)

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
        same_question = (record.protocol, record.split) == (setting.protocol.name, setting.split)
        path = record.path(setting.out)
        if not setting.matches(record) and not (same_question and path in planned):
            raise InputError(
                "this run used other data, vectors, protocol or split; choose another --out", path
            )

"""The longer studies of both papers. Each keeps its finished runs, so a command resumes.

`tables` writes the manual's summaries of the studies, and their plots, from the records.
"""

import argparse
import json
import logging
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from allennlp_dgot._configs import fingerprint
from allennlp_dgot._files import sha256, write_json, write_text
from allennlp_dgot.corpora import prepare
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments import Benchmark, load_records, on_draw
from allennlp_dgot.experiments._model_configs import load_config, with_seed
from allennlp_dgot.inputs import ENTAILMENT, SIMILARITY
from benchmarks import encoders
from benchmarks._studies import (
    ALIGNING_TAPS,
    ANCHORS,
    CURVES_DRAW,
    DRAWN,
    FOLDS,
    LONGER,
    MOVED_SETTINGS,
    PAPER_BIMPM,
    PAPER_DECATT,
    PRECISIONS,
    RIVALS,
    TAPS,
    TASKS,
)
from benchmarks._study_tables import updated

DOCS = Path(__file__).parents[1] / "docs"
PAGES = (DOCS / "results.md", DOCS / "gapx.md", DOCS / "encoders.md")

PILOT = "{dataset_reader+: {pairs_per_file: 1000}, trainer+: {num_epochs: 1}}"


class _LastSeed(Benchmark):
    def _plan(self, devices=(-1,)):
        return [run for run in super()._plan(devices) if run.seed == self.seeds - 1]


def _grid(options, name, models, kind=Benchmark, **keys) -> Benchmark:
    return kind(models, options.out / name, data=options.data, work=options.work, **keys)


def _run(options, benchmark: Benchmark) -> None:
    if failures := benchmark.run(options.jobs, options.devices):
        sys.exit("\n".join(failures))


def draws(options) -> None:
    """Draw 0 is that of results/table3, whose records are copied to results/draws/0."""
    _on_draws(options, "draws", DRAWN)


def paper_decatt(options) -> None:
    """DecAtt at the paper's settings, with and without DG-OT, on each of the draws."""
    _on_draws(options, "paper_decatt", PAPER_DECATT)


def paper_bimpm(options) -> None:
    """BiMPM at the paper's settings, with and without DG-OT, on draw 0."""
    _run(options, _grid(options, "paper_bimpm", PAPER_BIMPM, seeds=options.seeds))


def _on_draws(options, name, models) -> None:
    for draw in options.draws:
        grid = _grid(options, name, models, seeds=options.seeds)
        _run(options, on_draw(grid, _prepared(options, draw)))


def _prepared(options, draw: int) -> Path:
    data = options.work / "draws" / str(draw)
    if not (data / "manifest.json").exists():
        prepare(data, source=options.corpora, vectors=options.data / "vectors.npz", seed=draw)
    return data


def settings(options) -> None:
    """The tuned DecAtt with and without DG-OT, with one setting at a time moved to the paper's."""
    _run(options, _grid(options, "settings", MOVED_SETTINGS, seeds=options.seeds))


def curves(options) -> None:
    """Run this before `paper_decatt`, which then finds the models of this draw trained."""
    from benchmarks.curves import measure

    data = _prepared(options, CURVES_DRAW)
    _run(options, on_draw(_grid(options, "curves", ["wrd"], split="validation"), data))
    for run in on_draw(_grid(options, "curves", [*LONGER, *PAPER_DECATT]), data)._plan():
        measure(run, options.out / "curves")


def precision(options) -> None:
    """RoBERTa on PAWS at the `cpu` budget of the GAPX protocol, in each precision."""
    from benchmarks.precision import measure

    keys = {"protocol": "gapx", "sources": ["paws"], "budget": "cpu", "seeds": options.seeds}
    for run in _grid(options, "precision", ["roberta"], **keys)._plan():
        for name in PRECISIONS:
            measure(run, name, options.out / "precision")


def rivals(options) -> None:
    _run(options, _grid(options, "rivals", RIVALS, seeds=options.seeds))


def taps(options) -> None:
    """Those whose plans align words in the pilot, at the full budget."""
    _run(options, _grid(options, "taps", ALIGNING_TAPS, split="validation", seeds=options.seeds))


def plans(options) -> None:
    """The plans of the chosen tap at the full budget, for the last of the seeds."""
    grid = _grid(options, "plans", ["bimpm_ot"], _LastSeed, split="validation", seeds=options.seeds)
    _run(options, grid)
    _diagnose(options, grid)


def anchors(options) -> None:
    """Ways to keep BiMPM's alignment, on the validation splits at seed 0."""
    grid = _grid(options, "anchors", ANCHORS, split="validation")
    _run(options, grid)
    _diagnose(options, grid)


def pilot(options) -> None:
    """The taps after one epoch on 1,000 pairs of each source, with news held out."""
    models = [options.work / "pilot" / f"{name}.jsonnet" for name in TAPS]
    for path in models:
        config = json.dumps(load_config(path.stem, "", []))
        write_text(path, f"{config} + {PILOT}")
    grid = _grid(options, "pilot", list(map(str, models)), split="validation", heldout=["N"])
    _run(options, grid)
    _diagnose(options, grid)


def minilm(options) -> None:
    """The three heads on all-MiniLM-L6-v2, beside the two distances untrained."""
    models = [*encoders.UNTRAINED, *encoders.HEADS]
    _run(options, encoders.grid(options, "minilm", models, seeds=options.seeds))


def minilm_designs(options) -> None:
    """What was compared on the validation splits, before any test split was scored."""
    keys = {"split": "validation", "heldout": ["C", "Q"]}
    _run(options, encoders.grid(options, "learning_rates", encoders.LEARNING_RATES, **keys))
    _run(options, encoders.grid(options, "designs", encoders.DESIGNS, split="validation"))


def granite(options) -> None:
    models = encoders.on_granite([*encoders.UNTRAINED, *encoders.HEADS])
    _run(options, encoders.grid(options, "granite", models, seeds=options.seeds))


def minilm_shortcut(options) -> None:
    keys = {"protocol": "shortcut", "seeds": options.seeds}
    _run(options, encoders.grid(options, "shortcut", encoders.HEADS, **keys))


def minilm_domains(options) -> None:
    if options.pool is None or options.corpora is None:
        sys.exit("minilm_domains needs --from, and --pool with graded_neighbours.jsonl")
    for grid in encoders.domain_grids(options):
        _run(options, grid)


def _diagnose(options, grid: Benchmark) -> None:
    import allennlp_dgot
    from benchmarks.plans import diagnose_file

    for record in load_records(grid.out):
        path = Path(grid.out, "plans", f"{record.model}-{record.heldout}-seed{record.seed}.json")
        if not path.exists():
            scorer = allennlp_dgot.load(options.work / "training" / record.training["folder"])
            scorer.knows_standard_domains = False  # Its warning is for users of their own texts.
            figures = diagnose_file(scorer, options.data / record.heldout / "validation.jsonl")
            write_json(path, {"format_version": 1, **figures})


def tasks(options) -> None:
    from allennlp.common import Params
    from allennlp.data import DataLoader, DatasetReader
    from allennlp.training.util import evaluate

    from allennlp_dgot.experiments._training import TrainedModel

    if options.pool is None:
        sys.exit("tasks needs --pool, a folder with " + " and ".join(t[0] for t in TASKS.values()))
    for seed in range(options.seeds):
        for task, (file, models) in TASKS.items():
            splits = _split(task, options.pool / file, options.work / "tasks" / task)
            for model in models:
                config = with_seed(load_config(model, "", []), seed)
                identity = fingerprint([config, sha256(options.pool / file)])
                path = options.out / "tasks" / f"{model}-seed{seed}.json"
                if path.exists() and json.loads(path.read_bytes())["sha256"] == identity:
                    continue
                config.update({f"{s}_data_path": splits[s] for s in ("train", "validation")})
                folder = options.work / "training" / identity[:16]
                trained = TrainedModel(config, options.data.resolve(), folder, -1, ())
                reader = DatasetReader.from_params(Params(config["dataset_reader"]).duplicate())
                loader = DataLoader.from_params(
                    Params({"batch_size": 64}), reader=reader, data_path=splits["test"]
                )
                loader.index_with(trained.scorer.model.vocab)
                metrics = evaluate(trained.scorer.model, loader)
                labels = [pair.label >= 0.5 for pair in _reading(task).read(splits["test"])]
                test = {"pairs": len(labels), "positives": sum(labels), **metrics}
                record = {"sha256": identity, "training": trained.summary, "test": test}
                write_json(path, {"format_version": 1, **record})


def _reading(task):
    return SIMILARITY if task == "stsb" else ENTAILMENT


def _split(task, path: Path, folder: Path) -> dict[str, str]:
    """Seven tenths, one and two, by a hash of the first text, so that no premise is in two."""
    lines = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():
        tenth = int(fingerprint(json.loads(line)["text1"])[:8], 16) % 10
        lines["train" if tenth < 7 else "validation" if tenth < 8 else "test"].append(line)
    for split, own in lines.items():
        write_text(folder / f"{split}.jsonl", "\n".join(own) + "\n")
    return {split: str(folder.resolve() / f"{split}.jsonl") for split in lines}


def tables(options) -> None:
    for page in PAGES:
        write_text(page, updated(page.read_text(encoding="utf-8"), options.out))
    _plot_curves(options.out / "curves")
    if load_records(options.out / "encoders/minilm"):
        encoders.plot_domains(options.out / "encoders", DOCS / "domains.png")


def _plot_curves(out: Path) -> None:
    from benchmarks.curves import mean_curves, plot

    measured = mean_curves(out, FOLDS)
    panels = {"at the paper's settings": PAPER_DECATT, "tuned": LONGER}
    if whole := {title: pair for title, pair in panels.items() if set(pair) <= measured.keys()}:
        results = [record.result(True) for record in load_records(out / str(CURVES_DRAW))]
        untrained = {key: fmean(each[key] for each in results) for key in ("accuracy", "auroc")}
        plot(measured, whole, untrained, DOCS / "curves.png")


def main(arguments=None) -> None:
    of_the_paper = (paper_decatt, paper_bimpm, settings, curves, precision)
    on_encoders = (minilm, minilm_designs, granite, minilm_shortcut, minilm_domains)
    known = (*of_the_paper, *on_encoders, draws, tasks, rivals, pilot, taps, plans, anchors, tables)
    studies = {each.__name__: each for each in known}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    add = parser.add_argument
    add("studies", nargs="+", choices=studies, metavar="STUDY", help=", ".join(studies))
    add("--from", dest="corpora", type=Path, metavar="DIR", help="for draws: as in dgot prepare")
    add("--draws", type=int, nargs="+", default=range(5), metavar="D", help="default: 0 to 4")
    add("--pool", type=Path, metavar="DIR", help="the ready models' training pool")
    add("--seeds", type=int, default=1, metavar="N", help="default: 1; not for pilot")
    add("--jobs", type=int, default=0, metavar="N", help="processes for a grid (default: this one)")
    add("--devices", type=int, nargs="+", default=[-1], metavar="N", help="GPUs for a grid's jobs")
    add("--data", type=Path, default="data", metavar="DIR", help="default: data")
    add("--out", type=Path, default="results", metavar="DIR", help="default: results")
    add("--work", type=Path, default="runs/papers", metavar="DIR", help="default: runs/papers")
    options = parser.parse_args(arguments)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("allennlp_dgot.experiments").setLevel(logging.INFO)
    try:
        for name in options.studies:
            studies[name](options)
    except (InputError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

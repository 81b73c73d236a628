"""The study of three heads on a pretrained encoder, at the `cpu` budget unless it says otherwise.

Each part keeps its finished runs, so a command resumes. `python -m benchmarks.papers` runs them.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from allennlp_dgot._files import replacing, write_text
from allennlp_dgot.corpora import prepare
from allennlp_dgot.experiments import Benchmark, Record, load_records
from allennlp_dgot.inputs import DOMAIN_LETTERS

HEADS = {"minilm": "classifier", "minilm_cosine": "cosine", "minilm_ot": "DG-OT"}
UNTRAINED = ("minilm_cosine_untrained", "minilm_ot_untrained")
# Each head at both learning rates. The shipped configs have the better one.
LEARNING_RATES = (
    *("minilm_small_steps", "minilm"),
    *("minilm_cosine", "minilm_cosine_large_steps"),
    *("minilm_ot", "minilm_ot_large_steps"),
)
DESIGNS = (
    *("minilm_cosine_untrained_plain", "minilm_ot_untrained_plain"),
    *(*UNTRAINED, "minilm_cosine", "minilm_ot", "minilm_ot_ranking"),
)
# The added domains have from 1% to 96% paraphrases, which this loss cannot learn from.
RANKING = "minilm_ot_ranking"
CURVES = {**HEADS, RANKING: "DG-OT, ranking loss"}
# The numbers of source domains beyond the paper's three.
MORE_SOURCES = (8, 16)

_CORPORA = list(DOMAIN_LETTERS.values())


def grid(options, name: str, models, **keys) -> Benchmark:
    settings = {"data": options.data, "work": options.work, "budget": "cpu", **keys}
    return Benchmark(list(models), options.out / "encoders" / name, **settings)


def on_granite(models) -> list[str]:
    return [name.replace("minilm", "granite") for name in models]


def domain_grids(options) -> Iterator[Benchmark]:
    """The graded pairs' domains join the sources in alphabetical order."""
    yield grid(options, "minilm", CURVES, seeds=options.seeds)
    tables = _graded_tables(options.pool / "graded_neighbours.jsonl", options.work / "graded")
    data = options.work / "with_graded"
    prepare(data, source=options.corpora, vectors=False, own=tables)
    for count in MORE_SOURCES:
        added = sorted(tables)[: count - len(_CORPORA) + 1]
        whole = grid(options, f"domains/{count}", CURVES, data=data, seeds=options.seeds)
        yield replace(whole, heldout=_CORPORA, sources=[*_CORPORA, *added])


def _graded_tables(path: Path, folder: Path) -> dict[str, Path]:
    lines = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines(keepends=True):
        lines[json.loads(line)["domain"]].append(line)
    for domain, own in lines.items():
        write_text(folder / f"{domain}.jsonl", "".join(own))
    return {domain: folder / f"{domain}.jsonl" for domain in sorted(lines)}


def _mean_auroc(records: list[Record], model: str) -> float:
    """At the first seed, which every point of the curve has."""
    own = [record for record in records if (record.model, record.seed) == (model, 0)]
    return 100 * fmean(record.result(True)["auroc"] for record in own)


def auroc_by_sources(out: Path) -> dict[str, dict[int, float]]:
    """Each model's held-out AUROC, by the number of source domains."""
    points = {len(_CORPORA) - 1: load_records(out / "minilm")}
    points |= {count: load_records(out / f"domains/{count}") for count in MORE_SOURCES}
    return {
        model: {count: _mean_auroc(records, model) for count, records in points.items()}
        for model in CURVES
    }


def plot_domains(out: Path, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((6.5, 4), 110, layout="constrained")
    panel, colours = figure.subplots(), {}
    # Some curves lie on one another, so each has a hollow marker of its own.
    for (model, points), marker in zip(auroc_by_sources(out).items(), "osx^", strict=True):
        style = {"marker": marker, "markersize": 8, "fillstyle": "none", "label": CURVES[model]}
        [line] = panel.plot(list(points), list(points.values()), **style)
        colours[model] = line.get_color()
        panel.set_xticks(list(points))
    records = load_records(out / "minilm")
    for name in UNTRAINED:
        model, level = name.removesuffix("_untrained"), _mean_auroc(records, name)
        label = f"{HEADS[model]}, untrained"
        panel.axhline(level, color=colours[model], linestyle="--", linewidth=1, label=label)
    panel.set(xlabel="source domains, which share 2,400 training pairs", ylabel="held-out AUROC")
    panel.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=3)
    with replacing(path) as temporary:
        figure.savefig(temporary)

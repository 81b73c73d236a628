"""The table of each study in the manual, for as much of its grid as is whole."""

import json
import re
from collections import Counter
from pathlib import Path
from statistics import fmean, stdev

from allennlp_dgot.experiments import Report, load_records
from allennlp_dgot.experiments._draws import load_draws
from allennlp_dgot.experiments._report import DrawsReport
from allennlp_dgot.experiments._tables import Table
from allennlp_dgot.inputs import DOMAIN_LETTERS
from benchmarks import _encoder_tables
from benchmarks._studies import (
    ALIGNING_TAPS,
    ANCHORS,
    DRAWN,
    FOLDS,
    PAPER_BIMPM,
    PAPER_DECATT,
    PRECISIONS,
    RIVALS,
    SETTINGS,
    TASKS,
    plans_path,
)

_PLAN_COLUMNS = {
    "says yes": ("said_paraphrase", ".0%"),
    "twins aligned": ("twins_aligned", ".0%"),
    "by position": ("twins_by_position", ".0%"),
    "length": ("length_correlation", "+.2f"),
}


def whole_seeds(records, models) -> list:
    """The records of those seeds that every model has in every fold."""
    records = [record for record in records if record.model in models]
    counts = Counter(record.seed for record in records)
    return [record for record in records if counts[record.seed] == len(models) * FOLDS]


def _shown(report: Report, *titles: str) -> str:
    tables = [report.tables[title] for title in titles]
    for table in tables:
        table.rows[:] = [row for row in table.rows if not row[0].endswith(", paper")]
    return "\n".join(f"{table.title}:\n\n{table.markdown()}" for table in tables)


def _draws_table(out: Path) -> str:
    whole = whole_draws(out, DRAWN)
    if len(whole) < 2:
        return ""
    gains = (f"{name}: gain from DG-OT" for name in ("Held-out accuracy", "Held-out AUROC"))
    shown = _shown(DrawsReport(whole, out, DRAWN), "Held-out accuracy by draw", *gains)
    return f"Draws measured: {len(whole)} of 5.\n\n{shown}"


def whole_draws(out: Path, models) -> dict[int, list]:
    """The records of each draw in which `models` have every fold."""
    return {d: own for d, all_ in load_draws(out).items() if (own := whole_seeds(all_, models))}


def _paper_decatt_table(out: Path) -> str:
    whole = whole_draws(out, PAPER_DECATT)
    if not whole:
        return ""
    shown = _beside_the_paper(DrawsReport(whole, out, PAPER_DECATT))
    return f"Draws measured: {len(whole)} of 5.\n\n{shown}"


def _paper_bimpm_table(out: Path) -> str:
    records = whole_seeds(load_records(out), PAPER_BIMPM)
    if not records:
        return ""
    seeds = len({record.seed for record in records})
    shown = _beside_the_paper(Report(records, out, PAPER_BIMPM))
    return f"Seeds measured: {seeds} of 3.\n\n{shown}"


def _beside_the_paper(report: Report) -> str:
    titles = "Held-out accuracy", "Held-out accuracy: gain from DG-OT", "Held-out AUROC"
    return "\n".join(f"{title}:\n\n{report.tables[title].markdown()}" for title in titles)


def _precision_table(out: Path) -> str:
    records = [json.loads(path.read_bytes()) for path in sorted(out.glob("*.json"))]
    counts = Counter(record["seed"] for record in records)
    seeds = sorted(seed for seed, count in counts.items() if count == len(PRECISIONS))
    rows = []
    for precision in PRECISIONS if seeds else ():
        own = {record["seed"]: record for record in records if record["precision"] == precision}
        rows.append([precision, *(_precision_cell(own[seed]) for seed in seeds)])
    header = ["precision", *(f"seed {seed}" for seed in seeds)]
    return Table("", header, rows).markdown() if rows else ""


def _precision_cell(record: dict) -> str:
    accuracy, auroc = record["training"]["validation_accuracy"], record["validation_auroc"]
    return f"{100 * accuracy:.1f} / {100 * auroc:.1f}{'' if record['learned_source'] else '†'}"


def _mean_of(records, model: str, metric: str) -> float:
    return 100 * fmean(r.result(True)[metric] for r in records if r.model == model)


def _settings_table(out: Path) -> str:
    """The first and the last row are the two ends, from the other studies' records of draw 0."""
    grids = {
        "none (tuned)": (out.parent / "table3", DRAWN),
        **{name: (out, (f"decatt_{name}", f"decatt_{name}_ot")) for name in SETTINGS},
        "all, and the paper's stopping": (out.parent / "paper_decatt/0", PAPER_DECATT),
    }
    rows = []
    for name, (folder, models) in grids.items():
        if records := whole_seeds(load_records(folder), models):
            rows.append([name, str(len({record.seed for record in records}))])
            for metric in ("accuracy", "auroc"):
                pooled, transport = (_mean_of(records, model, metric) for model in models)
                rows[-1] += [f"{pooled:.1f}", f"{transport:.1f}", f"{transport - pooled:+.1f}"]
    header = [
        "setting changed",
        "seeds",
        "accuracy",
        "with DG-OT",
        "gain",
        "AUROC",
        "with DG-OT",
        "gain",
    ]
    return Table("", header, rows).markdown() if rows else ""


def _rivals_table(out: Path) -> str:
    records = whole_seeds(load_records(out), RIVALS)
    return _shown(Report(records, out, RIVALS), "Means over the folds") if records else ""


def _taps_table(out: Path) -> str:
    records = whole_seeds(load_records(out), ALIGNING_TAPS)
    titles = "Held-out accuracy", "Held-out AUROC"
    return _shown(Report(records, out, ALIGNING_TAPS), *titles) if records else ""


def _plans_table(out: Path) -> str:
    letters = {domain: letter for letter, domain in DOMAIN_LETTERS.items()}
    rows = []
    for record in load_records(out):
        if (path := plans_path(out, record)).exists():
            figures = json.loads(path.read_bytes())
            scores = (f"{100 * record.result(True)[key]:.1f}" for key in ("accuracy", "auroc"))
            shown = (format(figures[key], form) for key, form in _PLAN_COLUMNS.values())
            rows.append([record.model, letters[record.heldout], *scores, *shown])
    header = ["model", "held out", "accuracy", "AUROC", *_PLAN_COLUMNS]
    return Table("", header, rows).markdown() if rows else ""


def _anchors_table(out: Path) -> str:
    records = whole_seeds(load_records(out), ANCHORS)
    if not records or not all(plans_path(out, record).exists() for record in records):
        return ""
    table = Report(records, out, ANCHORS).tables["Held-out accuracy"]
    for row in table.rows:
        plans = [plans_path(out, record) for record in records if record.model == row[0]]
        aligned = fmean(json.loads(path.read_bytes())["twins_aligned"] for path in plans)
        row += [f"{_mean_of(records, row[0], 'auroc'):.1f}", f"{aligned:.0%}"]
    return Table("", [*table.header, "AUROC", "twins aligned"], table.rows).markdown()


def _tasks_table(out: Path) -> str:
    rows = []
    for _, metrics, models in TASKS.values():
        seeds = set.intersection(
            *({p.stem.rpartition("-")[2] for p in out.glob(f"{m}-seed*.json")} for m in models)
        )
        for model in models if seeds else ():
            tests = [json.loads((out / f"{model}-{s}.json").read_bytes())["test"] for s in seeds]
            cells = {key: _mean([test[key] for test in tests]) for key in metrics}
            share = tests[0]["positives"] / tests[0]["pairs"]
            figures = [cells.get(key, "") for key in ("spearman", "auroc", "accuracy")]
            counts = str(len(seeds)), f"{tests[0]['pairs']:,}"
            rows.append([model, *counts, *figures, _mean([max(share, 1 - share)])])
    header = ["config", "seeds", "test pairs", "Spearman", "AUROC", "accuracy", "larger class"]
    return Table("", header, rows).markdown() if rows else ""


def _mean(values: list[float]) -> str:
    spread = f" ± {100 * stdev(values):.1f}" if len(values) > 1 else ""
    return f"{100 * fmean(values):.1f}{spread}"


_TABLES = {
    "paper_decatt": _paper_decatt_table,
    "paper_bimpm": _paper_bimpm_table,
    "precision": _precision_table,
    "settings": _settings_table,
    "draws": _draws_table,
    "rivals": _rivals_table,
    "taps": _taps_table,
    "pilot": _plans_table,
    "plans": _plans_table,
    "anchors": _anchors_table,
    "tasks": _tasks_table,
}


def updated(text: str, out: Path) -> str:
    """A table stands between `<!-- study NAME -->` and `<!-- end -->`."""

    def table(found: re.Match[str]) -> str:
        if found[1] in _encoder_tables.TABLES:
            shown = _encoder_tables.TABLES[found[1]](out / "encoders")
        else:
            shown = _TABLES[found[1]](out / found[1]) or "**Not measured.**\n"
        return f"<!-- study {found[1]} -->\n{shown}<!-- end -->"

    return re.sub(r"(?s)<!-- study (\w+) -->\n.*?<!-- end -->", table, text)

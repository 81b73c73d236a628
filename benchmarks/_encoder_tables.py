"""The tables of docs/encoders.md."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from allennlp_dgot.experiments import Record, Report, load_records
from allennlp_dgot.experiments._records import predictions_path, read_predictions
from allennlp_dgot.experiments._tables import Table
from allennlp_dgot.statistics import classification_metrics, fit_threshold
from benchmarks.encoders import (
    DESIGNS,
    HEADS,
    LEARNING_RATES,
    RANKING,
    UNTRAINED,
    auroc_by_sources,
    on_granite,
)


def _means(report: Report, title: str) -> dict[str, str]:
    """Each row's mean over the folds."""
    return {name: mean for name, *_, mean in report.tables[title].rows}


def _best_accuracy(record: Record, folder: Path) -> float:
    """With the threshold fitted on the held-out test split itself, which no real use can do."""
    rows = read_predictions(predictions_path(record.path(folder)))
    own = [row for row in rows if row["domain"] == record.heldout]
    scores, labels = [row["score"] for row in own], [row["label"] == 1 for row in own]
    return classification_metrics(scores, labels, fit_threshold(scores, labels))["accuracy"]


def _heads_table(folder: Path, models: list[str]) -> str:
    report, records = Report.load(folder, models).with_intervals(), load_records(folder)
    titles = "Held-out accuracy", "Held-out AUROC", "In-domain AUROC"
    accuracy, auroc, in_domain = (_means(report, title) for title in titles)
    rows = []
    for model in models:
        own = [record for record in records if record.model == model]
        seeds = len({record.seed for record in own})
        best = 100 * fmean(_best_accuracy(record, folder) for record in own)
        figures = accuracy[model], f"{best:.1f}", auroc[model], in_domain[model]
        rows.append([model, str(seeds), *figures])
    header = ["model", "seeds", "held-out accuracy", "at the best threshold", "held-out AUROC"]
    return Table("", [*header, "in-domain AUROC"], rows).markdown()


def _minilm_table(out: Path) -> str:
    return _heads_table(out / "minilm", [*HEADS, RANKING, *UNTRAINED])


def _granite_table(out: Path) -> str:
    return _heads_table(out / "granite", on_granite([*HEADS, *UNTRAINED]))


def _leads_table(out: Path) -> str:
    pairs = [("_ot", ""), ("_ot", "_cosine"), ("_ot", "_ot_untrained")]
    pairs.append(("_cosine", "_cosine_untrained"))
    rows = []
    for encoder in ("minilm", "granite"):
        for model, baseline in ((encoder + one, encoder + other) for one, other in pairs):
            report = Report.load(out / encoder, [model, baseline]).against(baseline)
            titles = (f"Held-out {name}: lead over {baseline}" for name in ("accuracy", "AUROC"))
            name = f"{model} - {baseline}"
            rows.append([name, *(_means(report, title)[name] for title in titles)])
    return Table("", ["lead", "held-out accuracy", "held-out AUROC"], rows).markdown()


def _shortcut_table(out: Path) -> str:
    records, rows = load_records(out / "shortcut"), []
    cues = "kept", "removed", "flipped"
    for model in HEADS:
        own = [record for record in records if record.model == model]
        rows.append([model, *(_both([r.result(True, cue) for r in own]) for cue in cues)])
    return Table("", ["model", *(f"cue {cue}" for cue in cues)], rows).markdown()


def _both(results: list[dict]) -> str:
    """The mean accuracy and AUROC."""
    means = (fmean(result[key] for result in results) for key in ("accuracy", "auroc"))
    return " / ".join(f"{100 * mean:.1f}" for mean in means)


def _validation_table(folder: Path, models: Iterable[str]) -> str:
    records, rows = load_records(folder), []
    for model in models:
        own = [record for record in records if record.model == model]
        rows.append([model, *(_both([r.result(side) for r in own]) for side in (True, False))])
    return Table("", ["model", "held-out", "in-domain"], rows).markdown()


def _domains_table(out: Path) -> str:
    curves = auroc_by_sources(out)
    rows = [[model, *(f"{v:.1f}" for v in points.values())] for model, points in curves.items()]
    counts = next(iter(curves.values()))
    return Table("", ["model", *(f"{count} domains" for count in counts)], rows).markdown()


TABLES = {
    "minilm": _minilm_table,
    "granite": _granite_table,
    "encoder_leads": _leads_table,
    "minilm_shortcut": _shortcut_table,
    "minilm_domains": _domains_table,
    "minilm_designs": lambda out: _validation_table(out / "designs", DESIGNS),
    "learning_rates": lambda out: _validation_table(out / "learning_rates", LEARNING_RATES),
}

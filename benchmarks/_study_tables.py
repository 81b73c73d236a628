"""The manual's tables that join several of those that `dgot report` prints."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from allennlp_dgot.experiments import Record, Report, load_records
from allennlp_dgot.experiments._draws import load_draws
from allennlp_dgot.experiments._records import predictions_path, read_predictions
from allennlp_dgot.experiments._report import DrawsReport
from allennlp_dgot.experiments._tables import Table
from allennlp_dgot.statistics import classification_metrics, fit_threshold
from benchmarks._studies import DRAWN, FOLDS, PAPER_BIMPM, PAPER_DECATT
from benchmarks.encoders import HEADS, RANKING, UNTRAINED

_GAPX_MODELS = (
    *("bow", "bilstm", "bert", "bert_ep", "bart", "roberta"),
    *("idp", "oodp", "gap", "gapx", "gapx_blend", "gapx_mixture"),
)


def whole_seeds(records: Sequence[Record], models: Sequence[str]) -> list[Record]:
    """The records of those seeds that every model has in every fold."""
    records = [record for record in records if record.model in models]
    counts = Counter(record.seed for record in records)
    return [record for record in records if counts[record.seed] == len(models) * FOLDS]


def whole_draws(out: Path, models: Sequence[str]) -> dict[int, list[Record]]:
    """The records of each draw in which `models` have every fold."""
    return {d: own for d, all_ in load_draws(out).items() if (own := whole_seeds(all_, models))}


def _means(report: Report, title: str) -> dict[str, str]:
    """Each row's mean over the columns."""
    return {name: mean for name, *_, mean in report.tables[title].rows}


def _gains_table(out: Path) -> Table:
    """As `--baseline` gives them, so that every interval covers the seeds."""
    studies = {
        "paper_decatt": PAPER_DECATT,
        "paper_bimpm": PAPER_BIMPM,
        "draws": DRAWN,
        "table3": ("bimpm", "bimpm_ot"),
    }
    rows = []
    for name, models in studies.items():
        folder = out / name
        if draws := whole_draws(folder, models):
            report, repeats = DrawsReport(draws, folder), f"{len(draws)} draws"
        else:
            records = whole_seeds(load_records(folder), models)
            report, repeats = Report(records, folder), f"{len({r.seed for r in records})} seeds"
        baseline, transport = models
        report = report.against(baseline)
        accuracy, label = _means(report, "Held-out accuracy"), f"{transport} - {baseline}"
        leads = (f"Held-out {metric}: lead over {baseline}" for metric in ("accuracy", "AUROC"))
        gains = (_means(report, title)[label] for title in leads)
        rows.append([transport, repeats, accuracy[baseline], accuracy[transport], *gains])
    header = ["config", "over", "accuracy without DG-OT", "with it", "gain", "gain in AUROC"]
    return Table("", header, rows)


def _gapx_table(out: Path) -> Table:
    report = Report.load(out / "gapx", _GAPX_MODELS)
    sides = [_means(report, f"{side} pairs: AUROC") for side in ("Shifted", "Near")]
    accuracy = _means(report, "Shifted pairs: accuracy")
    rows = []
    for model in _GAPX_MODELS:
        aurocs = (side.get(row, "") for side in sides for row in (model, f"{model}, paper"))
        rows.append([model, *aurocs, accuracy[model]])
    header = ["model", "shifted: AUROC", "in the paper", "near: AUROC", "in the paper"]
    return Table("", [*header, "shifted: accuracy"], rows)


def _best_accuracy(record: Record, folder: Path) -> float:
    """With the threshold fitted on the held-out test split itself, which no real use can do."""
    rows = read_predictions(predictions_path(record.path(folder)))
    own = [row for row in rows if row["domain"] == record.heldout]
    scores, labels = [row["score"] for row in own], [row["label"] == 1 for row in own]
    return classification_metrics(scores, labels, fit_threshold(scores, labels))["accuracy"]


def _minilm_table(out: Path) -> Table:
    folder, models = out / "encoders/minilm", [*HEADS, RANKING, *UNTRAINED]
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
    return Table("", [*header, "in-domain AUROC"], rows)


_TABLES = {"gains": _gains_table, "gapx": _gapx_table, "minilm": _minilm_table}


def updated(text: str, out: Path) -> str:
    """A table stands between `<!-- study NAME -->` and `<!-- end -->`."""

    def table(found: re.Match[str]) -> str:
        return f"<!-- study {found[1]} -->\n{_TABLES[found[1]](out).markdown()}<!-- end -->"

    return re.sub(r"(?s)<!-- study (\w+) -->\n.*?<!-- end -->", table, text)

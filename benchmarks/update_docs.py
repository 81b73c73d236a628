"""`make tables`: rewrite the manual's tables from the records, and its tutorials' output.

A table of a benchmark's report follows a comment `<!-- FOLDER | TITLE | MODELS -->`, and keeps the
rows of those models. Any other table follows `<!-- figures NAME -->`.
"""

import json
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from allennlp_dgot.experiments import Report, load_records
from allennlp_dgot.experiments._report import DrawsReport
from allennlp_dgot.experiments._tables import Table
from benchmarks._studies import PAPER_BIMPM, PAPER_DECATT
from benchmarks._study_tables import whole_draws, whole_seeds
from benchmarks.speed import table as speed
from benchmarks.tutorials import with_real_output

_ROOT = Path(__file__).parents[1]
_REPORT = re.compile(r"(<!-- ([\w/-]+) \| (.+?) \| (.+?) -->\n)(?:\|.*\n)*")
_FIGURES = re.compile(r"(<!-- figures (\w+) -->\n)(?:\|.*\n)*")
_OURS, _PEERS = ["fast", "accurate"], ["stsb-roberta-base", "all-MiniLM-L6-v2"]


@cache
def _report(folder: str, models: str) -> Report:
    return Report.load(_ROOT / "results" / folder, models.split(","))


def with_reports(text: str) -> str:
    def table(found: re.Match[str]) -> str:
        comment, folder, title, models = found.groups()
        return comment + _report(folder, models).tables[title].markdown()

    return _REPORT.sub(table, text)


@cache
def _records(name: str) -> dict:
    return json.loads((_ROOT / f"results/ready/{name}.json").read_text())


def _cell(name: str, model: str, *keys: str) -> str:
    """Some figures of one record in percent, or nothing if the model was not run."""
    record = _records(name).get(model)
    return " / ".join(f"{100 * record[key]:.1f}" for key in keys) if record else ""


def _by_model(models: Iterable[str], columns: dict[str, tuple[str, ...]]) -> Table:
    """Each column is the name of a file of records, and then the keys of its figures."""
    rows = [
        [model, *(_cell(name, model, *keys) for name, *keys in columns.values())]
        for model in models
    ]
    return Table("", ["model", *columns], rows)


def _headline() -> Table:
    columns = {"ten domains": ("domains", "auroc"), "everyday pairs": ("everyday", "auroc")}
    return _by_model(_OURS + _PEERS, columns)


def _overview() -> Table:
    columns = {
        "ten domains: AUROC / balanced accuracy": ("domains", "auroc", "balanced_accuracy"),
        "everyday pairs: AUROC / accuracy": ("everyday", "auroc", "accuracy"),
        "four corpora: AUROC / accuracy": ("corpora", "auroc", "accuracy"),
        "their calibration error": ("corpora", "calibration_error"),
        "PAWS-Wiki: AUROC": ("paws", "auroc"),
        "PARAPHRASUS: error": ("paraphrasus", "error"),
    }
    return _by_model(_OURS + _PEERS, columns)


def _domains() -> Table:
    records, models = _records("domains"), _OURS + _PEERS
    rows = [
        [
            name.replace("_", " "),
            *(f"{100 * records[m]['sets'][name]['auroc']:.1f}" for m in models),
        ]
        for name in records["fast"]["sets"]
    ]
    lead = (100 * value for value in records["accurate"]["lead"]["auroc"])
    rows.append(["mean lead over fast", "", "{:+.1f} [{:+.1f}, {:+.1f}]".format(*lead), "", ""])
    return Table("", ["AUROC on", *models], rows)


def _details() -> Table:
    columns = {
        f"{title}: same / different accepted": ("details", f"{key}_same", f"{key}_different")
        for key, title in {"written": "our pairs", "strict": "other pairs", "long": "long"}.items()
    }
    return _by_model(_OURS, columns)


def _near_pairs() -> Table:
    accepted = [f"score_accepts_{grade}" for grade in range(4)]
    columns = {
        "AUROC for grade 2 or 3": ("near_pairs", "auroc"),
        "AUROC for grade 3": ("near_pairs", "strict_auroc"),
        "accepted of grade 0 / 1 / 2 / 3": ("near_pairs", *accepted),
    }
    return _by_model(_OURS, columns)


def _sentences() -> Table:
    found = {key: each for key, each in _records("sentences").items() if key.startswith("lists ")}
    ways, keys = ("dedupe", "cosine"), ("precision", "recall")

    def cells(*lists: dict) -> list[str]:
        means = [[fmean(each[way][key] for each in lists) for key in keys] for way in ways]
        return [f"{100 * precision:.1f} / {100 * recall:.1f}" for precision, recall in means]

    rows = [
        [key.removeprefix("lists ").replace("_", " "), f"{each['texts']:,}", *cells(each)]
        for key, each in found.items()
    ]
    rows.append(["mean", "", *cells(*found.values())])
    return Table("", ["list", "texts", "dedupe: precision / recall", "the cosine"], rows)


def _tables() -> Table:
    columns = {
        "precision / recall": ("", "precision", "recall"),
        "F1": ("", "f1"),
        "at its best cut-off": ("", "best_f1"),
        "one column": (" single", "f1"),
        "peer": (" peer", "f1"),
        "2% duplicates": (" thinned", "f1"),
        "a third emptied": (" emptied", "f1"),
    }
    names = [key for key in _records("tables") if f"{key} single" in _records("tables")]
    rows = [
        [
            name.replace("_", " "),
            *(_cell("tables", name + end, *keys) for end, *keys in columns.values()),
        ]
        for name in names
    ]
    return Table("", ["table", *columns], rows)


def _percent(*values: float) -> list[str]:
    return [f"{100 * value:.1f}" for value in values]


def _adapt() -> Table:
    record = _records("adapt")["fast"]
    keys = "auroc_before", "auroc_after", "accuracy_before", "accuracy_after"
    rows = [
        [name.replace("_", " "), *_percent(*map(own.get, keys))]
        for name, own in (record["sets"] | {"mean": record}).items()
    ]
    return Table("", ["set", "AUROC of fast", "adapted", "its accuracy", "adapted"], rows)


def _no_labels() -> Table:
    domains, corpora = (_records("no_labels")[f"fast on {each}"] for each in ("domains", "corpora"))
    by_gain = sorted(
        domains["sets"].items(), key=lambda s: s[1]["auroc_after"] - s[1]["auroc_before"]
    )
    shown = {
        f"{by_gain[-1][0]}, which gain most": by_gain[-1][1],
        f"{by_gain[0][0]}, which lose most": by_gain[0][1],
        "mean of the ten domains": domains,
        "mean of the four corpora": corpora,
    }
    keys = "auroc_before", "auroc_after", "accuracy_before", "accuracy_after"
    rows = [
        [name, *_percent(*map(own.get, keys), own["accuracy_with_prevalence"])]
        for name, own in shown.items()
    ]
    headers = ["AUROC of fast", "adapted", "its accuracy", "adapted", "with --prevalence"]
    return Table("", ["set", *headers], rows)


def _calibration() -> Table:
    corpora = {"mrpc": "MRPC", "pit2015": "PIT-2015", "qqp": "QQP", "parade": "PARADE"}
    rows = []
    for labels in ("0", "10", "100", "best"):
        values = [_records("calibration")[f"fast {corpus}"][labels] for corpus in corpora]
        rows.append([labels, *_percent(*values, fmean(values))])
    return Table("", ["labels", *corpora.values(), "mean"], rows)


def _long_lists() -> Table:
    lists = {"shop": "Shopee titles", "qqp": "QQP", "banking": "Banking77"}
    records = _records("long_lists")

    def cell(figures: dict) -> str:
        return " / ".join(_percent(figures["precision"], figures["recall"], figures["f1"]))

    rows = [[way, *(cell(records[name][way]) for name in lists)] for way in records["shop"]]
    return Table("", ["precision / recall / F1", *lists.values()], rows)


def _papers() -> Table:
    decatt, bimpm = _ROOT / "results/paper_decatt", _ROOT / "results/paper_bimpm"
    reports = (
        DrawsReport(whole_draws(decatt, PAPER_DECATT), decatt),
        Report(whole_seeds(load_records(bimpm), PAPER_BIMPM), bimpm),
        _report("table3", "overlap"),
    )
    tables = [report.tables["Held-out accuracy"] for report in reports]
    means = {name: mean for table in tables for name, *_, mean in table.rows}
    models = [*PAPER_DECATT, *PAPER_BIMPM, "overlap"]
    rows = [[model, means[model], means.get(f"{model}, paper", "")] for model in models]
    return Table("", ["config", "held-out accuracy", "in the paper"], rows)


_TABLES = {
    "headline": _headline,
    "overview": _overview,
    "domains": _domains,
    "details": _details,
    "near_pairs": _near_pairs,
    "sentences": _sentences,
    "tables": _tables,
    "papers": _papers,
    "adapt": _adapt,
    "no_labels": _no_labels,
    "calibration": _calibration,
    "long_lists": _long_lists,
    "speed": lambda: Table("", speed.HEADERS, speed.lines()),
}


def with_figures(text: str) -> str:
    return _FIGURES.sub(lambda found: found[1] + _TABLES[found[2]]().markdown(), text)


def main() -> None:
    for page in [_ROOT / "README.md", *sorted(_ROOT.glob("docs/**/*.md"))]:
        text = with_figures(with_reports(page.read_text(encoding="utf-8")))
        with TemporaryDirectory() as folder:
            os.chdir(folder)
            text = with_real_output(text)
            os.chdir(_ROOT)
        page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()

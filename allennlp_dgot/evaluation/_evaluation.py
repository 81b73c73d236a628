"""What `evaluate` found, and its forms: text, a page, a plot, tables and JSON."""

import io
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot._files import PathLike, check_outputs, replacing, write_json, write_text
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import document, visible
from allennlp_dgot.statistics import Estimates
from allennlp_dgot.tables import format_of, write_table

_FORMAT_VERSION = 1
_REPORTS = (".html", ".json", ".txt", ".png", ".svg")
_TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")
_MISTAKES = "mistakes.csv"
_IN_A_FOLDER = ("report.html", "report.json", "precision_recall.png", "metrics.csv", _MISTAKES)
_TITLES = {
    "auroc": "AUROC",
    "average_precision": "average precision",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "f1": "F1",
    "precision": "precision",
    "recall": "recall",
    "calibration_error": "calibration error",
}
_LEGEND = (
    "In percent, with 95% intervals. Differences are paired; a star marks those whose interval "
    "leaves out 0."
)

Table = list[list[str]]


@dataclass(frozen=True)
class Result:
    """Of one model. A metric that the labels leave undefined is absent."""

    metrics: Estimates
    """`auroc`, `average_precision`, `accuracy`, `balanced_accuracy`, `f1`, `precision`, `recall`,
    `calibration_error` and `log_loss`: each has a `value`, and a 95% interval `low` to `high`."""
    lead: Estimates
    """The same, less the first model's, with paired intervals. Empty for the first."""
    threshold: float
    pairs_per_second: Optional[float]
    mistakes: list[dict[str, Any]] = field(default_factory=list)
    """The surest false matches, and then the surest misses."""
    curve: list[list[float]] = field(default_factory=list)
    """Recall and precision, as the threshold falls."""


@dataclass(frozen=True)
class SetResults:
    pairs: int
    paraphrases: int
    method: str
    """How the pairs were drawn or weighted, if that needs saying."""
    models: dict[str, Result]


@dataclass(frozen=True)
class Evaluation:
    """Print it, or `save` it."""

    sets: dict[str, SetResults]
    means: dict[str, Result]
    """For each model, over the sets, which count alike."""

    def rows(self) -> list[dict[str, Any]]:
        """A row for each set and model. The means of several sets have no `set`."""
        rows = []
        for name, models in self._groups():
            for model, result in models.items():
                row: dict[str, Any] = {"set": name, "model": model, "threshold": result.threshold}
                row["pairs_per_second"] = result.pairs_per_second
                for prefix, estimates in (("", result.metrics), ("lead_", result.lead)):
                    for metric, each in estimates.items():
                        row[prefix + metric] = each["value"]
                        row |= {f"{prefix}{metric}_{end}": each[end] for end in ("low", "high")}
                rows.append(row)
        return rows

    def save(self, path: PathLike) -> None:
        """By the name's ending: .html, .json, .txt, a plot, or a table. A folder gets them all."""
        for file in check_report_names([path]):
            ending = file.suffix.lower()
            if ending == ".json":
                write_json(file, {"format_version": _FORMAT_VERSION, **asdict(self)})
            elif ending in (".png", ".svg"):
                with replacing(file) as temporary:
                    temporary.write_bytes(self._plot(ending[1:]))
            elif ending in _REPORTS:
                write_text(file, self._page() if ending == ".html" else f"{self}\n")
            elif file != Path(path) and file.name == _MISTAKES:
                header = "set", "model", "id", "text1", "text2", "label", "score"
                write_table(file, self._mistakes(), header=header)
            else:
                write_table(file, self.rows())

    def __str__(self) -> str:
        blocks = [f"{heading}\n{aligned(table)}" for heading, table in self._tables()] + [_LEGEND]
        for heading, mistakes in self._mistakes_shown():
            lines = (f"  {score} {kind:11} {a}\n{'':19}{b}" for score, kind, a, b in mistakes)
            blocks.append("\n".join([heading, *lines]))
        return "\n\n".join(blocks)

    def _groups(self) -> Iterator[tuple[Optional[str], dict[str, Result]]]:
        yield from ((name, each.models) for name, each in self.sets.items())
        if len(self.sets) > 1:
            yield None, self.means

    def _mistakes(self) -> Iterator[dict[str, Any]]:
        for name, models in self._groups():
            for model, result in models.items():
                yield from ({"set": name, "model": model, **each} for each in result.mistakes)

    def _tables(self) -> Iterator[tuple[str, Table]]:
        for name, models in self._groups():
            heading = f"Mean of {len(self.sets)} sets"
            if name is not None:
                own = self.sets[name]
                heading = f"{name}: {own.pairs:,} pairs, {own.paraphrases:,} of them paraphrases."
                heading = visible(f"{heading} {own.method}")
            first, *others = models
            table = comparison_table(
                {visible(model): result.metrics for model, result in models.items()},
                {visible(f"{model} - {first}"): models[model].lead for model in others},
            )
            speeds = (result.pairs_per_second for result in models.values())
            table.append(["threshold", *(f"{result.threshold:.2f}" for result in models.values())])
            table.append(["pairs a second", *(f"{each:,.0f}" if each else "-" for each in speeds)])
            yield heading, table

    def _mistakes_shown(self) -> Iterator[tuple[str, Table]]:
        for name, models in self._groups():
            for model, result in models.items():
                rows = [
                    [f"{each['score']:.2f}", "missed" if each["label"] else "false match"]
                    + [visible(each[key]) for key in ("text1", "text2")]
                    for each in result.mistakes
                ]
                if rows:
                    yield visible(f"Worst mistakes of {model} on {name}"), rows

    def _page(self) -> str:
        def section(heading: str, table: Table) -> str:
            def row(cells: list[str], tag: str) -> str:
                return "".join(f'<{tag} dir="auto">{escape(cell)}</{tag}>' for cell in cells)

            rows = "\n".join(f"<tr>{row(r, 'td' if n else 'th')}</tr>" for n, r in enumerate(table))
            return f"<section><h2>{escape(heading)}</h2>\n<table>{rows}</table></section>\n"

        drawing, header = self._plot("svg").decode(), ["score", "mistake", "text 1", "text 2"]
        return document(
            "Models compared",
            [
                f'<p class="note">{_LEGEND}</p>\n',
                *(section(*each) for each in self._tables()),
                f"<section>{drawing[drawing.index('<svg') :]}</section>\n",
                *(section(heading, [header, *rows]) for heading, rows in self._mistakes_shown()),
            ],
        )

    def _plot(self, format: str) -> bytes:
        """A panel for each set. A dot marks each model's threshold."""
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        across = min(3, len(self.sets))
        down = -(-len(self.sets) // across)
        style: Any = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "dgot"}
        with rc_context(style), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*(missing from|does not support)")
            figure = Figure((1.5 + 3.5 * across, 0.5 + 3.4 * down), 120, layout="constrained")
            for place, (name, each) in enumerate(self.sets.items(), 1):
                panel, lines = figure.add_subplot(down, across, place), []
                for number, result in enumerate(each.models.values()):
                    recall, precision = ([point[axis] for point in result.curve] for axis in (0, 1))
                    lines += panel.step(recall, precision, color=f"C{number}")
                    if result.curve and "precision" in result.metrics:
                        point = (result.metrics[key]["value"] for key in ("recall", "precision"))
                        panel.plot(*point, "o", color=f"C{number}")
                if not 0 < each.paraphrases < each.pairs:
                    panel.text(0.5, 0.5, "The labels are all alike.", ha="center")
                panel.set(title=visible(name), xlabel="recall", ylabel="precision")
                panel.set(xlim=(0, 1.02), ylim=(0, 1.02))
                panel.grid(alpha=0.3)
            names = list(map(visible, self.means))
            figure.legend(lines, names, loc="outside lower center", ncols=3, frameon=False)
            content = io.BytesIO()
            no_metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
            figure.savefig(
                content, format=format, metadata=no_metadata if format == "svg" else None
            )
        return content.getvalue()


def check_report_names(outputs: Iterable[PathLike], inputs: Iterable[Any] = ()) -> list[Path]:
    """The files that `Evaluation.save` would write, or an `InputError` if it could not."""
    files = []
    for out in outputs:
        ending = Path(out).suffix.lower()
        is_folder = os.path.isdir(out) or (not ending and not os.path.exists(out))
        if os.fspath(out) == "-" or not (is_folder or ending in _REPORTS + _TABLES):
            raise InputError(f"name a folder, or end in {', '.join(_REPORTS + _TABLES)}", out)
        if ending in _TABLES and not is_folder:
            format_of(out)
        files += [Path(out, name) for name in _IN_A_FOLDER] if is_folder else [Path(out)]
    check_outputs(files, inputs)
    return files


def comparison_table(models: Mapping[str, Estimates], leads: Mapping[str, Estimates]) -> Table:
    """A row for each metric, and a column for each model and each difference."""

    def cell(estimates: Estimates, metric: str, sign: str) -> str:
        if metric not in estimates:
            return "-"
        value, low, high = (100 * estimates[metric][key] for key in ("value", "low", "high"))
        star = "*" if sign and low * high > 0 else ""
        return f"{value:{sign}5.1f} [{low:{sign}.1f}, {high:{sign}.1f}]{star}"

    return [["", *models, *leads]] + [
        [title]
        + [cell(each, metric, "") for each in models.values()]
        + [cell(each, metric, "+") for each in leads.values()]
        for metric, title in _TITLES.items()
        if any(metric in each for each in models.values())
    ]


def aligned(table: Table) -> str:
    widths = [max(len(row[n]) for row in table if n < len(row)) for n in range(len(table[0]))]
    return "\n".join(("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in table)

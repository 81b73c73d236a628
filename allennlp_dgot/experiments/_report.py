"""Reports, as functions of a benchmark's records."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import astuple, fields
from functools import cached_property
from pathlib import Path
from typing import Optional

from allennlp_dgot._files import PathLike, write_text
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments._data import letter_of
from allennlp_dgot.experiments._draws import DrawsSummary, averaged_over_seeds, load_draws
from allennlp_dgot.experiments._plot import plot_accuracy
from allennlp_dgot.experiments._protocols import protocol_named
from allennlp_dgot.experiments._records import Record, load_records, write_results
from allennlp_dgot.experiments._summary import MEAN, Figure, Summary
from allennlp_dgot.experiments._tables import Table
from allennlp_dgot.tables import not_a_formula

_NOT_LEARNED = "†"


class Report:
    """The tables of one benchmark folder. `Report.load` makes one; `Benchmark` has an example."""

    _repeats = "seeds"
    _baseline: Optional[str] = None
    _has_intervals = False

    def __init__(
        self, records: Sequence[Record], directory: PathLike, order: Sequence[str] = ()
    ) -> None:
        if not records:
            raise InputError("no records here; `dgot benchmark --out DIR` writes them", directory)
        _refuse_mixing(records, directory)
        self._summarise(Summary, records, directory, order)

    def _summarise(
        self, kind: type[Summary], records: Sequence[Record], place: PathLike, order: Sequence[str]
    ) -> None:
        self._records = records
        self._directory = Path(place)
        self._protocol = protocol_named(records[0].protocol)
        self._summary = kind(records, self._protocol, order, self._directory)

    @classmethod
    def load(cls, directory: PathLike, models: Sequence[str] = ()) -> "Report":
        """Read the records of a benchmark.

        Args:
            directory: Its `out`. A folder without records of its own may hold those of several
                draws; see `on_draw`.
            models: Only these models, in this order. The default is all.

        Returns:
            The report.

        Raises:
            InputError: There are no records, or they differ in their data, protocol or configs.
        """

        def chosen(records: Sequence[Record]) -> list[Record]:
            return [record for record in records if record.model in models or not models]

        records = load_records(directory)
        draws = {} if records else load_draws(directory)
        absent = set(models) - {record.model for record in sum(draws.values(), records)}
        if absent:
            raise InputError(f"no records of {', '.join(sorted(absent))}", directory)
        if draws:
            return DrawsReport({d: chosen(own) for d, own in draws.items()}, directory, models)
        return cls(chosen(records), directory, models)

    def against(self, baseline: str) -> "Report":
        """The same report with each model's lead over `baseline`, in place of the gains of DG-OT.

        Args:
            baseline: The name of one of the report's models.

        Returns:
            A report whose intervals cover both the test pairs and the seeds.

        Raises:
            InputError: The report has no such model, or its protocol has no paired predictions.
        """
        if not self._protocol.has_gains:
            raise InputError("--baseline needs the records of --protocol dgot", self._directory)
        if baseline not in self._summary.models:
            known = ", ".join(self._summary.models)
            raise InputError(f"the baseline {baseline} is not among {known}", self._directory)
        return self._changed(_baseline=baseline)

    def with_intervals(self) -> "Report":
        """The same report with an interval for each model's own figures, as `dgot` prints it."""
        return self._changed(_has_intervals=True)

    def _changed(self, **attributes: object) -> "Report":
        report = copy(self)
        for computed in ("_figures", "_gains", "tables"):
            vars(report).pop(computed, None)
        vars(report).update(attributes)
        return report

    @cached_property
    def _figures(self) -> list[Figure]:
        figures = self._summary.figures()
        return list(map(self._summary.with_interval, figures) if self._has_intervals else figures)

    @cached_property
    def _gains(self) -> list[Figure]:
        if self._baseline:
            return list(self._summary.leads(self._baseline))
        return list(self._summary.gains())

    @cached_property
    def tables(self) -> dict[str, Table]:
        """By title."""
        tables = [self._means()] if self._protocol.has_means else []
        if len(self._protocol.cues) > 1:
            tables.append(self._cue_losses())
        tables += self._more_tables()
        gain = f": lead over {self._baseline}" if self._baseline else ": gain from DG-OT"
        for kind, figures, cell in (("", self._figures, _cell), (gain, self._gains, _gain_cell)):
            for (side, metric), title in self._protocol.tables().items():
                chosen = [f for f in figures if (f.held_out, f.metric) == (side, metric)]
                tables.append(self._by_column(title + kind, chosen, self._columns(side), cell))
        return {table.title: table for table in tables if table.rows}

    def _more_tables(self) -> list[Table]:
        return []

    def _columns(self, side: bool) -> dict[str, str]:
        return {
            **{name: letter_of(name) or name for name in self._summary.columns[side]},
            MEAN: "mean",
        }

    def _by_column(
        self,
        title: str,
        figures: Sequence[Figure],
        columns: dict[str, str],
        cell: Callable[[Figure], str],
    ) -> Table:
        rows: dict[str, dict[str, str]] = {}
        for figure in figures:
            rows.setdefault(figure.row, {})[figure.heldout] = cell(figure)
            if figure.paper is not None:
                paper = rows.setdefault(f"{figure.model}, paper", {})
                paper[figure.heldout] = f"{100 * figure.paper:.1f}"
        body = [[name, *(row.get(key, "") for key in columns)] for name, row in rows.items()]
        return Table(title, ["model", *columns.values()], body)

    def _means(self) -> Table:
        columns = {
            (held_out, metric): f"{side.lower()} {name}" if metric == "accuracy" else name
            for held_out, side in self._protocol.sides.items()
            for metric, name in self._protocol.metrics.items()
        }
        rows: dict[tuple[str, str], dict[tuple[bool, str], str]] = {}
        for figure in self._figures:
            if figure.heldout == MEAN:
                row = rows.setdefault((figure.row, str(figure.seeds)), {})
                row[figure.held_out, figure.metric] = _mean_and_spread(figure)
        body = [[*start, *(row.get(key, "") for key in columns)] for start, row in rows.items()]
        return Table("Means over the folds", ["model", self._repeats, *columns.values()], body)

    def _cue_losses(self) -> Table:
        rows = []
        kept, *changed = self._protocol.cues
        for model in self._summary.models:
            for held_out, side in self._protocol.sides.items():
                accuracy = {
                    figure.cue: 100 * figure.value
                    for figure in self._figures
                    if (figure.model, figure.heldout) == (model, MEAN)
                    and (figure.held_out, figure.metric) == (held_out, "accuracy")
                }
                if accuracy:
                    cells = [
                        f"{accuracy[c]:.1f} ({accuracy[c] - accuracy[kept]:+.1f})" for c in changed
                    ]
                    rows.append([f"{model}, {side.lower()}", f"{accuracy[kept]:.1f}", *cells])
        header = ["model", *(f"cue {cue}" for cue in self._protocol.cues)]
        return Table("Accuracy lost with the cue", header, rows)

    def _caption(self) -> str:
        record = self._records[0]
        caption = self._protocol.caption(record, self._summary.columns[True])
        if self._baseline:
            caption += " The intervals of the leads resample the seeds as well as the test pairs."
        if self._has_intervals:
            caption += " The 95% interval of a model's own figure resamples pairs and seeds."
        return f"{caption} Data manifest: {record.data['manifest_sha256'][:12]}."

    def _caption_and_note(self) -> str:
        if all(figure.learned_source for figure in self._figures):
            return self._caption()
        return (
            f"{self._caption()} {_NOT_LEARNED} marks a figure with a run that has not learned its "
            "source: on validation it was no better than always answering the larger class."
        )

    def markdown(self) -> str:
        """All tables as Markdown."""
        sections = (f"## {title}\n\n{table.markdown()}" for title, table in self.tables.items())
        return "\n".join([self._caption_and_note() + "\n", *sections])

    def latex(self) -> str:
        """All tables as LaTeX."""
        comment = "% " + " ".join(self._caption_and_note().split()) + "\n"
        return "\n".join([comment, *(table.latex() for table in self.tables.values())])

    def csv(self) -> str:
        """One figure or gain a row, as fractions."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(column.name for column in fields(Figure))
        writer.writerows(map(not_a_formula, astuple(row)) for row in self._figures + self._gains)
        return text.getvalue()

    def write(self, out: PathLike) -> None:
        """Write report.md, report.tex, report.csv, report.png and results.jsonl to a folder."""
        for ending, text in (("md", self.markdown()), ("tex", self.latex()), ("csv", self.csv())):
            write_text(Path(out, f"report.{ending}"), text)
        shown = [f for f in self._figures if f.held_out and f.metric == "accuracy"]
        plot_accuracy(shown, self._columns(True), Path(out, "report.png"))
        self._write_results(out)

    def _write_results(self, out: PathLike) -> None:
        write_results(out, self._records)


class DrawsReport(Report):
    """Each draw counts once, with the mean over its seeds. In the CSV, `seeds` counts draws."""

    _repeats = "draws"
    _summary: DrawsSummary

    def __init__(
        self, draws: Mapping[int, Sequence[Record]], directory: PathLike, order: Sequence[str] = ()
    ) -> None:
        for draw, records in draws.items():
            _refuse_mixing(records, Path(directory, str(draw)))
        self._draws = draws
        self._summarise(DrawsSummary, averaged_over_seeds(draws, directory), directory, order)

    def _more_tables(self) -> list[Table]:
        rows = []
        for model in self._summary.models:
            values = self._summary.by_draw(model, "accuracy")
            cells = [f"{100 * values[d]:.1f}" if d in values else "" for d in self._draws]
            rows.append([model, *cells])
        header = ["model", *(f"draw {draw}" for draw in self._draws)]
        return [Table(f"{self._protocol.tables()[True, 'accuracy']} by draw", header, rows)]

    def _caption(self) -> str:
        record = self._records[0]
        return (
            f"Percent, on the {record.split} splits of {len(self._draws)} draws, ± one standard "
            "deviation over draws. Brackets hold a 95% Student's t interval of the draws' gains, "
            f"which covers splits and seeds. Word vectors: {record.data['vectors']}."
        )

    def _write_results(self, out: PathLike) -> None:
        write_results(out, [record for records in self._draws.values() for record in records])


def _cell(figure: Figure) -> str:
    if figure.low is None or figure.high is None:
        return _mean_and_spread(figure)
    return f"{_mean_and_spread(figure)} [{100 * figure.low:.1f}, {100 * figure.high:.1f}]"


def _gain_cell(figure: Figure) -> str:
    if figure.low is None or figure.high is None:
        return _mean_and_spread(figure)
    return f"{100 * figure.value:+.1f} [{100 * figure.low:+.1f}, {100 * figure.high:+.1f}]"


def _mean_and_spread(figure: Figure) -> str:
    spread = "" if figure.deviation is None else f" ± {100 * figure.deviation:.1f}"
    return f"{100 * figure.value:.1f}{spread}{'' if figure.learned_source else _NOT_LEARNED}"


def _refuse_mixing(records: Sequence[Record], directory: PathLike) -> None:
    first_of_cell: dict[tuple[str, str], Record] = {}
    first_of_fold: dict[str, Record] = {}
    for record in records:
        same_cell = first_of_cell.setdefault((record.model, record.heldout), record)
        same_fold = first_of_fold.setdefault(record.heldout, record)
        difference: Optional[str] = None
        other = records[0]
        if record.data != other.data:
            difference = "data or word vectors" + (" or budget" if "budget" in record.data else "")
        elif (record.protocol, record.split) != (other.protocol, other.split):
            difference = "protocol or split"
        elif record.results[0]["source"] != same_fold.results[0]["source"]:
            difference, other = "source domains", same_fold
        elif record.config_sha256 != same_cell.config_sha256:
            difference, other = "config", same_cell
        if difference:
            raise InputError(
                f"differs in its {difference} from {other.path(directory)}, and a report does not "
                "mix them; run one of them again, or delete it",
                record.path(directory),
            )

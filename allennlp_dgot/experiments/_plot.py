"""A picture of the held-out accuracies."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from allennlp_dgot._files import replacing
from allennlp_dgot.experiments._summary import Figure


def plot_accuracy(figures: Sequence[Figure], titles: Mapping[str, str], path: Path) -> None:
    """One panel for each fold of `titles`, one row for each model."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure as Canvas

    rows = list(dict.fromkeys(figure.row for figure in figures))
    # A name with dollar signs is not a formula.
    with rc_context({"text.parse_math": False}):
        canvas = Canvas((2.5 + 2 * len(titles), 1.4 + 0.3 * len(rows)), 130, layout="constrained")
        panels = canvas.subplots(1, len(titles), sharex=True, sharey=True, squeeze=False)[0]
        for panel, (fold, title) in zip(panels, titles.items(), strict=True):
            shown = [figure for figure in figures if figure.heldout == fold]
            panel.errorbar(
                [100 * figure.value for figure in shown],
                [rows.index(figure.row) for figure in shown],
                xerr=[100 * (figure.deviation or 0) for figure in shown],
                fmt="o",
                markersize=4,
                label="measured, ± one standard deviation over seeds",
            )
            published = [(100 * f.paper, rows.index(f.row)) for f in shown if f.paper]
            if published:
                panel.plot(*zip(*published, strict=True), "x", label="paper")
            panel.set(title=title, xlabel="held-out accuracy (%)", ylim=(len(rows) - 0.5, -0.5))
            panel.grid(alpha=0.3)
        panels[0].set_yticks(range(len(rows)), rows)
        canvas.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
        with replacing(path) as temporary:
            canvas.savefig(temporary)

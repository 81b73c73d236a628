"""Scoring a table of any size."""

import logging
from array import array
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Optional, Union

from more_itertools import constrained_batches

from allennlp_dgot._files import PathLike, check_outputs
from allennlp_dgot._parallel import open_workers
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference._domain_profile import shipped_profile
from allennlp_dgot.inference._load import CalibrationLike, ModelLike, load
from allennlp_dgot.inference._progress import progress
from allennlp_dgot.inference._scorer import Scorer, only_english
from allennlp_dgot.inputs import BadRows, Cells, Choices, Pair, scan_with_cells, with_cells
from allennlp_dgot.statistics import classification_metrics
from allennlp_dgot.tables import BadRow, format_of, shown_name, write_table
from allennlp_dgot.text import is_foreign_sentence

logger = logging.getLogger(__name__)

_ROWS_AT_A_TIME = 2048
_CHARACTERS_AT_A_TIME = 4_000_000
_OUR_COLUMNS = {"score", "paraphrase", "line", "error"}
_FAR_SHARE = 0.3
_PAIRS_FOR_LANGUAGE = 200

_Row = tuple[Union[Pair, BadRow], Cells]


@dataclass(frozen=True)
class ScoreSummary:
    """What `score_file` did: how many rows it wrote, and how many were bad or had a label."""

    rows: int
    bad_rows: int
    labelled: int
    threshold: float
    metrics: dict[str, float]
    """Of the labelled rows; empty if there are none."""
    strange_share: Optional[float]
    """The share of texts unlike short English ones, for a model that was trained on those."""


def score_file(
    path: PathLike,
    out: Optional[PathLike] = None,
    model: ModelLike = None,
    *,
    calibration: CalibrationLike = None,
    columns: Optional[Choices] = None,
    format: Optional[str] = None,
    device: int = -1,
    encoding: Optional[str] = None,
    scheduler: Optional[str] = None,
) -> ScoreSummary:
    """Score each row of a table of pairs, and write the rows with their scores.

    A row gets `score` and `paraphrase`. A row that cannot be read gets `line` and `error`.

    Args:
        path: The table, or "-" for standard input.
        out: The file to write. The default is standard output.
        model: Anything that `load` takes. The default is `fast`.
        calibration: The result of `calibrate`, or its file. It replaces the threshold.
        columns: The name or number of the column for any of `text1`, `text2`, `label` and `id`.
        format: The output's format, in place of the one that its name implies.
        device: The number of a GPU, or -1 for the CPU.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.
        scheduler: The address of a Dask cluster that runs the model.

    Returns:
        The numbers of rows, and the metrics of those that have labels.

    Raises:
        InputError: The file is not a table of pairs, or the output cannot be written. Also if
            its pairs are not in English, and no model is named.

    Examples:
        >>> summary = score_file("pairs.csv", "scored.csv")
        >>> summary.rows, summary.bad_rows
        (20, 0)
    """
    check_outputs([out], [path, model, calibration])
    format = format_of(out, format)
    bad = BadRows(path)
    rows = bad.noted(scan_with_cells(path, None, columns, encoding=encoding), lambda row: row[0])
    batches = constrained_batches(
        rows, _CHARACTERS_AT_A_TIME, _ROWS_AT_A_TIME, get_len=_characters, strict=False
    )
    # A mistake in the file should not wait for the model.
    batches = chain([next(batches)], batches)
    scorer = load(model, calibration=calibration, device=device)
    scores, labels = array("d"), array("b")
    strange = 0

    sent: deque[tuple[_Row, ...]] = deque()

    def tasks() -> Iterator[list[Pair]]:
        for batch in batches:
            sent.append(batch)
            pairs = [row for row, _ in batch if isinstance(row, Pair)]
            if model is None and calibration is None:
                _refuse_other_languages(pairs, path)
            yield pairs

    def answers() -> Iterator[dict[str, Any]]:
        nonlocal strange
        with open_workers(scheduler) as workers, progress("Scoring", "rows") as bar:
            task = partial(_scores, scorer, bar if workers.is_here else False)
            for part in workers.map(task, tasks()):
                batch, scored = sent.popleft(), iter(part)
                bar.update(0 if workers.is_here else len(part))
                pairs = [row for row, _ in batch if isinstance(row, Pair)]
                if scorer.knows_standard_domains:
                    texts = (text for pair in pairs for text in (pair.text1, pair.text2))
                    strange += sum(map(shipped_profile().is_far, texts))
                for row, cells in batch:
                    if isinstance(row, BadRow):
                        yield with_cells(row.as_record(), cells, _OUR_COLUMNS)
                        continue
                    score = next(scored)
                    if row.label is not None:
                        scores.append(score)
                        labels.append(row.label)
                    answer = {"id": row.id, "score": score, "paraphrase": score >= scorer.threshold}
                    yield with_cells(answer, cells, _OUR_COLUMNS)

    write_table(out, answers(), format)
    share = strange / (2 * (bad.rows - bad.count)) if scorer.knows_standard_domains else None
    if share is not None and share >= _FAR_SHARE:
        logger.warning(
            "Warning: %.0f%% of the texts look far from the training domains, which are short "
            "English texts. Label some pairs, and run `dgot calibrate`.",
            100 * share,
        )
    # With one class, accepting or refusing everything would look perfect.
    has_both = len(set(labels)) > 1
    metrics = classification_metrics(scores, labels, scorer.threshold) if has_both else {}
    return ScoreSummary(bad.rows, bad.count, len(labels), scorer.threshold, metrics, share)


def _refuse_other_languages(pairs: list[Pair], path: PathLike) -> None:
    """The default model would score them all the same, and wrongly."""
    sample = pairs[:: len(pairs) // _PAIRS_FOR_LANGUAGE + 1]
    foreign = [p for p in sample if is_foreign_sentence(p.text1) or is_foreign_sentence(p.text2)]
    if len(foreign) > _FAR_SHARE * len(sample):
        cause = only_english("the pairs are", "the default model").removesuffix(".")
        raise InputError(cause, shown_name(path), foreign[0].line)


def _scores(scorer: Scorer, bar: Any, pairs: list[Pair]) -> list[float]:
    return scorer.score(pairs, bar)


def _characters(row: _Row) -> int:
    return sum(len(str(cell)) for cell in row[1].values())

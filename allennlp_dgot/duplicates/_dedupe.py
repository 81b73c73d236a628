"""Finding the duplicates in a list of texts, or between it and a bank or an index."""

import dataclasses
import logging
from functools import partial
from typing import Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._job import Job
from allennlp_dgot.duplicates._list import TextList, Texts, read_lists
from allennlp_dgot.duplicates._match import match_run
from allennlp_dgot.duplicates._options import Options, scorer_for
from allennlp_dgot.duplicates._result import Duplicates
from allennlp_dgot.duplicates._run import Run
from allennlp_dgot.duplicates._schema import ColumnNames, Schema
from allennlp_dgot.duplicates._work import Work, working
from allennlp_dgot.duplicates.editing.corrections import Corrections, CorrectionsLike
from allennlp_dgot.duplicates.grouping.against import BankGrouping
from allennlp_dgot.duplicates.grouping.grouping import Grouping
from allennlp_dgot.duplicates.grouping.within import ListGrouping
from allennlp_dgot.duplicates.index.grouping import IndexGrouping
from allennlp_dgot.duplicates.index.index import Index, version_for_index
from allennlp_dgot.duplicates.index.opening import (
    index_settings,
    opened_index,
    schema_for_index,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import CalibrationLike, ModelLike
from allennlp_dgot.inputs import Choices, share_a_path

logger = logging.getLogger(__name__)


def dedupe(
    texts: Texts,
    model: ModelLike = None,
    *,
    on: ColumnNames = None,
    block: ColumnNames = None,
    level: Optional[str] = None,
    corrections: CorrectionsLike = None,
    against: Optional[Texts] = None,
    index: Optional[PathLike] = None,
    replace: bool = False,
    min_score: Optional[float] = None,
    scores: Optional[str] = None,
    candidates: Optional[int] = None,
    calibration: CalibrationLike = None,
    columns: Optional[Choices] = None,
    against_columns: Optional[Choices] = None,
    lines: bool = False,
    device: int = -1,
    encoding: Optional[str] = None,
    rereads: Optional[float] = None,
    scheduler: Optional[str] = None,
    work: Optional[PathLike] = None,
) -> Duplicates:
    """Find the duplicates in a list, or between it and a bank or an index.

    Args:
        texts: A file, a folder, a list of `Path`s, a list of texts whose indices are the ids, a
            mapping from ids to texts, a frame, a Series or a Hugging Face `Dataset`.
        model: Anything that `load` takes. The default is `fast`.
        on: The columns to compare, as in `["title", "price:number"]`. A list then holds a mapping
            for each row.
        block: Only rows that agree in these columns are compared.
        level: `same` by default, `topic`, or `exact` or `near`, which need no model.
        against: A bank of the same kinds as `texts`, which are then compared only with it.
        index: The folder of an index. The texts are checked against it, and added to it.
        replace: In the index, a text takes the place of another that has its id.
        columns: The name or number of the column for any of `text` and `id`.
        against_columns: The same for the bank.
        min_score: The threshold on a pair's score. The default is 0.5. If it is given, `kept`
            has one row of each group, with no proof that the others add nothing.
        corrections: A file, or records with `text1`, `text2` and `label`, that overrule the scores.
        scores: `list` scores a pair in the light of the other texts, and `model` by itself.
        candidates: How many pairs each text gets, on average.
        rereads: The most pairs for each text that the paraphrase model checks.
        calibration: The result of `calibrate`, or its file. It replaces the threshold.
        lines: Take each line of a file as one text.
        device: The number of a GPU, or -1 for the CPU.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.
        scheduler: The address of a Dask cluster that runs the model.
        work: A folder that keeps the encodings, so that a stopped call can resume.

    Returns:
        The groups, the duplicate pairs, and the rows to keep.

    Raises:
        InputError: The table has no text column, or two options contradict each other.

    Examples:
        >>> found = dedupe(["How do I pay?", "Where is the station?", "How can I pay?"])
        >>> [row["group"] for row in found.groups]
        [1, 2, 1]
    """
    if against is not None and index is not None:
        raise InputError("give --against or --index, not both")
    if replace and index is None:
        raise InputError("--replace changes the texts of an index; give --index too")
    if against_columns and against is None:
        raise InputError("--against-column names a column of the bank; give --against too")
    scores = scores or (None if calibration is None else "model")
    options = Options(level or "same", scores, candidates, rereads, min_score)
    if against is not None and options.level == "topic":
        raise InputError("--level topic groups one list; for topics that last, use --index")
    if index is not None and options.compares_spelling:
        raise InputError(
            f"an index needs a model; with --level {level} give the earlier rows as --against"
        )
    schema = Schema.parse(on, block)
    if index is not None and (settings := index_settings(index)):
        schema = schema_for_index(settings, schema, index)
        if model is None and calibration is None:
            # An index knows its model, which need not be the default one.
            model = Index.load(index).scorer
        elif calibration is None:
            model = version_for_index(model, settings["model"])
    tables = [
        (texts, columns),
        *([] if against is None else [(against, against_columns or columns)]),
    ]
    lists, schema = read_lists(
        tables, schema, lines=lines, encoding=encoding, longest=options.longest_text
    )
    new, bank = lists[0], None if against is None else lists[1]
    # One file may still give the two of them different columns.
    if bank and share_a_path(texts, against) and bank.numbers.keys() <= new.numbers.keys():
        raise InputError("the bank is the list itself; to compare its rows, leave out --against")
    answers = Corrections(corrections, *(each.numbers for each in lists))
    options = dataclasses.replace(options, schema=schema, has_own_score=min_score is not None)
    scorer = scorer_for(options, model, calibration, device)
    if min_score is None and calibration is not None and scores == "model":
        options = dataclasses.replace(options, min_score=scorer().threshold)
    new.warn_of_placeholders()
    grouping: Grouping
    with working(
        scorer, [text for each in lists for text in each.texts], scheduler, work
    ) as running:
        if index is not None:
            opened = opened_index(index, scorer(), options, level)
            added = opened._add(new, options, running, answers, replace=replace)
            grouping = IndexGrouping(new, added, answers)
        elif bank is not None:
            grouping = BankGrouping(match_run(running, options, new, bank).result(answers))
        else:
            grouping = dedupe_run(running, options, new).result(answers)
    if index is None:
        grouping.warn_of_unused_corrections()
    found = Duplicates(grouping)
    if found.capped:
        logger.warning("%d texts may have more duplicates; raise --candidates.", found.capped)
    return found


def dedupe_run(work: Work, options: Options, new: TextList) -> Run[ListGrouping]:
    return Run(work, options, Job(new.texts), partial(ListGrouping.of_scores, new))

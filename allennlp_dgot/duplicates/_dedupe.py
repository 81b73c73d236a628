"""Finding the duplicates in a list of texts, or between it and a bank or an index."""

import logging
from typing import Any, Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.corpora import Choices
from allennlp_dgot.duplicates._bank import BankDuplicates
from allennlp_dgot.duplicates._corrections import Corrections, CorrectionsLike
from allennlp_dgot.duplicates._indexed import IndexedDuplicates, existing_index, opened_index
from allennlp_dgot.duplicates._list import TextList, Texts
from allennlp_dgot.duplicates._method import Method
from allennlp_dgot.duplicates._result import Duplicates, checked_score
from allennlp_dgot.duplicates._work import working
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import CalibrationLike, ModelLike, load

logger = logging.getLogger(__name__)


def dedupe(
    texts: Texts,
    model: ModelLike = None,
    *,
    level: Optional[str] = None,
    corrections: CorrectionsLike = None,
    against: Optional[Texts] = None,
    index: Optional[PathLike] = None,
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
    """Duplicates among `texts`, or between them and the bank `against` or the folder `index`.

    Each is a file, a list whose indices are the ids, a mapping from ids, a frame or a Series.
    `level` is "same" by default, or "topic". `corrections` is a file, or records with `text1`,
    `text2` and `label`. The other arguments are `dgot dedupe`'s flags: see docs/duplicates.md.

    >>> found = dedupe(["How do I pay?", "Where is the station?", "How can I pay?"])
    >>> [row["group"] for row in found.groups]
    [1, 2, 1]
    """
    checked_score(min_score)
    if against is not None and index is not None:
        raise InputError("give --against or --index, not both")
    if against_columns and against is None:
        raise InputError("--against-column names a column of the bank; give --against too")
    scores = scores or (None if calibration is None else "model")
    method = Method(level or "same", scores, candidates, rereads)
    reading: dict[str, Any] = {"lines": lines, "encoding": encoding}
    new = TextList(texts, columns, **reading)
    bank = None if against is None else TextList(against, against_columns or columns, **reading)
    answers = Corrections(corrections)
    if index is not None and model is None and calibration is None:
        # An index knows its model, which need not be the default one.
        known = existing_index(index, None)
        model = None if known is None else known.scorer.origin[0]  # type: ignore[index]
    scorer = load(model, calibration=calibration, device=device)
    count = method.count(len(new.texts))
    if min_score is None and calibration is not None and scores == "model":
        min_score = scorer.threshold
    found: Duplicates
    with working(scorer, new.texts + (bank.texts if bank else []), scheduler, work) as job:
        if index is not None:
            kept = opened_index(index, scorer, method, min_score, level)
            added = kept._add(new, job, method, answers, min_score)
            found = IndexedDuplicates(new, added, answers, count)
        else:
            graph, least = (
                method.between(job, new.texts, bank.texts, both_ways=False)
                if bank
                else method.graph(job, new.texts, job.vectors(new.texts))
            )
            parts = new, graph, least if min_score is None else min_score, answers, count
            found = BankDuplicates(bank, *parts) if bank else Duplicates(*parts)
    if found.capped:
        logger.warning("%d texts may have more duplicates; raise --candidates.", found.capped)
    return found

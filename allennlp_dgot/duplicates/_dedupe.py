"""Finding the duplicates in a list of texts, or between it and a bank or an index."""

import logging
from typing import Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.corpora import Choices
from allennlp_dgot.duplicates._bank import BankDuplicates
from allennlp_dgot.duplicates._corrections import Corrections, CorrectionsLike
from allennlp_dgot.duplicates._list import TextList, Texts
from allennlp_dgot.duplicates._method import Method
from allennlp_dgot.duplicates._result import Duplicates, checked_score
from allennlp_dgot.duplicates._work import working
from allennlp_dgot.inference import CalibrationLike, ModelLike, load

logger = logging.getLogger(__name__)


def dedupe(
    texts: Texts,
    model: ModelLike = None,
    *,
    level: Optional[str] = None,
    corrections: CorrectionsLike = None,
    against: Optional[Texts] = None,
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
    """Duplicates among `texts`, or between them and the bank `against`.

    Each is a file, a list whose indices are the ids, a mapping from ids, a frame or a Series.
    `level` is "same" by default, or "topic". `corrections` is a file, or records with `text1`,
    `text2` and `label`. The other arguments are `dgot dedupe`'s flags: see docs/duplicates.md.

    >>> found = dedupe(["How do I pay?", "Where is the station?", "How can I pay?"])
    >>> [row["group"] for row in found.groups]
    [1, 2, 1]
    """
    checked_score(min_score)
    scores = scores or (None if calibration is None else "model")
    method = Method(level or "same", scores, candidates, rereads)
    reading = {"lines": lines, "encoding": encoding}
    new = TextList(texts, columns, **reading)
    bank = None if against is None else TextList(against, against_columns or columns, **reading)
    answers = Corrections(corrections)
    scorer = load(model, calibration=calibration, device=device)
    with working(scorer, new.texts + (bank.texts if bank else []), scheduler, work) as job:
        if bank:
            graph, least = method.between(job, new.texts, bank.texts, both_ways=False)
        else:
            graph, least = method.graph(job, new.texts, job.vectors(new.texts))
    count = method.count(len(new.texts))
    parts = new, graph, least if min_score is None else min_score, answers, count
    found = BankDuplicates(bank, *parts) if bank else Duplicates(*parts)
    if found.capped:
        logger.warning("%d texts may have more duplicates; raise --candidates.", found.capped)
    return found

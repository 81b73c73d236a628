"""Finding the duplicates in a list of texts, or between two lists."""

import logging
from typing import Optional

from allennlp_dgot.corpora import Choices
from allennlp_dgot.duplicates._bank import BankDuplicates
from allennlp_dgot.duplicates._candidates import Candidates
from allennlp_dgot.duplicates._corrections import Corrections, CorrectionsLike
from allennlp_dgot.duplicates._groups import Graph
from allennlp_dgot.duplicates._list import TextList, Texts
from allennlp_dgot.duplicates._result import Duplicates, checked_score
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import CalibrationLike, ModelLike, load

logger = logging.getLogger(__name__)


def dedupe(
    texts: Texts,
    model: ModelLike = None,
    *,
    level: str = "same",
    corrections: CorrectionsLike = None,
    against: Optional[Texts] = None,
    min_score: Optional[float] = None,
    candidates: int = 20,
    calibration: CalibrationLike = None,
    columns: Optional[Choices] = None,
    against_columns: Optional[Choices] = None,
    lines: bool = False,
    device: int = -1,
    encoding: Optional[str] = None,
    rereads: Optional[float] = None,
) -> Duplicates:
    """Duplicates among `texts`, or between them and the bank `against`.

    Each is a file, a list whose indices are the ids, a mapping from ids, or a frame. `candidates`
    near pairs are scored for each text, on average. `min_score` replaces the model's threshold.
    Of those pairs `fast` rereads the closest: `rereads` for each text, and at least 2,000.
    """
    checked_score(min_score)
    if candidates < 1:
        raise InputError("--candidates must be at least 1")
    if not 0 <= (rereads or 0) < 1e6:
        raise InputError("--rereads is a number of pairs for each text, such as 5")
    if level not in ("same", "topic"):
        raise InputError("--level is same or topic")
    reading = {"lines": lines, "encoding": encoding}
    new = TextList(texts, columns, **reading)
    bank = None if against is None else TextList(against, against_columns or columns, **reading)
    answers = Corrections(corrections)
    scorer = load(model, calibration=calibration, device=device)
    least = scorer.threshold / (1 if level == "same" else 3) if min_score is None else min_score
    everything, size = new.texts + (bank.texts if bank else []), len(new.texts)
    scored = Candidates(scorer, everything, size if bank else None, candidates, least, rereads)
    parts = new, Graph(len(everything), *scored.ranked(0)), least, answers, candidates
    found = BankDuplicates(bank, *parts) if bank else Duplicates(*parts)
    if found.capped:
        logger.warning("%d texts may have more duplicates; raise --candidates.", found.capped)
    return found

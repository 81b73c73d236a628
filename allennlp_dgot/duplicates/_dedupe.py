"""Finding the duplicates in a list of texts, or between two lists."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
from typing import Any, Optional, Union

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.corpora import BadRow, Choices, Text, frame_texts, scan_texts, tidy
from allennlp_dgot.duplicates._candidates import Candidates
from allennlp_dgot.duplicates._groups import complete_groups
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import BadRows, CalibrationLike, ModelLike, as_pair, load, with_cells

logger = logging.getLogger(__name__)

Texts = Union[PathLike, Iterable[str], Mapping[Any, str]]

_OUR_COLUMNS = {"text", "group", "duplicate_of", "duplicate_text", "score", "line", "error"}


class _List:
    """A list of texts, in which identical ones are one distinct text with several copies."""

    def __init__(self, texts: Any, columns: Optional[Choices], **reading: Any) -> None:
        if isinstance(texts, (str, os.PathLike)):
            self.rows = list(BadRows(texts).noted(scan_texts(texts, columns=columns, **reading)))
        elif hasattr(texts, "columns") or hasattr(texts, "to_frame"):
            self.rows = list(BadRows("the frame").noted(frame_texts(texts, columns)))
        elif not isinstance(texts, Iterable):
            raise InputError("give a file, a list of texts, or a frame")
        else:
            items = texts.items() if isinstance(texts, Mapping) else enumerate(texts)
            self.rows = [
                Text(str(key), as_pair((text, text), place).text1)
                for place, (key, text) in enumerate(items, 1)
            ]
        copies: dict[str, list[Text]] = {}
        for row in self.rows:
            if isinstance(row, Text):
                copies.setdefault(tidy(row.text), []).append(row)
        if not copies:
            raise InputError("give at least one text")
        self.texts, self.copies = list(copies), list(copies.values())
        self.numbers = {text: number for number, text in enumerate(self.texts)}
        ids = [row.id for row in self.rows if isinstance(row, Text)]
        if len(set(ids)) < len(ids):
            logger.warning("Some texts share an id; --column id= numbers them by line instead.")


@dataclass(frozen=True)
class Duplicates:
    """What `dedupe` found."""

    groups: list[dict[str, Any]]
    """A row for each text, in order: `id`, `text`, `group` and the user's other columns."""
    min_score: float
    capped: int
    """The number of texts with as many duplicates as candidates, which may have more."""
    _ranked: Callable[[float], Iterator[dict[str, Any]]]
    _table: Callable[[], list[dict[str, Any]]]

    @property
    def table(self) -> list[dict[str, Any]]:
        """`groups`, with the text and id columns also under the user's own headers."""
        return self._table()

    def iter_pairs(self, min_score: Optional[float] = None) -> Iterator[dict[str, Any]]:
        """`id1`, `id2` and `score`, best first. Against a bank, `id2` is the bank's.

        With a `min_score` of 0 these are all the candidates.
        """
        return self._ranked(self.min_score if min_score is None else min_score)

    @property
    def pairs(self) -> list[dict[str, Any]]:
        return list(self.iter_pairs())


def dedupe(
    texts: Texts,
    model: ModelLike = None,
    *,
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
    if candidates < 1 or not 0 <= (min_score or 0) <= 1:
        raise InputError("--candidates must be at least 1, and --min-score between 0 and 1")
    if not 0 <= (rereads or 0) < 1e6:
        raise InputError("--rereads is a number of pairs for each text, such as 5")
    reading = {"lines": lines, "encoding": encoding}
    new = _List(texts, columns, **reading)
    bank = None if against is None else _List(against, against_columns or columns, **reading)
    scorer = load(model, calibration=calibration, device=device)
    least = scorer.threshold if min_score is None else min_score
    size, copies = len(new.texts), new.copies + (bank.copies if bank else [])
    everything = new.texts + (bank.texts if bank else [])
    scored = Candidates(scorer, everything, size if bank else None, candidates, least, rereads)
    if scored.capped:
        logger.warning("%d texts may have more duplicates; raise --candidates.", scored.capped)
    if max(map(len, copies)) > candidates:
        logger.warning("Past %d identical texts, a copy is paired with only one.", candidates)

    links, scores = scored.ranked(least)
    if bank:
        answers = _best_matches(size, links, scores, copies)
    else:
        groups = complete_groups(size, links, lambda pairs: scored.score(pairs) >= least)
        answers = [{"group": group} for group in groups]
    scored.forget_texts()
    return Duplicates(
        _rows(new, answers),
        least,
        scored.capped,
        partial(_ranked_pairs, scored, copies, candidates, not bank),
        partial(_rows, new, answers, own=True),
    )


def _best_matches(
    size: int, links: np.ndarray, scores: np.ndarray, copies: Sequence[list[Text]]
) -> list[dict[str, Any]]:
    """New texts share a group if the bank's best text for them is the same."""
    nothing = dict.fromkeys(("duplicate_of", "duplicate_text", "score"))
    answers: list[dict[str, Any]] = [{"group": number, **nothing} for number in range(size)]
    for (number, match), score in zip(links[::-1].tolist(), scores[::-1].tolist(), strict=True):
        original = copies[match][0]
        answers[number] = {
            "group": match,
            "duplicate_of": original.id,
            "duplicate_text": original.text,
            "score": score,
        }
    return answers


def _rows(texts: _List, answers: list[dict[str, Any]], own: bool = False) -> list[dict[str, Any]]:
    """Groups are numbered from 1 in the order of their first rows."""
    numbers: dict[int, int] = {}
    rows = []
    for row in texts.rows:
        cells = row.own_cells if own else row.cells
        if isinstance(row, BadRow):
            rows.append(with_cells(row.as_record(), cells, _OUR_COLUMNS))
            continue
        answer = answers[texts.numbers[tidy(row.text)]]
        group = numbers.setdefault(int(answer["group"]), len(numbers) + 1)
        ours = {"id": row.id, "text": row.text, **answer, "group": group}
        rows.append({"id": row.id, "text": row.text, **with_cells(ours, cells, _OUR_COLUMNS)})
    return rows


def _ranked_pairs(
    scored: Candidates, copies: Sequence[list[Text]], most: int, within: bool, least: float
) -> Iterator[dict[str, Any]]:
    def records(pairs: Iterable[tuple[Text, Text]], score: float) -> Iterator[dict[str, Any]]:
        return ({"id1": one.id, "id2": other.id, "score": score} for one, other in pairs)

    links, scores = scored.ranked(least)
    for same in copies if within else ():
        yield from records(combinations(same[:most], 2), 1.0)
        yield from records(product(same[:1], same[most:]), 1.0)
    for (one, other), score in zip(links.tolist(), scores.tolist(), strict=True):
        yield from records(product(copies[one][:most], copies[other][:most]), score)
        if not within:
            yield from records(product(copies[one][most:], copies[other][:1]), score)

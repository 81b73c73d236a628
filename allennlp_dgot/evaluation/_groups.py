"""Scoring the output of `dedupe` or `match` against the true entities."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Optional

from allennlp_dgot._files import PathLike, write_json
from allennlp_dgot.errors import InputError
from allennlp_dgot.evaluation._truth import (
    Record,
    TableLike,
    Truth,
    category,
    cell,
    name_of,
    records_of,
    truth_in_column,
    truth_in_table,
)
from allennlp_dgot.inputs import as_number, no_such_column, simplified

logger = logging.getLogger(__name__)

_FORMAT_VERSION = 1
_ROWS_SHOWN, _CHARACTERS_SHOWN = 3, 100


@dataclass(frozen=True)
class Mistake:
    pairs: int
    """How many wrong or missed pairs it makes."""
    rows: list[str]
    """Some of the rows in it, each as its id and its text."""


@dataclass(frozen=True)
class GroupEvaluation:
    """Groups are counted by the pairs of rows within them, and matches one by one."""

    precision: float
    recall: float
    f1: float
    found: int
    right: int
    true: int
    wrong: list[Mistake]
    """The groups that join most rows of different entities, or the surest wrong matches."""
    missed: list[Mistake]
    """The entities that are split the most, or rows that did not get their partner."""

    def save(self, path: PathLike) -> None:
        """As JSON."""
        write_json(path, {"format_version": _FORMAT_VERSION, **asdict(self)})

    def __str__(self) -> str:
        lines = [
            f"precision {self.precision:6.1%}  ({self.right:,} of {self.found:,} pairs are right)",
            f"recall    {self.recall:6.1%}  ({self.right:,} of {self.true:,} true pairs are found)",
            f"F1        {self.f1:6.1%}",
        ]
        for title, mistakes in (("Wrongly joined", self.wrong), ("Missed", self.missed)):
            lines += [f"\n{title}:"] if mistakes else []
            for mistake in mistakes:
                lines.append(f"  {mistake.pairs:,} pair{'s' * (mistake.pairs != 1)}")
                lines += [f"    {row}" for row in mistake.rows]
        return "\n".join(lines)


def evaluate_groups(
    output: TableLike,
    truth: TableLike,
    *,
    second: Optional[TableLike] = None,
    mistakes: int = 5,
    encoding: Optional[str] = None,
) -> GroupEvaluation:
    """Measure the result of `dedupe` or `match` against the truth.

    Args:
        output: The result, as a file, a frame or records.
        truth: The column of `output` that holds each row's entity, a table with `id` and `entity`,
            or a table of the true pairs as `id1` and `id2`.
        second: The second table of a match. With a column as `truth`, recall needs it, since
            `output` lacks those of its rows that nothing matched.
        mistakes: How many mistakes of each kind are kept.
        encoding: The files' encoding, if it is neither Unicode nor Windows-1252.

    Returns:
        Precision, recall and F1, and the worst mistakes.

    Raises:
        InputError: `output` is of neither command, or `truth` names none of its rows.

    Examples:
        >>> rows = [{"id": n, "group": n // 2, "entity": "aaab"[n]} for n in range(4)]
        >>> found = evaluate_groups(rows, "entity")
        >>> found.right, found.found, found.true
        (1, 2, 3)
    """
    name = name_of(output)
    if mistakes < 0:
        raise InputError("--mistakes is a number from 0")
    rows = [row for row in records_of(output, encoding) if not cell(row, "error")]
    headers = list(dict.fromkeys(header for row in rows for header in row))
    is_bank = "duplicate_of" in headers and "index_id" not in headers
    partner = "match_id" if "match_id" in headers else "duplicate_of" if is_bank else None
    if "id" not in headers or not (partner or "group" in headers):
        raise InputError("--truth is for the output of dedupe or match, and this is none", name, 1)
    if isinstance(truth, str) and (header := _column_named(truth, headers)):
        if header == "group":
            raise InputError("the column group is the answer of dedupe; name the true one", name, 1)
        known = truth_in_column(rows, header, partner, second, encoding)
    elif isinstance(truth, str) and not os.path.exists(truth):
        raise InputError(f"{no_such_column(truth, headers)}, and no such file", name, 1)
    else:
        known = truth_in_table(truth, rows, partner, encoding)
    judged = [(row, entity) for row, entity in zip(rows, known.of_rows, strict=True) if entity]
    if len(judged) < len(rows):
        logger.warning("%d rows have no true entity, and are left out.", len(rows) - len(judged))
    found, right, true, wrong, missed = (
        _of_matches(judged, known, partner) if partner else _of_groups(judged)
    )
    if not true:
        raise InputError("by this truth no two rows are the same; check its ids and its column")
    figures = right / found if found else 0.0, right / true, 2 * right / (found + true)
    return GroupEvaluation(*figures, found, right, true, wrong[:mistakes], missed[:mistakes])


_Judged = Sequence[tuple[Record, str]]
"""Rows of the output, each with its true entity."""
_Counts = tuple[int, int, int, list[Mistake], list[Mistake]]


def _column_named(wanted: str, headers: Sequence[str]) -> Optional[str]:
    """The user's own column of one of our names stands in the output under another."""
    alike = {simplified(header): header for header in headers}
    for name in (f"input_{wanted}", wanted):
        if name in headers:
            return name
        if simplified(name) in alike and not os.path.exists(wanted):
            return alike[simplified(name)]
    return None


def _of_groups(judged: _Judged) -> _Counts:
    rows, entities = [row for row, _ in judged], [entity for _, entity in judged]
    # A row without a group is in one of its own.
    groups = [category(row.get("group")) or f"row {place}" for place, row in enumerate(rows)]
    right = _pairs_within(zip(groups, entities, strict=True))
    wrong, missed = _mixed(rows, groups, entities), _mixed(rows, entities, groups)
    return _pairs_within(groups), right, _pairs_within(entities), wrong, missed


def _pairs_within(labels: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(labels).values())


def _mixed(rows: Sequence[Record], outer: Sequence[str], inner: Sequence[str]) -> list[Mistake]:
    """The sets of `outer` that hold several of `inner`, worst first, with a row of each."""
    parts: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for row, whole, part in zip(rows, outer, inner, strict=True):
        parts[whole][part].append(row)
    found = []
    for own in (sorted(each.values(), key=len, reverse=True) for each in parts.values()):
        if len(own) > 1:
            pairs = (sum(map(len, own)) ** 2 - sum(len(part) ** 2 for part in own)) // 2
            found.append(Mistake(pairs, [_shown(part[0]) for part in own[:_ROWS_SHOWN]]))
    return sorted(found, key=lambda mistake: -mistake.pairs)


def _of_matches(judged: _Judged, truth: Truth, partner: str) -> _Counts:
    theirs = set(truth.of_second.values())
    if not truth.has_second_table:
        if not theirs:
            raise InputError("the entities of the second table are needed; give that file too")
        logger.warning("Recall takes each row to have a partner; give the second table's file too.")
    text, right, true, wrong, missed = f"{partner.partition('_')[0]}_text", 0, 0, [], []
    for row, entity in sorted(judged, key=lambda each: -(as_number(each[0].get("score")) or 0)):
        chosen = cell(row, partner)
        has_partner = entity in theirs or not truth.has_second_table
        true += has_partner
        if truth.of_second.get(chosen) == entity:
            right += 1
        elif chosen:
            wrong.append(Mistake(1, [_shown(row), _shown(row, partner, text)]))
        elif has_partner:
            missed.append(Mistake(1, [_shown(row)]))
    return right + len(wrong), right, true, wrong, missed


def _shown(row: Record, id_header: str = "id", text_header: str = "text") -> str:
    text = " ".join(cell(row, text_header).split())
    shown = text if len(text) <= _CHARACTERS_SHOWN else f"{text[: _CHARACTERS_SHOWN - 1]}…"
    return f"{cell(row, id_header)}: {shown}"

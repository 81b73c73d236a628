"""Graded similarity and entailment: STS-B, SNLI and MultiNLI, in the layouts that they come in."""

import logging
import math
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs._columns import (
    Choices,
    checked_choices,
    column_for,
    has_texts,
    how_to_choose,
    no_texts,
    simplified,
)
from allennlp_dgot.inputs._pair import DebatablePair, Pair, Skippable, abridged, as_text
from allennlp_dgot.inputs._records import Scanned, Schema
from allennlp_dgot.tables import BadRow, Header, NoHeaderError, Row, read_table, shown_name

logger = logging.getLogger(__name__)

_TOP_GRADE = 5
_GRADE = re.compile(r"[0-5](\.\d*)?")
# Some rows name their sources in two more cells.
_STS_BENCHMARK = [
    "genre",
    "filename",
    "year",
    "old_index",
    "score",
    "sentence1",
    "sentence2",
    "source1",
    "source2",
]
_RELATIONS = {"entailment": 1, "neutral": 0, "contradiction": 0, "not_entailment": 0}
_HUB_RELATIONS = {"0": "entailment", "1": "neutral", "2": "contradiction", "-1": "-"}


def _grade(text: str, cells: Mapping[str, Any]) -> Optional[float]:
    with suppress(ValueError):
        if 0 <= float(text) <= _TOP_GRADE:
            return float(text) / _TOP_GRADE
    raise InputError(f"a grade is a number from 0 to {_TOP_GRADE}, not {abridged(text)}")


def _relation(text: str, cells: Mapping[str, Any]) -> Optional[float]:
    # Under any other header, a 1 could as well mean entailment.
    name = _HUB_RELATIONS.get(text, text) if {"premise", "label"} <= cells.keys() else text
    if name == "-":
        raise DebatablePair
    if name.lower() not in (*_RELATIONS, "hidden"):
        raise InputError(
            f"the relation {abridged(text)} is not understood; write entailment, neutral or "
            "contradiction, or read labels of 1 and 0 with the sentence_pairs reader"
        )
    return _RELATIONS.get(name.lower())


def _named(name: str, names: Sequence[str]) -> list[str]:
    return [each for each in names if simplified(each) == simplified(name)]


def _sts_header(cells: list[str]) -> Optional[Header]:
    if 7 <= len(cells) <= 9 and cells[3].isdecimal() and _GRADE.fullmatch(cells[4]):
        return Header(_STS_BENCHMARK, is_data=True, literal_quotes=True)
    if len(cells) == 3 and _GRADE.fullmatch(cells[2].strip()):
        return Header(("sentence1", "sentence2", "score"), is_data=True)
    return None


@dataclass(frozen=True)
class Task:
    """How one task's files are read. Their pairs have a label from 0 to 1."""

    domain: str
    """Of rows that state neither a domain nor a genre."""
    label_columns: Sequence[str]
    """The first of these that a table has holds its labels."""
    label: Callable[[str, Mapping[str, Any]], Optional[float]]
    headless: Callable[[list[str]], Optional[Header]] = lambda cells: None

    def scan(
        self, path: PathLike, columns: Optional[Choices] = None
    ) -> Iterator[Union[Pair, BadRow]]:
        """Every row, labelled or not, good or bad."""
        for row in self._scan(path, checked_choices(columns)):
            yield row.row if isinstance(row, Skippable) else row

    def read(self, path: PathLike, columns: Optional[Choices] = None) -> Iterator[Pair]:
        """The labelled pairs. Debatable and empty ones are counted in a warning, as elsewhere."""
        name, highest = shown_name(path), -math.inf
        skipped: Counter[str] = Counter()
        for row in self._scan(path, checked_choices(columns)):
            if isinstance(row, Skippable):
                skipped[row.reason] += 1
            elif isinstance(row, BadRow):
                raise InputError(row.error, name, row.line)
            elif row.label is None:
                raise InputError(
                    "the pair has no label, so it can only be predicted; give one in a column "
                    f"named {self.label_columns[0]}, or choose with {how_to_choose('label')}",
                    name,
                    row.line,
                )
            else:
                highest = max(highest, row.label)
                yield row
        if highest < 0:
            raise InputError("every pair is debatable or has an empty text; give another", name)
        if 0 < highest <= 1 / _TOP_GRADE:
            advice = "no grade is above 1; read grades from 0 to 1 with soft_labels"
            logger.warning("%s: %s", os.fspath(name), advice)
        for reason, count in sorted(skipped.items()):
            logger.warning("%s: skipped %d %s", os.fspath(name), count, reason)

    def _scan(self, path: PathLike, choices: Mapping[str, str]) -> Iterator[Scanned]:
        def find_header(cells: list[str]) -> Optional[Header]:
            if not has_texts(cells, choices):
                return self.headless(cells)
            # The publishers' own tables never quote.
            is_published = not {"old_index", "sentence1_parse"}.isdisjoint(cells)
            return Header(cells, literal_quotes=is_published)

        @lru_cache(maxsize=64)
        def reading(names: tuple[str, ...]) -> tuple[Schema, Optional[str]]:
            found = (column for c in self.label_columns for column in _named(c, names))
            label = next(found, None)
            if "label" in choices:
                label = column_for("label", names, choices)
            by_genre = _named("genre", names) and not _named("domain", names)
            genre = {"domain": "genre"} if by_genre else {}
            return Schema.of(names, {**genre, **choices, "label": ""}), label

        try:
            for row in read_table(path, find_header):
                try:
                    yield (
                        row if isinstance(row, BadRow) else self._pair(row, *reading((*row.cells,)))
                    )
                except InputError as error:
                    yield BadRow(str(row.line), row.line, error.cause)
        except NoHeaderError as error:
            cause = no_texts(error.columns, choices).cause
            raise InputError(cause, shown_name(path), error.line) from None

    def _pair(self, row: Row, schema: Schema, column: Optional[str]) -> Scanned:
        pair = schema.read(row, self.domain, str(row.number))
        if not (isinstance(pair, Pair) and column and (text := as_text(row.cells[column], column))):
            return pair
        try:
            label: Any = self.label(text, row.cells)
            return replace(pair, label=label)
        except DebatablePair:
            return Skippable("debatable", pair)
        except InputError as error:
            return BadRow(pair.id, row.line, error.cause)


SIMILARITY = Task("stsb", ("score", "grade", "similarity_score"), _grade, _sts_header)
"""A label is the grade divided by 5."""
ENTAILMENT = Task("nli", ("gold_label", "relation", "label"), _relation)
"""A label is 1 where the first text entails the second, and 0 for both other relations."""

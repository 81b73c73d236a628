"""Pairs under review: the output of `score`, or of `match`. Accepted pairs chain into groups."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any, Optional, Union

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Cells, Pair, Text, with_cells
from allennlp_dgot.tables import BadRow
from allennlp_dgot.web._labels import as_number, respelled
from allennlp_dgot.web._source import SHARE, Answers, Source, answered, best_of_groups, components


@dataclass
class _Row:
    cells: Mapping[str, Any]
    one: Optional[int] = None
    other: Optional[int] = None
    score: Optional[float] = None


class _Rows(Source):
    """Each row has at most one pair."""

    def __init__(self, path: PathLike, min_score: Optional[float]) -> None:
        super().__init__()
        self._path, self._chosen = path, min_score
        self._rows: list[_Row] = []
        self._seen: set[tuple[int, str]] = set()
        self._preferred: set[int] = set()

    def _text(self, identifier: str, text: str) -> int:
        number = self._add(identifier, text)
        self.counts[number] += (number, identifier) not in self._seen
        self._seen.add((number, identifier))
        return number

    def _score(self, cells: Cells, line: Optional[int]) -> Optional[float]:
        if cells.get("score") in (None, ""):
            return None
        if (score := as_number(cells["score"])) is None or not 0 <= score <= 1:
            cause = "the score must lie between 0 and 1; rename the column to have it scored here"
            raise InputError(cause, self._path, line)
        return score

    def _verdict(self, row: _Row) -> Optional[bool]:
        """What the file decided."""
        return True

    def compare(self, scorer: Scorer) -> None:
        rows: list[Any] = [row for row in self._rows if row.other is not None]
        lacking = [row for row in rows if row.score is None]
        texts = [(self.texts[row.one], self.texts[row.other]) for row in lacking]
        for row, score in zip(lacking, scorer.score(texts, bool(texts)), strict=True):
            row.score = score
        pairs = np.array([(row.one, row.other) for row in rows], np.int64).reshape(-1, 2)
        shares = {
            key.removeprefix(SHARE): np.array(
                [as_number(row.cells.get(key)) for row in rows], float
            )
            for key in (rows[0].cells if rows else ())
            if key.startswith(SHARE)
        }
        self._set_scores(pairs, np.array([row.score for row in rows]), shares)
        # The file's own decisions show where its cut-off lay.
        highest = min((row.score for row in rows if self._verdict(row)), default=1.0)
        refused = max((row.score for row in rows if self._verdict(row) is False), default=-1.0)
        fitting = scorer.threshold if refused < scorer.threshold <= highest else highest
        self.min_score = fitting if self._chosen is None else self._chosen

    def _accepts(self, row: Any, cut: Optional[float], answers: Answers) -> bool:
        answer = answers.get((min(row.one, row.other), max(row.one, row.other)))
        return bool(
            row.score >= (self.min_score if cut is None else cut) if answer is None else answer
        )

    def heads(self, cut: Optional[float], answers: Answers) -> np.ndarray:
        accepted = self.scores >= (self.min_score if cut is None else cut)
        refused = self.indices(answered(answers, 0))
        accepted[refused[refused >= 0]] = False
        yeses = np.array(answered(answers, 1), np.int64).reshape(-1, 2)
        pairs = np.concatenate([np.stack(self.pair(accepted), axis=1), yeses])
        merit = np.bincount(pairs.ravel(), minlength=len(self.texts))
        merit[list(self._preferred)] += len(pairs)
        return best_of_groups(components(len(self.texts), pairs), merit)


class PairSource(_Rows):
    kind = "pairs"

    def __init__(
        self,
        rows: Iterable[tuple[Union[Pair, BadRow], Cells]],
        path: PathLike,
        min_score: Optional[float],
    ) -> None:
        super().__init__(path, min_score)
        for pair, cells in rows:
            if isinstance(pair, BadRow):
                is_ours = "error" in cells
                cells = cells if is_ours else with_cells(pair.as_record(), cells, {"line", "error"})
                self._rows.append(_Row(cells))
                continue
            cells = respelled(cells, ("id1", "id2", "score"))
            one = self._text(str(cells.get("id1") or f"{pair.id}a"), pair.text1)
            other = self._text(str(cells.get("id2") or f"{pair.id}b"), pair.text2)
            self._rows.append(_Row(cells, one, other, self._score(cells, pair.line)))
        # A text that is in several pairs is still one text.
        self.counts = [1] * len(self.texts)

    def _verdict(self, row: _Row) -> Optional[bool]:
        stated = row.cells.get("paraphrase") if row.cells.get("score") is not None else None
        return {"true": True, "false": False}.get(str(stated).lower())

    def table(
        self, cut: Optional[float], answers: Answers, heads: np.ndarray
    ) -> Iterator[dict[str, Any]]:
        for row in self._rows:
            if row.other is None:
                yield dict(row.cells)
                continue
            answer = {"score": row.score, "paraphrase": self._accepts(row, cut, answers)}
            cells = dict(row.cells)
            if "paraphrase" in cells and "score" not in cells:
                cells["input_paraphrase"] = cells.pop("paraphrase")
            yield cells | answer


class MatchSource(_Rows):
    """The output of `match`, or of `dedupe --against`."""

    kind = "matches"
    COLUMNS = {"match_id": "match_text", "duplicate_of": "duplicate_text"}

    def __init__(
        self,
        rows: Iterable[Union[Text, BadRow]],
        id_column: str,
        path: PathLike,
        min_score: Optional[float],
    ) -> None:
        super().__init__(path, min_score)
        self._id_column, self._prefix = id_column, id_column.partition("_")[0] + "_"
        self._partners: dict[int, Mapping[str, Any]] = {}
        for row in rows:
            if isinstance(row, BadRow):
                self._rows.append(_Row({"id": row.id, **row.own_cells}))
                continue
            cells = {"id": row.id, "text": row.text, **row.own_cells}
            self._rows.append(made := _Row(cells, self._text(row.id, row.text)))
            if cells.get(id_column) in (None, ""):
                continue
            if not (text := str(cells.get(column := self.COLUMNS[id_column]) or "").strip()):
                raise InputError(
                    f"the row has a {id_column} but no {column}; restore it", path, row.line
                )
            made.other = self._text(str(cells[id_column]), text)
            made.score = self._score(cells, row.line)
            self._partners.setdefault(made.other, cells)
        self._preferred = set(self._partners)

    def table(
        self, cut: Optional[float], answers: Answers, heads: np.ndarray
    ) -> Iterator[dict[str, Any]]:
        confirmed = {number for pair in answered(answers, 1) for number in pair}
        for row in self._rows:
            if row.one is None or (row.other is not None and self._accepts(row, cut, answers)):
                yield dict(row.cells)
                continue
            head = int(heads[row.one])
            partner = self._partners.get(head, {}) if row.one in confirmed - {head} else {}
            # A column of the first list may have the prefix too, but stands further left.
            right = dropwhile(self._id_column.__ne__, {**row.cells, **partner})
            names = [name for name in right if name.startswith(self._prefix)]
            changed = {name: partner.get(name) for name in names}
            yield {
                **row.cells,
                **changed,
                **({"score": None} if partner or row.other is not None else {}),
            }

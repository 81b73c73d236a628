"""Pairs under review, such as the output of `score`. Accepted pairs chain into groups."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional, Union

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates import Answer, Edit
from allennlp_dgot.duplicates.revising import Corrections, Given, PairGroups
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Cells, Pair, as_number, respelled, with_cells
from allennlp_dgot.tables import BadRow, write_table
from allennlp_dgot.text import tidy
from allennlp_dgot.web._source import GroupSource, NumberPair, ordered

_SHARE = "share_"
"""What stands before a header in the field of that column's share."""


@dataclass
class _Row:
    cells: Mapping[str, Any]
    pair: Optional[NumberPair] = None
    """In the row's own order. None for a bad row."""
    score: Optional[float] = None

    @property
    def verdict(self) -> Optional[bool]:
        """What the file decided."""
        stated = self.cells.get("paraphrase") if self.cells.get("score") is not None else None
        return {"true": True, "false": False}.get(str(stated).lower())


class PairSource(GroupSource):
    kind = "pairs"

    def __init__(
        self,
        rows: Iterable[tuple[Union[Pair, BadRow], Cells]],
        path: PathLike,
        min_score: Optional[float],
    ) -> None:
        super().__init__()
        self._path, self._chosen = path, min_score
        self._rows: list[_Row] = []
        for pair, cells in rows:
            if isinstance(pair, BadRow):
                is_ours = "error" in cells
                cells = cells if is_ours else with_cells(pair.as_record(), cells, {"line", "error"})
                self._rows.append(_Row(cells))
                continue
            cells = respelled(cells, ("id1", "id2", "score"))
            one = self._numbered(str(cells.get("id1") or f"{pair.id}a"), pair.text1)
            other = self._numbered(str(cells.get("id2") or f"{pair.id}b"), pair.text2)
            self._rows.append(_Row(cells, (one, other), self._score(cells, pair.line)))

    def _numbered(self, identifier: str, text: str) -> int:
        """A text that is in several pairs is still one text."""
        if tidy(text) not in self._numbers:
            self._append(identifier, text, 1)
        return self._numbers[tidy(text)]

    def _score(self, cells: Cells, line: Optional[int]) -> Optional[float]:
        if cells.get("score") in (None, ""):
            return None
        if (score := as_number(cells["score"])) is None or not 0 <= score <= 1:
            cause = "the score must lie between 0 and 1; rename the column to have it scored here"
            raise InputError(cause, self._path, line)
        return score

    def notices(self) -> list[str]:
        count = sum(row.pair is None for row in self._rows)
        notice = f"Rows that lack a text ({count:,} here) are not shown, but stay in the download."
        return [notice] if count else []

    def compare(self, scorer: Scorer, given: Given, is_trusted: bool) -> None:
        rows: list[Any] = [row for row in self._rows if row.pair]
        lacking = [row for row in rows if row.score is None]
        texts = [(self.texts[row.pair[0]], self.texts[row.pair[1]]) for row in lacking]
        for row, score in zip(lacking, scorer.score(texts, bool(texts)), strict=True):
            row.score = score
        shares = {}
        for key in (key for row in rows[:1] for key in row.cells if key.startswith(_SHARE)):
            values = [as_number(row.cells.get(key)) for row in rows]
            shares[key.removeprefix(_SHARE)] = np.array(values, float)
        pairs = np.array([row.pair for row in rows], np.int64).reshape(-1, 2)
        self._set_scores(pairs, np.array([row.score for row in rows]), shares)
        # The file's own decisions show where its cut-off lay.
        highest = min((row.score for row in rows if row.verdict), default=1.0)
        refused = max((row.score for row in rows if row.verdict is False), default=-1.0)
        fitting = scorer.threshold if refused < scorer.threshold <= highest else highest
        self.min_score = fitting if self._chosen is None else self._chosen

    def applies(self, edit: Edit) -> bool:
        [listed] = Corrections([edit], self._numbers).edits
        return listed.moves_within(self._numbers)

    def _answers(self, given: Given) -> dict[NumberPair, int]:
        """Each answer decides its own pair, so here none contradicts another."""
        answers = (each for each in given if isinstance(each, Answer))
        pairs = ((self.pair_of(each.text1, each.text2), each.label) for each in answers)
        return {pair: label for pair, label in pairs if pair}

    def _links(self, cut: Optional[float], given: Given) -> np.ndarray:
        answers = self._answers(given)
        is_accepted = self.scores >= (self.min_score if cut is None else cut)
        refused = self.indices(pair for pair, label in answers.items() if not label)
        is_accepted[refused[refused >= 0]] = False
        yeses = np.array([pair for pair, label in answers.items() if label], np.int64)
        return np.concatenate([np.stack(self.pair(is_accepted), axis=1), yeses.reshape(-1, 2)])

    def _groups(self, cut: Optional[float], given: Given) -> PairGroups:
        edits = Corrections(given, self._numbers).edits
        return PairGroups(len(self.texts), self._links(cut, given), edits, self._numbers)

    def heads(self, cut: Optional[float], given: Given) -> np.ndarray:
        return self._groups(cut, given).heads()

    def joins(self, cut: Optional[float], given: Given, pairs: Sequence[NumberPair]) -> list[bool]:
        answers, groups = self._answers(given), self._groups(cut, given)
        return [groups.verdict(*pair, bool(answers[pair])) for pair in pairs]

    def write(self, output: str, path: Path, cut: Optional[float], given: Given) -> str:
        write_table(path, self._records(cut, given))
        return ""

    def _records(self, cut: Optional[float], given: Given) -> Iterator[dict[str, Any]]:
        answers, cut = self._answers(given), self.min_score if cut is None else cut
        groups = self._groups(cut, given)
        for row in self._rows:
            cells = dict(row.cells)
            if row.pair is None or row.score is None:
                yield cells
                continue
            one, other = row.pair
            is_accepted = answers.get(ordered(one, other), row.score >= cut)
            if "paraphrase" in cells and "score" not in cells:
                cells["input_paraphrase"] = cells.pop("paraphrase")
            yield cells | {
                "score": row.score,
                "paraphrase": groups.verdict(one, other, bool(is_accepted)),
            }

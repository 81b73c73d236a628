"""A list of texts under review: a plain one, or the output of `dedupe` with its groups."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Optional, Union

import numpy as np

from allennlp_dgot.duplicates import Duplicates, dedupe, regroup
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Text, with_cells
from allennlp_dgot.tables import BadRow
from allennlp_dgot.web._source import SHARE, Answers, Source, best_of_groups

_OURS = {"group", "group_size", "representative", "exact_copy", "line", "error"}


class ListSource(Source):
    kind = "list"

    def __init__(self, rows: Iterable[Union[Text, BadRow]], **options: Any) -> None:
        """`options` are for `dedupe`."""
        super().__init__()
        self._rows, self._options = list(rows), options
        self._good = [row for row in self._rows if isinstance(row, Text)]
        self._of_row = np.array([self._add(row.id, row.text) for row in self._good])
        self.counts = np.bincount(self._of_row).tolist()
        self._first_rows = np.unique(self._of_row, return_index=True)[1]
        self._found: Optional[Duplicates] = None

        firsts = [self._good[place] for place in self._first_rows]
        stated = [str(row.cells.get("group", "")).strip() for row in firsts]
        self.has_groups = all(map(str.isdecimal, stated)) or "group_size" in firsts[0].cells
        is_head = np.array([str(row.cells.get("representative")) == row.id for row in firsts])
        names = [name if self.has_groups and name else f"#{n}" for n, name in enumerate(stated)]
        self._stated = best_of_groups(np.unique(names, return_inverse=True)[1], is_head * 1)

    def compare(self, scorer: Scorer) -> None:
        if "on" in self._options:
            cells = [row.all_cells for row in self._good]
            found = dedupe(cells, scorer, columns={"id": None}, **self._options)
        else:
            found = dedupe([row.text for row in self._good], scorer, **self._options)
        shares = [key for key in next(found.iter_pairs(0), {}) if key.startswith(SHARE)]
        fields = ("id1", "id2", "score", *shares)
        listed = (tuple(pair[key] for key in fields) for pair in found.iter_pairs(0))
        table = np.fromiter(listed, (np.float64, len(fields))).reshape(-1, len(fields))
        headers = (key.removeprefix(SHARE) for key in shares)
        by_header = dict(zip(headers, table.T[3:], strict=True))
        self._set_scores(self._of_row[table[:, :2].astype(np.int64)], table[:, 2], by_header)
        self.min_score, self._found = found.min_score, found

    def heads(self, cut: Optional[float], answers: Answers) -> np.ndarray:
        corrections = [
            {"text1": self.texts[one], "text2": self.texts[other], "label": label}
            for (one, other), label in answers.items()
        ]
        with _without_warnings():
            if self._found is None or (cut is None and self.has_groups):
                groups = regroup(self._stated, self.texts, corrections)
                return best_of_groups(groups, np.bincount(self._stated, minlength=len(groups)))
            rows = self._found.cut(cut, corrections).iter_groups()
        return self._of_row[[int(row["representative"]) for row in rows]][self._first_rows]

    def table(
        self, cut: Optional[float], answers: Answers, heads: np.ndarray
    ) -> Iterator[dict[str, Any]]:
        sizes, groups = np.bincount(heads[self._of_row]).tolist(), dict[int, int]()
        numbers = iter(self._of_row.tolist())
        for row in self._rows:
            ours = _OURS | {"text"} if self.has_groups else ()
            cells = {k: v for k, v in row.own_cells.items() if k not in ours}
            if isinstance(row, BadRow):
                yield with_cells(row.as_record(), cells, _OURS)
                continue
            head = int(heads[number := next(numbers)])
            answer = {
                "id": row.id,
                "text": row.text,
                "group": groups.setdefault(head, len(groups) + 1),
                "group_size": sizes[head],
                "representative": self.ids[head],
                "exact_copy": row is not self._good[self._first_rows[number]],
            }
            yield {"id": row.id, "text": row.text} | with_cells(answer, cells, _OURS | {"text"})


@contextmanager
def _without_warnings() -> Iterator[None]:
    """The page names contradictions. The terminal would get them again at every step."""
    logger = logging.getLogger("allennlp_dgot.duplicates")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)

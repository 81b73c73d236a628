"""A file whose result the pipeline makes. The page only numbers its texts, in the file's order."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, Optional, TypeVar, cast

import numpy as np

from allennlp_dgot.duplicates.revising import Corrections, Given, Revision, TextList
from allennlp_dgot.inputs import Text
from allennlp_dgot.web._source import Source

AnyRevision = TypeVar("AnyRevision", bound=Revision)
_LINES_NAMED = 5


class RevisedSource(Source, Generic[AnyRevision]):
    def __init__(self, revision: AnyRevision) -> None:
        super().__init__()
        self.revision = revision

    def _append_texts(self, table: TextList, shown: np.ndarray) -> np.ndarray:
        """Give numbers to the table's texts `shown`, and return those texts in that order."""
        firsts, counts = table.first_places, table.counts
        shown = shown[np.argsort(firsts[shown])]
        for place, count in zip(firsts[shown].tolist(), counts[shown].tolist(), strict=True):
            row = cast(Text, table.rows[place])
            self._append(row.id, row.text, count)
        return shown

    @property
    def compared_headers(self) -> Sequence[str]:
        return [header for header, _ in self.revision.paired_headers]

    @property
    def has_cut_off(self) -> bool:
        return not self.revision.is_stated

    def notices(self) -> list[str]:
        table = self.revision.rows
        if not len(places := np.flatnonzero(table.of_row < 0)):
            return []
        lines = [str(table.rows[place].line) for place in places[:_LINES_NAMED]]
        named = ", ".join(lines) + (" and more" if len(places) > _LINES_NAMED else "")
        return [
            f"Rows with no readable text are not shown, but stay in the download: line {named}."
        ]

    def corrections(self, given: Given) -> Corrections:
        with without_warnings():
            return self.revision.corrections(given)

    def table(
        self, cut: Optional[float], given: Given, own_headers: bool
    ) -> Iterable[dict[str, Any]]:
        with without_warnings():
            return self.revision.records(cut, given, own_headers)


@contextmanager
def without_warnings() -> Iterator[None]:
    """The page names contradictions. The terminal would get them again at every step."""
    logger = logging.getLogger("allennlp_dgot.duplicates")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)

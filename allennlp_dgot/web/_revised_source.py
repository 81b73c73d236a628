"""A file whose result the pipeline makes. The page only numbers its texts, in the file's order."""

from pathlib import Path
from typing import Generic, Optional, TypeVar, cast

import numpy as np

from allennlp_dgot.duplicates import Answer, Edit
from allennlp_dgot.duplicates.revising import Given, Revision, TextList
from allennlp_dgot.inputs import Text, split_cells
from allennlp_dgot.web._search import shown
from allennlp_dgot.web._source import Source

AnyRevision = TypeVar("AnyRevision", bound=Revision)
_LINES_NAMED = 5


class RevisedSource(Source, Generic[AnyRevision]):
    def __init__(self, revision: AnyRevision) -> None:
        super().__init__()
        self.revision, self.outputs = revision, revision.outputs
        joined = [header for header, _ in revision.paired_headers]
        self.compared_headers = joined or revision.rows.compared_columns[:1] or ["text"]

    def _append_texts(self, table: TextList, shown: np.ndarray) -> np.ndarray:
        """Give numbers to the table's texts `shown`, and return those texts in that order."""
        firsts, counts = table.first_places, table.counts
        shown = shown[np.argsort(firsts[shown])]
        for place, count in zip(firsts[shown].tolist(), counts[shown].tolist(), strict=True):
            row = cast(Text, table.rows[place])
            self._append(row.id, row.text, count)
        return shown

    def cells(self, number: int, row: Text) -> dict[str, str]:
        is_joined = bool(self.revision.paired_headers)
        compared = split_cells(row.text, len(self.compared_headers)) if is_joined else [row.text]
        # A workbook that a command wrote repeats the text and the id under the user's headers.
        repeated = () if self.revision.has_own_rows else (row.text, row.id)
        own = {k: shown(v) for k, v in row.cells.items() if shown(v) not in repeated}
        return dict(zip(self.compared_headers, compared, strict=True)) | own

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

    def contradictions(self, given: Given) -> list[list[Answer]]:
        return self.revision.corrections(given).contradictions

    def applies(self, edit: Edit) -> bool:
        return all(map(self.revision.applies, self.revision.corrections([edit]).edits))

    def write(self, output: str, path: Path, cut: Optional[float], given: Given) -> str:
        return self.revision.write(output, path, cut, given)

"""Choosing on the page which columns of a table are compared."""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot._output_settings import write_settings
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables import Header, NoHeaderError, Row, read_table
from allennlp_dgot.web._review import Review
from allennlp_dgot.web._search import shown

_ROWS_SHOWN = 5


class ColumnChoice:
    """`opened` gives the table's review, from the keywords `on` and `columns` of `dedupe`."""

    def __init__(
        self, path: PathLike, encoding: Optional[str], opened: Callable[..., Review]
    ) -> None:
        self._path, self._opened = path, opened
        try:
            rows = list(islice(read_table(path, _header, encoding=encoding), _ROWS_SHOWN))
        except NoHeaderError:
            rows = []
        records = [row.cells for row in rows if isinstance(row, Row)]
        self.headers = list(dict.fromkeys(header for cells in records for header in cells))
        self.rows = [[shown(cells.get(header)) for header in self.headers] for cells in records]

    def review(self, compared: Sequence[int], identifier: Optional[int]) -> Review:
        """The choice is recorded beside the table, so that a later round compares the same."""
        if not compared or identifier in compared:
            raise InputError("choose at least one column to compare, and another one as the id")
        chosen: dict[str, Any] = {"on": [self._name(place) for place in dict.fromkeys(compared)]}
        chosen["columns"] = {"id": "" if identifier is None else self._name(identifier)}
        review = self._opened(**chosen)
        earlier = {key: review.source.settings.get(key) for key in ("level", "corrections")}
        write_settings(self._path, "table", earlier | chosen)
        return review

    def _name(self, place: int) -> str:
        """A header with a sign that --on reads otherwise is named by its number."""
        if not 0 <= place < len(self.headers):
            raise InputError("there is no such column")
        header = str(self.headers[place])
        return str(place + 1) if re.search("[,=:]", header) else header


def _header(cells: list[str]) -> Optional[Header]:
    """A row with one cell is a title."""
    return Header(cells) if sum(bool(cell.strip()) for cell in cells) > 1 else None

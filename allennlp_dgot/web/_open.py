"""From a file to what is under review. Its columns show which command wrote it."""

from contextlib import suppress
from itertools import chain, islice
from typing import Any, Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates import compared_rows
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import BadRows, Choices, Text, scan_texts, scan_with_cells
from allennlp_dgot.tables import rereadable
from allennlp_dgot.web._list_source import ListSource
from allennlp_dgot.web._pair_source import MatchSource, PairSource
from allennlp_dgot.web._source import Source


def open_source(
    path: PathLike,
    *,
    columns: Optional[Choices] = None,
    encoding: Optional[str] = None,
    lines: bool = False,
    min_score: Optional[float] = None,
    **options: Any,
) -> Source:
    """Read the file, without scoring anything yet. `options` are `dedupe`'s, for a list."""
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError("--min-score must lie between 0 and 1")
    source: Source
    with rereadable(path) as file:
        if "on" in options or "block" in options:
            on, block = options.get("on"), options.get("block")
            reading: dict[str, Any] = {"columns": columns, "lines": lines, "encoding": encoding}
            rows = compared_rows(file, on=on, block=block, **reading)
            if _match_column([row for row in rows if isinstance(row, Text)]) is None:
                return ListSource(rows, min_score=min_score, **options)
            raise InputError("matches keep the scores of their file; leave out --on", path)
        if not lines and _has_pairs(file, columns, encoding):
            pairs = scan_with_cells(file, None, columns, encoding=encoding)
            source = PairSource(BadRows(path).noted(pairs, lambda row: row[0]), path, min_score)
        else:
            scanned = scan_texts(file, columns=columns, lines=lines, encoding=encoding)
            rows = list(BadRows(path).noted(scanned))
            column = _match_column([row for row in rows if isinstance(row, Text)])
            if column is None:
                return ListSource(rows, min_score=min_score, **options)
            source = MatchSource(rows, column, path, min_score)
    for name in options:
        raise InputError(f"--{name} is for a list of texts, and this has pairs; leave it out", path)
    return source


def _match_column(rows: list[Text]) -> Optional[str]:
    names = set(chain.from_iterable(row.cells for row in rows))
    # Rows that met nothing in an index have only their own groups to review.
    if "index_id" in names and all(row.cells.get("duplicate_of") in (None, "") for row in rows):
        return None
    return next((name for name in MatchSource.COLUMNS if {name, "score"} <= names), None)


def _has_pairs(path: PathLike, columns: Optional[Choices], encoding: Optional[str]) -> bool:
    if columns and {"text", "text1", "text2"} & set(columns):
        return "text" not in columns
    with suppress(InputError):
        start = islice(scan_with_cells(path, None, None, encoding=encoding), 20)
        return not any({"text", "group"} <= set(cells) or "match_id" in cells for _, cells in start)
    return False

"""The tables that `dedupe` writes, for the command and the review page alike."""

import os
import zipfile
from typing import Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._result import REMOVED_FIELDS, Duplicates
from allennlp_dgot.tables import format_of, write_table, write_without_rows

CLEANED, REMOVED, SUMMARY, TABLE = OUTPUTS = "cleaned", "removed", "summary", "table"


def keeps_headers(path: Optional[PathLike], format: Optional[str] = None) -> bool:
    """Whether an output repeats the text and the id under the user's headers, with their types."""
    return format_of(path, format) in ("xlsx", "parquet")


def write_output(
    found: Duplicates, output: str, path: Optional[PathLike], format: Optional[str] = None
) -> str:
    """Write one of `OUTPUTS`. Gives what the user must be told of it, which is mostly nothing."""
    rows = found._list
    if output == CLEANED and path and format_of(path, format) == "xlsx" and _is_workbook(rows.name):
        lines = [row.line or 0 for row in rows.rows]
        table = {line: list(rows.original(place).values()) for place, line in enumerate(lines)}
        removed = [lines[place] for place in found._deletion.removed]
        return write_without_rows(str(rows.name), path, table, removed)
    if output == CLEANED:
        write_table(path, found.kept, format, found.headers)
    elif output == REMOVED:
        write_table(path, found.removed, format, REMOVED_FIELDS)
    elif output == SUMMARY:
        groups = (row | {"examples": " | ".join(row["examples"])} for row in found.summary)
        write_table(path, groups, format)
    else:
        write_table(path, found.iter_groups(keeps_headers(path, format)), format)
    return ""


def _is_workbook(path: Optional[PathLike]) -> bool:
    """One with macros has another ending, and a copy of it under ours would not open."""
    return (
        str(path).lower().endswith(".xlsx")
        and os.path.isfile(str(path))
        and zipfile.is_zipfile(str(path))
    )

"""Labels anywhere from 0 to 1."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import Choices, Pair, scan_with_cells
from allennlp_dgot.tables import BadRow


def soft_label(cell: Any, path: Optional[PathLike] = None, line: Optional[int] = None) -> Any:
    with suppress(TypeError, ValueError, OverflowError):
        if 0 <= float(cell) <= 1:
            return float(cell)
    raise InputError(f"a soft label is a number from 0 to 1, not {cell!r:.40}", path, line)


def read_soft_pairs(
    path: PathLike, *, corpus: Optional[str], domain: Optional[str], columns: Optional[Choices]
) -> Iterator[Pair]:
    """The labels are in the column `label`, or in the one that `columns` names."""
    name = (columns or {}).get("label") or "label"
    for row, cells in scan_with_cells(path, corpus, {**(columns or {}), "label": ""}):
        if isinstance(row, BadRow):
            raise InputError(row.error, path, row.line)
        if name not in cells:
            raise InputError(f"no column {name!r}; name the labels' in `columns`", path, row.line)
        yield replace(
            row, label=soft_label(cells[name], path, row.line), domain=domain or row.domain
        )

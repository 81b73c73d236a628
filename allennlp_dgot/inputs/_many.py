"""Several files, or a folder of them, as one table."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs._rows import BadRows
from allennlp_dgot.inputs._texts import Text, scan_texts
from allennlp_dgot.tables import FORMATS, BadRow

logger = logging.getLogger(__name__)

_ENDINGS = (*FORMATS, "ndjson", "txt")


def named_paths(given: Any) -> Optional[list[PathLike]]:
    """The paths in a path or in a list of `Path`s. None for anything else, such as texts."""
    if isinstance(given, (str, os.PathLike)):
        return [given]
    is_list = isinstance(given, (list, tuple)) and len(given) > 0
    return list(given) if is_list and all(isinstance(e, os.PathLike) for e in given) else None


def files_in(path: PathLike) -> list[PathLike]:
    """The tables of a folder and its subfolders, by name. A file stands for itself."""
    return _sorted_files(Path(path))[0] if os.path.isdir(path) else [path]


def _sorted_files(folder: Path) -> tuple[list[PathLike], list[Path]]:
    """Its tables, and its other files. Hidden files and a spreadsheet's lock files are neither."""
    tables, others = list[PathLike](), []
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts):
            ending = path.name.lower().removesuffix(".gz").rpartition(".")[2]
            if ending in _ENDINGS:
                tables.append(path)
            else:
                others.append(path)
    return tables, others


def read_as_one(paths: Sequence[PathLike], **how: Any) -> list[Union[Text, BadRow]]:
    """The rows of all the files, in order. `how` is for `scan_texts`.

    If two files share an id, as their line numbers do, each id gets its file's name in front.
    """
    for folder in filter(os.path.isdir, paths):
        tables, others = _sorted_files(Path(folder))
        if not tables:
            raise InputError(
                f"this folder has no file that ends in .{', .'.join(_ENDINGS)}", folder
            )
        if others:
            cause = "%s: %d files are no tables, and are not read, such as %s."
            logger.warning(cause, folder, len(others), others[0].name)
    files = {os.path.realpath(file): file for path in paths for file in files_in(path)}.values()
    parts = [(file, list(BadRows(file).noted(scan_texts(file, **how)))) for file in files]
    if len(parts) == 1:
        return parts[0][1]
    ids = [{row.id for row in rows} for _, rows in parts]
    if sum(map(len, ids)) == len(set().union(*ids)):
        return [row for _, rows in parts for row in rows]
    top = os.path.commonpath([os.path.abspath(file) for file in files])
    named = ((Path(os.path.relpath(file, top)).as_posix(), rows) for file, rows in parts)
    return [replace(row, id=f"{name}:{row.id}") for name, rows in named for row in rows]

"""Several files, or a folder of them, as one table."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike, file_identity
from allennlp_dgot.inputs._folders import Folder
from allennlp_dgot.inputs._rows import BadRows
from allennlp_dgot.inputs._texts import Text, scan_texts
from allennlp_dgot.tables import BadRow


def named_paths(given: Any) -> Optional[list[PathLike]]:
    """The paths in a path or in a list of `Path`s. None for anything else, such as texts."""
    if isinstance(given, (str, os.PathLike)):
        return [given]
    is_list = isinstance(given, (list, tuple)) and len(given) > 0
    return list(given) if is_list and all(isinstance(e, os.PathLike) for e in given) else None


def share_a_path(first: Any, second: Any) -> bool:
    """Whether two tables name the same file or folder, under any of its names."""
    ours, theirs = (set(map(file_identity, named_paths(each) or [])) for each in (first, second))
    return bool((ours & theirs) - {None})


def read_as_one(
    paths: Sequence[PathLike], other_table: Sequence[PathLike] = (), **how: Any
) -> list[Union[Text, BadRow]]:
    """The rows of all the files, in order. `how` is for `scan_texts`.

    A folder does not give the files of the `other_table`, with which this one is compared. If two
    files share an id, as their line numbers do, each id gets its file's name in front.
    """
    listed: list[PathLike] = []
    for path in paths:
        listed += Folder.listed(path).tables_to_read(other_table) if os.path.isdir(path) else [path]
    files = {os.path.realpath(file): file for file in listed}.values()
    parts = [(file, list(BadRows(file).noted(scan_texts(file, **how)))) for file in files]
    if len(parts) == 1:
        return parts[0][1]
    ids = [{row.id for row in rows} for _, rows in parts]
    if sum(map(len, ids)) == len(set().union(*ids)):
        return [row for _, rows in parts for row in rows]
    top = os.path.commonpath([os.path.abspath(file) for file in files])
    named = ((Path(os.path.relpath(file, top)).as_posix(), rows) for file, rows in parts)
    return [replace(row, id=f"{name}:{row.id}") for name, rows in named for row in rows]

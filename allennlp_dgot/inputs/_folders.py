"""Which files of a folder are a user's data, and which only lie beside it."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from allennlp_dgot._files import PathLike, file_identity, read_versioned, write_json
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables import FORMATS, Row, read_table

logger = logging.getLogger(__name__)

_ENDINGS = (*FORMATS, "ndjson", "txt")
# A table called licence.csv or notice.csv may well be data.
_DOCUMENT = re.compile(r"read[ _-]?me\b.*|(licen[cs]e|notice|copying|changelog)\.txt", re.I)
_INDEX_FILE = "index.sqlite"

# A table that has all the headers of one of these sets is a result of `dedupe` or `match`.
_HEADERS_OF_RESULTS = [
    {"group", "group_size", "representative", "exact_copy"},
    {"group", "count", "representative", "examples"},
    {"id1", "id2", "text1", "text2", "score"},
    {"id", "text", "kept_id", "kept_text"},
    {"match_id", "match_text", "match_tied"},
]

# What `--keep one` writes looks like any table of the user's, so its folder keeps a record of it.
_RECORD = ".dgot-outputs.json"
_RECORD_VERSION = 1


@dataclass
class Folder:
    """The files of a folder and its subfolders, by name. Hidden ones are in none of the lists."""

    path: Path
    tables: list[Path] = field(default_factory=list)
    outputs: list[Path] = field(default_factory=list)
    """Tables that an earlier run wrote."""
    others: list[Path] = field(default_factory=list)
    """A README, and files that are no tables."""

    @classmethod
    def listed(cls, path: PathLike) -> "Folder":
        folder = cls(Path(path))
        results = []
        for file in _visible_files(folder.path):
            ending = file.name.lower().removesuffix(".gz").rpartition(".")[2]
            if ending not in _ENDINGS or _DOCUMENT.fullmatch(file.name):
                folder.others.append(file)
            elif _is_standard_output(file) or _is_recorded_output(file):
                folder.outputs.append(file)
            elif _has_headers_of_a_result(file):
                results.append(file)
            else:
                folder.tables.append(file)
        # A folder of nothing but results was meant to be read as it is.
        (folder.outputs if folder.tables else folder.tables).extend(results)
        return folder

    def tables_to_read(self, other_table: Sequence[PathLike]) -> list[Path]:
        """`tables`, without those of the table that this one is compared with.

        A file that both could claim belongs to the one that names it more closely.
        """
        here = self.path.resolve()
        closer = [path for path in other_table if not here.is_relative_to(Path(path).resolve())]
        theirs = {file_identity(file) for path in closer for file in files_in(path)}
        tables = [file for file in self.tables if file_identity(file) not in theirs]
        if not self.tables:
            cause = f"this folder has no file of data that ends in .{', .'.join(_ENDINGS)}"
            raise InputError(cause, self.path)
        if not tables:
            raise InputError("this folder has only the table that it is compared with", self.path)
        if self.others:
            cause = "%s: %d files are no tables, and are not read, such as %s."
            logger.warning(cause, self.path, len(self.others), self.others[0].name)
        if self.outputs:
            names = ", ".join(file.name for file in self.outputs)
            logger.warning("%s: earlier outputs are read only if named: %s.", self.path, names)
        return tables


def files_in(path: PathLike) -> Sequence[PathLike]:
    """The tables of a folder that are data. A file stands for itself."""
    return Folder.listed(path).tables if os.path.isdir(path) else [path]


def record_outputs(
    outputs: Sequence[PathLike], sources: Sequence[PathLike], folders: Iterable[PathLike]
) -> None:
    """Mark each output that lies in one of `folders`, together with a file that it was made from.

    To read both would count each row twice, and bring back rows that have changed since.
    """
    for folder in (Path(each).resolve() for each in folders):
        inside = [each for each in map(_real, sources) if each.is_relative_to(folder)]
        for output in map(_real, _with_redirection(outputs, folder)):
            if inside and output.is_relative_to(folder) and output.is_file():
                recorded = _recorded_outputs(output.parent)
                recorded[output.name] = [os.path.relpath(each, output.parent) for each in inside]
                record = {"format_version": _RECORD_VERSION, "outputs": recorded}
                write_json(output.parent / _RECORD, record)


def _with_redirection(outputs: Sequence[PathLike], folder: Path) -> list[PathLike]:
    """With "-" as the file of the folder to which the shell sends it, if there is one."""
    files = _visible_files(folder) if "-" in outputs else []
    return [*(each for each in outputs if each != "-"), *filter(_is_standard_output, files)]


def _real(path: PathLike) -> Path:
    """A link in a folder is that folder's, wherever it leads."""
    return Path(path).absolute().parent.resolve() / Path(path).name


def _recorded_outputs(folder: Path) -> dict[str, list[str]]:
    """For the name of each output, the files that it was made from."""

    def checked(outputs: dict[str, list[str]]) -> dict[str, list[str]]:
        return {name: list(map(os.fspath, sources)) for name, sources in outputs.items()}

    if not (folder / _RECORD).is_file():
        return {}
    remedy = "delete it, and move earlier outputs out of its folder"
    return read_versioned(folder / _RECORD, _RECORD_VERSION, checked, "record of outputs", remedy)


def _is_recorded_output(file: Path) -> bool:
    """Once its sources are gone, an output is the only copy of their rows, and so is data."""
    sources = _recorded_outputs(file.parent).get(file.name, [])
    return any((file.parent / source).exists() for source in sources)


def _is_standard_output(file: Path) -> bool:
    """With `> FOLDER/clean.jsonl` the shell has made the file before we look."""
    return file_identity(file) == file_identity(1)


def _has_headers_of_a_result(file: Path) -> bool:
    first: Optional[Row] = None
    # A file that cannot be read is refused with its cause when its rows are asked for.
    with suppress(InputError):
        first = next((row for row in read_table(file) if isinstance(row, Row)), None)
    return first is not None and any(each <= first.cells.keys() for each in _HEADERS_OF_RESULTS)


def _visible_files(folder: Path) -> list[Path]:
    """Without hidden files, a spreadsheet's lock files, and the files of an index."""
    files = []
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        is_hidden = any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
        is_of_index = file.name in (_INDEX_FILE, "lock") and file.with_name(_INDEX_FILE).exists()
        if not (is_hidden or is_of_index or file.suffix == ".dgot"):
            files.append(file)
    return files

"""From a file to what is under review. Its columns show which command wrote it."""

import logging
from contextlib import suppress
from typing import Any, Optional, cast

from allennlp_dgot._files import PathLike, sha256
from allennlp_dgot._output_settings import given_settings, read_settings
from allennlp_dgot.duplicates.revising import (
    IndexRevision,
    ListRevision,
    MatchRevision,
    command_of,
    open_revision,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import BadRows, Choices, holds_pairs, scan_with_cells
from allennlp_dgot.tables import rereadable
from allennlp_dgot.web._list_source import IndexSource, ListSource
from allennlp_dgot.web._match_source import MatchSource
from allennlp_dgot.web._pair_source import PairSource
from allennlp_dgot.web._source import Source

logger = logging.getLogger(__name__)

_SCORED = {"text1": "score", "text2": "paraphrase"}
_NAMING_COLUMNS = {"columns", "on", "block", "lines"}
_NOT_OF_THE_TABLES = ("model", "model_path", "corrections", "sha256")


def open_source(
    path: PathLike,
    *,
    columns: Optional[Choices] = None,
    encoding: Optional[str] = None,
    lines: bool = False,
    min_score: Optional[float] = None,
    **options: Any,
) -> Source:
    """Read the file, without scoring anything yet.

    `options` are those of `dedupe`, such as `on` and `against`, and `one_to_one`. What is not given
    is taken from the record of settings that the commands leave beside an output.
    """
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError("--min-score must lie between 0 and 1")
    reading = {"columns": columns, "encoding": encoding, "lines": lines}
    flags = given_settings({**reading, "min_score": min_score, **options})
    with rereadable(path) as file:
        command = command_of(file, encoding)
        recorded = read_settings(path, command or "score") or read_settings(
            path, command or "table"
        )
        if flags.keys() & _NAMING_COLUMNS and command is None:
            recorded = {k: v for k, v in recorded.items() if k not in _NAMING_COLUMNS}
        settings = recorded | flags
        is_list = command or settings.keys() & {"lines", "on", "block", "against"}
        if is_list or not _has_pairs(file, settings.get("columns"), encoding):
            source = _revised(file, command, flags, recorded)
        else:
            for name in flags.keys() & options.keys() - {"calibration"}:
                flag = name.replace("_", "-")
                cause = f"--{flag} is for a list of texts, and this has pairs; leave it out"
                raise InputError(cause, path)
            pairs = scan_with_cells(file, None, settings.get("columns"), encoding=encoding)
            rows = BadRows(path).noted(pairs, lambda row: row[0])
            source = PairSource(rows, path, settings.get("min_score"))
    source.settings = settings if command else settings | {"files": [path]}
    if "sha256" in recorded and command:
        source.is_as_written = recorded["sha256"] == sha256(path)
    return source


def _revised(
    file: PathLike, command: Optional[str], flags: dict[str, Any], recorded: dict[str, Any]
) -> Source:
    settings = {k: v for k, v in (recorded | flags).items() if k not in _NOT_OF_THE_TABLES}
    try:
        revision = open_revision(file, command, file_encoding=flags.get("encoding"), **settings)
    except InputError as error:
        if "against" in flags or "against" not in recorded:
            raise
        # The second table has moved or changed, and the output can still be read without it.
        alone = {k: v for k, v in recorded.items() if k != "against"}
        source = cast(MatchSource, _revised(file, command, flags, alone))
        source.second_error = str(error).partition("; ")[0]
        logger.warning("The second table is not used. %s", error)
        return source
    if isinstance(revision, MatchRevision):
        return MatchSource(revision)
    if isinstance(revision, IndexRevision):
        return IndexSource(revision)
    return ListSource(cast(ListRevision, revision), command is not None)


def _has_pairs(path: PathLike, columns: Optional[Choices], encoding: Optional[str]) -> bool:
    if holds_pairs(path, columns, encoding):
        return True
    with suppress(InputError):
        # The output of `score` has pairs, whatever their columns are called.
        return not columns and bool(next(scan_with_cells(path, None, _SCORED, encoding=encoding)))
    return False

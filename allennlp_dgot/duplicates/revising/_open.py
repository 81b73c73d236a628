"""From a file and the flags of `dgot review` to its `Revision`."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._list import Record, TextList, read_lists
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._schema import ColumnNames, Schema
from allennlp_dgot.duplicates.revising._groups import ListRevision
from allennlp_dgot.duplicates.revising._indexed import IndexRevision
from allennlp_dgot.duplicates.revising._matches import MatchRevision, named_partners
from allennlp_dgot.duplicates.revising._outputs import Output, filled
from allennlp_dgot.duplicates.revising._revision import Revision, Setup
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import Choices


def open_revision(
    path: PathLike,
    command: Optional[str],
    *,
    file_encoding: Optional[str] = None,
    files: Sequence[str] = (),
    done: str = "",
    against: Optional[PathLike] = None,
    one_to_one: bool = False,
    on: ColumnNames = None,
    block: ColumnNames = None,
    columns: Optional[Choices] = None,
    against_columns: Optional[Choices] = None,
    lines: bool = False,
    encoding: Optional[str] = None,
    calibration: Any = None,
    work: Optional[PathLike] = None,
    **chosen: Any,
) -> Revision:
    """Read the tables, without scoring anything. The keywords are those of `dedupe` and `match`.

    `command` is what `command_of` says of the file. `file_encoding` is that of an output, and
    `files` are the tables that it was made from, with the corrections whose digests are `done`.
    """
    if against is not None and command in ("dedupe", "index"):
        raise InputError("--against is for matches, and this has groups; leave it out", path)
    if one_to_one and not (command == "match" or (command is None and against is not None)):
        raise InputError("--one-to-one is for the output of match, or goes with --against", path)
    if calibration is not None:
        chosen.setdefault("scores", "model")
    options = Options(**chosen)
    reading = {"lines": lines, "encoding": encoding, "longest": options.longest_text}
    output = Output.read(path, command, file_encoding, options.longest_text) if command else None
    second = [] if against is None else [(against, against_columns or columns)]

    def read(table: Any, chosen: Optional[Choices]) -> tuple[list[TextList], Optional[Schema]]:
        return read_lists([(table, chosen), *second], Schema.parse(on, block), **reading)

    has_own_rows = output is None
    if output is None:
        lists, schema = read(path, columns)
    elif files and all(os.path.isfile(file) or os.path.isdir(file) for file in files):
        # Only the table that made an output has its own layout, and its cells as they were written.
        with suppress(InputError):
            lists, schema = read(list(map(Path, files)) if files[1:] else files[0], columns)
            has_own_rows = output.is_of(lists[0])
    if output is not None and not has_own_rows:
        lists, schema = read(output.rows, None)
    options = replace(options, schema=schema)
    setup = Setup(options, work, calibration is not None, has_own_rows, frozenset(done.split()))
    fields = None if output is None else output.fields
    if output and command == "index":
        return IndexRevision(lists[0], setup, output.fields)
    if against is None and command in (None, "dedupe"):
        return ListRevision(lists[0], setup, fields or _own_groups(lists[0]))
    if options.level == "topic":
        raise InputError("--level topic groups one list, and this has two; leave it out", path)
    if output and command and against is None:
        lists.append(TextList(named_partners(output, command), allow_empty=True))
    return MatchRevision(lists, setup, command or "match", fields, one_to_one, against is not None)


def _own_groups(rows: TextList) -> Optional[list[Record]]:
    """Whole numbers under `group` in every row are taken for groups."""
    if all((filled(row.cells.get("group")) or "").isdecimal() for row in rows.good):
        return [{"group": row.cells.get("group")} for row in rows.rows]
    return None

"""The outputs of `dedupe` and `match`, read back as the user's rows and our fields."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, islice
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._list import ReadRows, Record, TextList
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import BadRows, Text, scan_texts
from allennlp_dgot.tables import BadRow, shown_name, spellings
from allennlp_dgot.text import tidy

_COLUMNS = {"text": "text", "id": "id"}
_GROUP_FIELDS = {"group", "group_size", "representative"}
_ROWS_SEEN = 200


def command_of(path: PathLike, encoding: Optional[str]) -> Optional[str]:
    """Which of dedupe, against, index and match wrote a file, by its columns. None for none."""
    names: set[str] = set()
    with suppress(InputError):
        for row in islice(scan_texts(path, columns=_COLUMNS, encoding=encoding), _ROWS_SEEN):
            names.update(row.cells)
    if {"match_id", "match_text", "score"} <= names:
        return "match"
    if {"duplicate_of", "duplicate_text", "score"} <= names:
        return "index" if "index_id" in names else "against"
    return "dedupe" if names >= _GROUP_FIELDS else None


@dataclass(frozen=True)
class Output:
    rows: ReadRows
    """As the command read them."""
    fields: list[Record]
    """For each row, what the command added."""

    @classmethod
    def read(cls, path: PathLike, command: str, encoding: Optional[str], longest: int) -> "Output":
        scanned = BadRows(path).noted(
            scan_texts(path, columns=_COLUMNS, encoding=encoding, longest=longest)
        )
        rows, fields = [], []
        for row in scanned:
            cells = dict(row.cells)
            fields.append({name: cells.pop(name) for name in _our_fields(cells, command)})
            rows.append(_as_it_was(row, cells, fields[-1]))
        return cls(ReadRows(shown_name(path), rows), fields)

    def is_of(self, table: TextList) -> bool:
        """Whether a table has these very rows, so that neither was changed since the run."""
        ours, theirs = self.rows.rows, table.rows
        return len(ours) == len(theirs) and all(map(_is_copy, ours, theirs))


def _is_copy(copy: Union[Text, BadRow], row: Union[Text, BadRow]) -> bool:
    if isinstance(copy, BadRow) or isinstance(row, BadRow):
        return isinstance(copy, BadRow) == isinstance(row, BadRow)
    pairs = [(copy.id, row.id), (copy.text, row.text)]
    for name, cell in copy.cells.items():
        header = name if name in row.all_cells else name.removeprefix("input_")
        # Each format has its own way to write what is no text.
        if isinstance(written := row.all_cells.get(header, ""), str):
            pairs.append((str(cell if cell is not None else ""), written))
    return all(tidy(written) in map(tidy, spellings(tidy(cell))) for cell, written in pairs)


def filled(cell: Any) -> Optional[str]:
    return None if cell is None else str(cell).strip() or None


def _our_fields(cells: Mapping[str, Any], command: str) -> list[str]:
    """A column of the user's that had one of our names was renamed, and so is not among these."""
    names, prefixes = {"line", "error"}, tuple[str, ...]()
    if command == "match":
        names, prefixes = names | {"score"}, ("match_", "share_")
    else:
        names |= {*_GROUP_FIELDS, "exact_copy"}
    if command in ("against", "index"):
        names |= {"duplicate_of", "duplicate_text", "score"}
    if command == "index":
        names, prefixes = names | {"index_id"}, ("duplicate_",)
    # A column of the user's may have such a prefix too, but then stands further left.
    right = set(dropwhile(lambda name: name not in ("match_id", "duplicate_of"), cells))
    return [
        name for name in cells if name in names or (name in right and name.startswith(prefixes))
    ]


def _as_it_was(row: Union[Text, BadRow], cells: Record, fields: Record) -> Union[Text, BadRow]:
    if isinstance(row, Text):
        return Text(row.id, row.text, row.line, cells, {"id": row.id, "text": row.text} | cells)
    line = filled(fields.get("line")) or ""
    error = filled(fields.get("error")) or row.error
    return BadRow(row.id, int(line) if line.isdecimal() else row.line, error, cells, cells)


def score_of(fields: Record, rows: TextList, place: int) -> float:
    """That of a row's partner. A partner without one was chosen by a person, and scores 1."""
    with suppress(ValueError):
        if 0 <= (score := float((filled(fields.get("score")) or "1").replace(",", "."))) <= 1:
            return score
    cause = "the score must lie between 0 and 1; restore it, or leave it empty"
    raise InputError(cause, rows.name, rows.rows[place].line)

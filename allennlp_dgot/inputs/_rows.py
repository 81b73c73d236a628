"""A user's rows on their way in and out: pairs from Python, bad rows, and their own columns."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any, TypeVar

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs._pair import Pair
from allennlp_dgot.inputs._records import pair_from_record
from allennlp_dgot.inputs._texts import frame_records
from allennlp_dgot.tables import BadRow, shown_name

logger = logging.getLogger(__name__)

_BAD_ROWS_SHOWN = 20

AnyRow = TypeVar("AnyRow")


def as_pair(pair: Any, place: int) -> Pair:
    """From a `Pair`, a record, or two texts and perhaps a label. An error's line is `place`."""
    if isinstance(pair, Pair):
        return pair
    if not isinstance(pair, Mapping):
        if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) not in (2, 3):
            raise InputError("give a list of pairs, such as [(text1, text2)]", line=place)
        pair = dict(zip(("text1", "text2", "label"), pair, strict=False))
        if any(isinstance(pair[key], Integral) for key in ("text1", "text2")):
            raise InputError("a pair starts with two texts, and this has a number", line=place)
    return pair_from_record(pair, place)


def as_pairs(pairs: Any) -> list[Pair]:
    """From a list of what `as_pair` takes, or a frame of pandas or Polars."""
    if isinstance(pairs, str) or not isinstance(pairs, Iterable):
        raise InputError("give a list of pairs, such as [(text1, text2)]")
    rows = frame_records(pairs) if hasattr(pairs, "columns") else pairs
    return [as_pair(pair, place) for place, pair in enumerate(rows, 1)]


class BadRows:
    """Warns of a file's bad rows as they pass, and fails at the end if it had no other."""

    def __init__(self, path: PathLike) -> None:
        self._name = shown_name(path)
        self.count = 0
        self.rows = 0

    def noted(
        self, items: Iterable[AnyRow], row_of: Callable[[AnyRow], Any] = lambda item: item
    ) -> Iterator[AnyRow]:
        for item in items:
            self.rows += 1
            if isinstance(row := row_of(item), BadRow):
                self.count += 1
                if self.count <= _BAD_ROWS_SHOWN:
                    logger.warning("%s", InputError(row.error, self._name, row.line))
            yield item
        if self.count and self.count == self.rows:
            raise InputError("no row can be used; mend those above", self._name)
        if self.count > _BAD_ROWS_SHOWN:
            logger.warning("%s: %d bad rows in all", os.fspath(self._name), self.count)


def with_cells(
    answer: Mapping[str, Any], cells: Mapping[str, Any], ours: set[str]
) -> dict[str, Any]:
    """The id, the user's columns, and the answer. A column named like one of `ours` is renamed."""
    record = {"id": answer["id"]}
    for name, value in cells.items():
        is_the_id = name.lower() == "id" and str(value).strip() in (answer["id"], "")
        key = name
        while not is_the_id and (key in ours or key == "id" or (key != name and key in cells)):
            key = f"input_{key}"
        if not is_the_id:
            record[key] = value
    return {**record, **answer}

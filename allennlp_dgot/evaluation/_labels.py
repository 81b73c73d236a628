"""A user's labels, as pairs or as groups, with how many pairs each stands for."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import chain
from typing import Any, Optional, Union

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.evaluation._group_pairs import NEIGHBOURS, pairs_of_groups
from allennlp_dgot.evaluation._truth import category
from allennlp_dgot.inputs import (
    BadRows,
    Cells,
    Choices,
    Pair,
    Text,
    as_number,
    as_pair,
    as_pairs,
    frame_records,
    scan_texts,
    scan_with_cells,
    simplified,
)
from allennlp_dgot.statistics import Sample
from allennlp_dgot.tables import BadRow, rereadable, shown_name
from allennlp_dgot.text import tidy

logger = logging.getLogger(__name__)

LabelsLike = Union[PathLike, Iterable[Any]]

GROUP_PAIRS = 2000
_FEWEST_OF_A_CLASS = 5
_USUAL_NAMES = {"weight": ("weight",), "group": ("group", "groupid", "cluster", "clusterid")}

_Row = tuple[Union[Pair, Text], Cells]


@dataclass(frozen=True)
class Labels:
    name: Optional[PathLike]
    pairs: list[Pair]
    weights: np.ndarray
    """For how many pairs each stands; 0 for one that was not drawn at random."""
    clusters: np.ndarray
    """Pairs from one group share a number."""
    method: str = ""
    """How the pairs were drawn or weighted, if that needs saying."""

    @cached_property
    def labels(self) -> np.ndarray:
        return np.array([pair.label == 1 for pair in self.pairs], bool)

    @property
    def sample(self) -> Sample:
        return Sample(self.labels, self.weights, self.clusters)

    @property
    def digests(self) -> list[str]:
        """One for each pair, by which an adapted model knows its labels without their texts."""
        texts = (sorted((tidy(pair.text1), tidy(pair.text2))) for pair in self.pairs)
        return [sha256(ascii(both).encode()).hexdigest()[:10] for both in texts]

    def random(self) -> "Labels":
        """Those that estimates may rest on."""
        kept = np.flatnonzero(self.weights)
        if not kept.size:
            raise InputError(
                "every label has weight 0, so none was drawn at random; label some that were, "
                "or count all alike with --column weight=",
                self.name,
            )
        if others := len(self.pairs) - kept.size:
            _note(self.name, f"{others:,} labels have weight 0, and count in no estimate")
        pairs = [self.pairs[index] for index in kept]
        return replace(self, pairs=pairs, weights=self.weights[kept], clusters=self.clusters[kept])

    def at_prevalence(self, share: Optional[float]) -> "Labels":
        """Weighted as if paraphrases had that share."""
        if share is None:
            return self
        now = np.average(self.labels, weights=self.weights)
        factors = np.where(self.labels, share / now, (1 - share) / (1 - now))
        return replace(self, weights=self.weights * factors)

    def check_classes(self) -> None:
        same, other = int(self.labels.sum()), int((~self.labels).sum())
        if min(same, other) < _FEWEST_OF_A_CLASS:
            raise InputError(
                f"{same} pairs are labelled as paraphrases and {other} as not, and a threshold "
                f"needs at least {_FEWEST_OF_A_CLASS} of each; label more, such as close pairs "
                "from `dgot review`",
                self.name,
            )


def read_labels(
    source: LabelsLike,
    columns: Optional[Choices] = None,
    encoding: Optional[str] = None,
    group_pairs: Optional[int] = None,
) -> Labels:
    """From a table, a frame or a list. Groups give at most `group_pairs` pairs."""
    if group_pairs is not None and group_pairs < 20:
        raise InputError("--group-pairs must be at least 20")
    choices = dict(columns or {})
    own = {key: choices.pop(key) or "" for key in _USUAL_NAMES if key in choices}
    if isinstance(source, (str, os.PathLike)):
        name: Optional[PathLike] = shown_name(source)
        with rereadable(source) as file:
            scanned = BadRows(source).noted(_scan(file, choices, own, encoding), lambda r: r[0])
            rows = [(row, cells) for row, cells in scanned if not isinstance(row, BadRow)]
    else:
        name, rows = None, list(_given(source, choices, own))
    texts = [(row, cells) for row, cells in rows if isinstance(row, Text)]
    if texts:
        return _of_groups(name, texts, own, group_pairs or GROUP_PAIRS)
    return _of_pairs(name, [(row, cells) for row, cells in rows if isinstance(row, Pair)], own)


def _note(name: Optional[PathLike], message: str) -> None:
    logger.warning("%s", InputError(message, name))


def _column(key: str, names: Iterable[str], own: Mapping[str, str]) -> Optional[str]:
    found = {simplified(str(name)): name for name in names}
    wanted = (simplified(own[key]),) if key in own else _USUAL_NAMES[key]
    return next((found[name] for name in wanted if name and name in found), None)


def _cells(
    key: str, rows: Iterable[_Row], own: Mapping[str, str], name: Optional[PathLike]
) -> Optional[list[str]]:
    """The column of `key`, in one spelling for each value, or None if there is none."""
    records = [cells for _, cells in rows]
    column = _column(key, dict.fromkeys(chain.from_iterable(records)), own)
    if column is None and own.get(key):
        raise InputError(f"no {own[key]!r} column; choose with --column {key}=NAME", name)
    if column is None:
        return None
    return [category(cells.get(column)) for cells in records]


def _scan(
    file: PathLike, choices: Choices, own: Mapping[str, str], encoding: Optional[str]
) -> Iterator[tuple[Any, Cells]]:
    """As pairs if it can be, or else as texts with a group."""
    texts = ((row, row.cells) for row in scan_texts(file, columns=choices, encoding=encoding))
    if "text" in choices or "group" in own:
        return texts
    try:
        pairs = scan_with_cells(file, None, choices, encoding=encoding)
        return chain([next(pairs)], pairs)
    except InputError as error:
        try:
            first = next((row for row in texts if row[1]), None)
        except InputError:
            raise error from None
        if first and _column("group", first[1], own):
            return ((r, r.cells) for r in scan_texts(file, columns=choices, encoding=encoding))
        raise


def _given(source: Any, choices: Choices, own: Mapping[str, str]) -> Iterator[_Row]:
    if not isinstance(source, Iterable):
        as_pairs(source)
    records = frame_records(source) if hasattr(source, "columns") else source
    for place, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            yield as_pair(record, place), {}
            continue
        if absent := [name for name in choices.values() if name and name not in record]:
            raise InputError(f"the row has no {absent[0]!r}; check `columns`", line=place)
        cells = {**record, **{key: record[name] if name else None for key, name in choices.items()}}
        if "text" in cells and "text1" not in cells:
            text = as_pair((cells["text"], cells["text"]), place).text1
            yield Text(str(cells.get("id", place)), text, place), cells
        else:
            yield as_pair(cells, place), cells


def _of_pairs(
    name: Optional[PathLike], rows: list[tuple[Pair, Cells]], own: Mapping[str, str]
) -> Labels:
    answered = [(pair, cells) for pair, cells in rows if pair.label is not None]
    if not answered:
        raise InputError(
            f"none of the {len(rows):,} pairs has a label; write 1 or 0 in a column named label, "
            "or choose one with --column label=NAME",
            name,
        )
    if len(answered) < len(rows):
        _note(name, f"{len(rows) - len(answered):,} pairs have no label, and are not used")
    pairs, written = [pair for pair, _ in answered], _cells("weight", answered, own, name)
    if written is None or not any(written):
        return Labels(name, pairs, np.ones(len(pairs)), np.arange(len(pairs)))
    if "" in written:
        _note(name, f"{written.count(''):,} labels have no weight, which counts as 0")
    weights = np.array([_weight(w, name, p.line) for w, p in zip(written, pairs, strict=True)])
    method = "Each label counts by its weight."
    return Labels(name, pairs, weights / (weights.max() or 1), np.arange(len(pairs)), method)


def _weight(written: str, name: Optional[PathLike], line: Optional[int]) -> float:
    weight = as_number(written or 0)
    if weight is None or weight < 0:
        raise InputError(
            f"the weight {written[:40]!r} is not understood; write a number from 0 up, such as "
            "1234.5, or count all labels alike with --column weight=",
            name,
            line,
        )
    return weight


def _of_groups(
    name: Optional[PathLike], rows: list[tuple[Text, Cells]], own: Mapping[str, str], most: int
) -> Labels:
    groups = _cells("group", rows, own, name)
    if groups is None:
        raise InputError("no group column; choose one with --column group=NAME", name)
    if own.get("weight"):
        raise InputError("groups have no weights; leave out --column weight", name)
    homes: dict[str, dict[str, Text]] = {}
    for (row, _), group in zip(rows, groups, strict=True):
        if group:
            homes.setdefault(tidy(row.text), {}).setdefault(group, row)
    if "" in groups:
        _note(name, f"{groups.count(''):,} texts have no group, and are not used")
    members = [next(iter(home.items())) for home in homes.values() if len(home) == 1]
    if len(members) < len(homes):
        _note(name, f"{len(homes) - len(members):,} texts are in several groups, and are not used")
    numbers = np.unique([group for group, _ in members], return_inverse=True)[1]
    count = len(set(numbers))
    if not 1 < count < len(members):
        raise InputError(
            f"{len(members):,} distinct texts in {count:,} groups give no pairs of both kinds; "
            "give at least two groups, and texts that share one",
            name,
        )
    texts = [row for _, row in members]
    indices, weights = pairs_of_groups([row.text for row in texts], numbers, most)
    pairs = []
    for one, other in indices.tolist():
        a, b, label = texts[one], texts[other], int(numbers[one] == numbers[other])
        pairs.append(Pair(f"{a.id}+{b.id}", a.text, b.text, label, "custom", a.line))
    method = (
        f"From {len(texts):,} texts in {count:,} groups: each text with up to {NEIGHBOURS} of its "
        f"own group, and with the {NEIGHBOURS} of other groups that fast's encoder puts nearest."
    )
    if weights.max() > 1:
        method += " These pairs are a sample of those, weighted to stand for them all."
    return Labels(name, pairs, weights, numbers[indices[:, 0]], method)

"""Where the texts of a list go in an index, whose earlier rows never change their groups."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from typing import Optional, Union

import numpy as np

from allennlp_dgot.duplicates._list import TextList
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import Comparison
from allennlp_dgot.duplicates.editing.corrections import Answer, Corrections
from allennlp_dgot.duplicates.editing.edits import Edit
from allennlp_dgot.duplicates.grouping.clustering import clusters_under, spanning_links
from allennlp_dgot.duplicates.grouping.regroup import moves_in_index
from allennlp_dgot.duplicates.index.store import Mirror, Row


@dataclass(frozen=True)
class Addition:
    """What became of a list. In the graph its texts come first, and then some that were there."""

    rows: list[Row]
    """The row of the index for each good row of the list."""
    compared: Comparison
    options: Options
    earlier: list[Optional[Row]]
    """For each text of the graph, a row that held it before, and is none of the list's."""
    numbers: Mapping[str, int]
    """The number in the graph of each of its texts."""
    members: dict[int, list[Row]]
    """All rows of each group of `rows`, oldest first."""
    links: np.ndarray


class Placing:
    """The groups of the new texts, given their scores with each other and with old ones."""

    def __init__(
        self,
        new: TextList,
        mirror: Mirror,
        corrections: Corrections,
        options: Options,
        compared: Comparison,
    ) -> None:
        self._new, self._mirror, self._corrections = new, mirror, corrections
        self._options, self._compared = options, compared
        self._texts = [*new.texts, *(mirror.texts[place] for place in compared.old.tolist())]
        self._numbers = {text: number for number, text in enumerate(self._texts)}
        self._held = [self._rows_of(text) for text in self._texts]
        self._old_groups = np.array([rows[0].group if rows else 0 for rows in self._held])
        graph, threshold = compared.graph, compared.threshold
        self._labels = clusters_under(
            corrections, graph, threshold, self._numbers, self._old_groups
        )

    def links(self) -> np.ndarray:
        """The places of the pairs that the groups rest on."""
        graph = self._compared.graph
        start = self._corrections.confirmed(graph.size, self._numbers, self._old_groups)
        return spanning_links(graph, self._labels, self._compared.threshold, start)

    def groups_of_rows(
        self, ids: Sequence[str], last_group: int, applied: Collection[str]
    ) -> list[int]:
        """The number of each good row's group. New groups get those after `last_group`.

        `applied` holds the keys of the corrections that the index has obeyed before.
        """
        groups = self._formed_groups(ids, last_group)
        if not (self._corrections.answers or self._corrections.edits):
            return groups
        numbers = self._new.of_row[self._new.of_row >= 0].tolist()
        texts = [self._new.texts[number] for number in numbers]
        own, earlier = dict(zip(texts, groups, strict=True)), self._named_earlier_texts()
        ours = set(ids)
        has_earlier = [each for each in set(groups) if self._mirror.members[each].keys() - ours]
        # To apply an edit again could undo what a later one did.
        due = [each for each in self._given() if _key(each) not in applied]
        moves = moves_in_index(
            own, earlier, has_earlier, Corrections(due, own), max(last_group, *groups)
        )
        self._warn_of_unused(earlier | own | moves)
        return [moves.get(text, group) for text, group in zip(texts, groups, strict=True)]

    def keys_of_corrections(self) -> list[str]:
        """Those of the corrections that name a text of the list."""
        own = self._new.numbers
        return [_key(each) for each in self._given() if each.text1 in own or each.text2 in own]

    def _given(self) -> list[Union[Answer, Edit]]:
        return [*self._corrections.answers, *self._corrections.edits]

    def _named_earlier_texts(self) -> dict[str, int]:
        named = {text for each in self._given() for text in (each.text1, each.text2)}
        held = {text: self._rows_of(text) for text in named - self._new.numbers.keys()}
        return {text: rows[0].group for text, rows in held.items() if rows}

    def _warn_of_unused(self, groups: Mapping[str, int]) -> None:
        self._corrections.warn_of_absent_texts(groups)
        self._corrections.warn_of_unused_edits(lambda edit: edit.moves_within(groups))
        if self._old_groups.any() and not self._corrections.edits:
            self._corrections.warn_of_disobeyed(groups)

    def _formed_groups(self, ids: Sequence[str], last_group: int) -> list[int]:
        is_old, unused = self._old_groups > 0, count(last_group + 1)
        old_labels, old_groups = self._labels[is_old].tolist(), self._old_groups[is_old].tolist()
        group_of = dict(zip(old_labels, old_groups, strict=True))
        groups = []
        for name, number in zip(ids, self._new.of_row[self._new.of_row >= 0].tolist(), strict=True):
            label = int(self._labels[number])
            if name in self._mirror.by_id:
                groups.append(self._mirror.by_id[name].group)
            elif self._new.is_placeholder[number]:
                groups.append(next(unused))
            else:
                if label not in group_of:
                    group_of[label] = next(unused)
                groups.append(group_of[label])
        return groups

    def addition(self, ids: Sequence[str]) -> Addition:
        """Once the rows with these ids are in the index."""
        mirror, ours = self._mirror, set(ids)
        rows = [mirror.by_id[name] for name in ids]
        groups = dict.fromkeys(row.group for row in rows)
        return Addition(
            rows=rows,
            compared=self._compared,
            options=self._options,
            earlier=[
                next((row for row in held if row.id not in ours), None) for held in self._held
            ],
            numbers=self._numbers,
            members={
                each: [mirror.by_id[name] for name in mirror.members[each]] for each in groups
            },
            links=self.links(),
        )

    def _rows_of(self, text: str) -> tuple[Row, ...]:
        place = self._mirror.places.get(text)
        return () if place is None else self._mirror.rows[place]


def _key(given: Union[Answer, Edit]) -> str:
    """A digest, so that the index holds no text of a row that was removed from it."""
    what = (given.action, given.step) if isinstance(given, Edit) else given.label
    return sha256(ascii((what, given.text1, given.text2)).encode()).hexdigest()[:16]

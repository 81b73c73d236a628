"""What `dedupe` returns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations, product
from typing import Any, Optional

import numpy as np

from allennlp_dgot.corpora import BadRow, Text
from allennlp_dgot.duplicates._corrections import Corrections, CorrectionsLike
from allennlp_dgot.duplicates._groups import Graph
from allennlp_dgot.duplicates._list import Record, TextList
from allennlp_dgot.errors import InputError

_EXAMPLES = 3
_FIELDS = ("group", "group_size", "representative", "exact_copy")


def checked_score(min_score: Optional[float]) -> None:
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError("--min-score must lie between 0 and 1")


class Duplicates:
    """The groups of a list. It holds the scores but no model, and can be pickled."""

    def __init__(
        self,
        texts: TextList,
        graph: Graph,
        min_score: float,
        corrections: Corrections,
        candidates: int,
    ) -> None:
        self._list, self._graph, self._corrections = texts, graph, corrections
        self.candidates = candidates
        """The number of near texts that each was compared with."""
        self.min_score = min_score
        """The cut-off that was used."""
        self.contradictions = corrections.contradictions
        """Lists of answers that could not all be obeyed, and of which none was."""

    def cut(
        self, min_score: Optional[float] = None, corrections: CorrectionsLike = None
    ) -> "Duplicates":
        """The same scores, grouped again. What is not given stays as it was."""
        checked_score(min_score)
        again = object.__new__(type(self))
        vars(again).update({k: v for k, v in vars(self).items() if not hasattr(type(self), k)})
        if min_score is not None:
            again.min_score = min_score
        if corrections is not None:
            again._corrections = Corrections(corrections)
            again.contradictions = again._corrections.contradictions
        return again

    @cached_property
    def capped(self) -> int:
        """The number of texts with as many duplicates as candidates, which may have more."""
        return self._graph.capped(self.min_score)

    @cached_property
    def groups(self) -> list[Record]:
        """A row for each text, in order, with the user's other columns.

        Ours are `id`, `text`, `group`, `group_size`, `representative` and `exact_copy`.
        """
        return list(self.iter_groups())

    @property
    def table(self) -> list[Record]:
        """`groups`, with the text and id columns also under the user's own headers."""
        return list(self.iter_groups(own_headers=True))

    def iter_groups(self, own_headers: bool = False) -> Iterator[Record]:
        """The rows of `groups` or `table`, one at a time."""
        return self._list.records(self._answers(), self._fields(), own_headers)

    @cached_property
    def summary(self) -> list[Record]:
        """A row for each group, largest first, with its representative and other examples."""
        members = defaultdict(list)
        for place in np.argsort(-self._centrality, kind="stable").tolist():
            members[self._numbers[place]].append(self._list.rows[place])
        members.pop(0, None)
        return [
            {
                "group": group,
                "count": len(rows),
                "representative": rows[0].id,
                "text": rows[0].text,
                "examples": list(dict.fromkeys(row.text for row in rows))[1 : _EXAMPLES + 1],
            }
            for group, rows in sorted(members.items(), key=lambda item: (-len(item[1]), item[0]))
        ]

    @property
    def kept(self) -> Any:
        """The user's rows as they came, with only the representative of each group.

        A frame or a Series gives one of the same kind. Bad rows are kept, since they are no copies.
        """
        places, frame = np.flatnonzero(self._is_kept()).tolist(), self._list.frame
        if frame is not None:
            return frame.iloc[places] if hasattr(frame, "iloc") else frame[places]
        return [self._list.original(place) for place in places]

    @property
    def headers(self) -> list[str]:
        """Those of the user's table."""
        return list(self._list.original(int(self._list.of_row.argmax())))

    def to_frame(self) -> Any:
        """`table` as a frame of the library that the texts came in, with their index."""
        return self._list.as_frame(self.table, range(len(self._list.rows)))

    def iter_pairs(self, min_score: Optional[float] = None) -> Iterator[Record]:
        """`id1`, `id2`, `text1`, `text2` and `score`, best first. A bank has the second text.

        With a `min_score` of 0 these are all the candidates.
        """
        for number in np.flatnonzero(self._list.counts > 1).tolist():
            same = self._list.copies(number)
            yield from pair_records(combinations(same[: self.candidates], 2), 1.0)
            yield from pair_records(product(same[:1], same[self.candidates :]), 1.0)
        for one, other, score in self._ranked(min_score):
            sides = (self._list.copies(number)[: self.candidates] for number in (one, other))
            yield from pair_records(product(*sides), score)

    @property
    def pairs(self) -> list[Record]:
        return list(self.iter_pairs())

    def _ranked(self, min_score: Optional[float]) -> Iterator[tuple[int, int, float]]:
        pairs, scores = self._graph.ranked(self.min_score if min_score is None else min_score)
        for start in range(0, len(pairs), 4096):
            part = slice(start, start + 4096)
            yield from zip(*pairs[part].T.tolist(), scores[part].tolist(), strict=True)

    def _fields(self) -> set[str]:
        return set(_FIELDS)

    def _answers(self) -> Iterator[Record]:
        rows, sizes = self._list.rows, np.bincount(self._numbers).tolist()
        chosen, is_copy = self._representatives.tolist(), self._list.is_copy.tolist()
        for place, group in enumerate(self._numbers):
            values = group, sizes[group], rows[chosen[group]].id, is_copy[place]
            yield dict(zip(_FIELDS, values, strict=True))

    def _is_kept(self) -> np.ndarray:
        is_kept = self._list.of_row < 0
        is_kept[self._representatives[np.unique(np.array(self._numbers)[~is_kept])]] = True
        return is_kept

    @cached_property
    def _text_groups(self) -> np.ndarray:
        self._corrections.warn_of_strangers(self._list.numbers)
        return self._corrections.groups(self._graph, self.min_score, self._list.numbers)

    @cached_property
    def _numbers(self) -> list[int]:
        """Each row's group, numbered from 1 in the order of the first rows. Bad rows have 0."""
        labels = self._text_groups[self._list.of_row].tolist()
        for no in self._corrections.answers:
            if not no.label and no.text1 == no.text2 and no.text1 in self._list.numbers:
                places = self._list.places(self._list.numbers[no.text1])
                for place in [at for at in places if self._list.rows[at].id in (no.id1, no.id2)][
                    1:
                ]:
                    labels[place] = -1 - place
        numbers: dict[int, int] = {}
        return [
            0 if isinstance(row, BadRow) else numbers.setdefault(label, len(numbers) + 1)
            for row, label in zip(self._list.rows, labels, strict=True)
        ]

    @cached_property
    def _centrality(self) -> np.ndarray:
        """Of each row. Between equals, such as the two of a pair, the first row wins."""
        return self._graph.centrality(self._text_groups, self._list.counts)[self._list.of_row]

    @cached_property
    def _representatives(self) -> np.ndarray:
        """At each group's number, the place of its most central row."""
        order = np.argsort(-self._centrality, kind="stable")
        groups, first = np.unique(np.array(self._numbers)[order], return_index=True)
        places = np.zeros(groups.max() + 1, np.int64)
        places[groups] = order[first]
        return places


def pair_records(pairs: Iterable[tuple[Text, Text]], score: float) -> Iterator[Record]:
    for one, other in pairs:
        yield {
            "id1": one.id,
            "id2": other.id,
            "text1": one.text,
            "text2": other.text,
            "score": score,
        }

"""What `dedupe` returns."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import combinations, product
from typing import Any, NamedTuple, Optional, cast

import numpy as np

from allennlp_dgot.duplicates._keeping import SURE, Keeping, Removal, links_of
from allennlp_dgot.duplicates._list import Record, TextList
from allennlp_dgot.duplicates._options import Options, checked_score
from allennlp_dgot.duplicates._pipeline import Comparison
from allennlp_dgot.duplicates.blocking.neighbours import in_parts
from allennlp_dgot.duplicates.editing.corrections import Corrections, CorrectionsLike
from allennlp_dgot.duplicates.editing.edits import (
    GROUP_ACTIONS,
    MERGE,
    MOVE,
    MOVE_OUT,
    Edit,
    edited_groups,
)
from allennlp_dgot.inputs import LongText, Text, is_dataset, with_cells
from allennlp_dgot.tables import BadRow
from allennlp_dgot.text import copy_key

logger = logging.getLogger(__name__)

_EXAMPLES = 3
_FIELDS = ("group", "group_size", "representative", "exact_copy")
_REMOVED_FIELDS = ("id", "text", "kept_id", "kept_text", "score", "differs_in")


class Kept(NamedTuple):
    """The row that stays in place of a removed one, and the score between the two."""

    row: Text
    score: Optional[float]


class Duplicates:
    """The groups of a list. It holds the scores but no model, and can be pickled."""

    # These cached properties depend on the answers, and on no edit.
    _BEFORE_EDITS: tuple[str, ...] = ("_answered_groups", "_ranking")

    def __init__(
        self, texts: TextList, compared: Comparison, corrections: Corrections, options: Options
    ) -> None:
        self._list, self._corrections, self._options = texts, corrections, options
        self._compared, self._graph = compared, compared.graph
        self.candidates = options.candidates_for(len(texts.texts))
        """The number of near texts that each was compared with."""
        self.min_score = compared.threshold
        """The cut-off that was used."""
        self.contradictions = corrections.contradictions
        """Lists of answers that could not all be obeyed, and of which none was."""

    def cut(
        self, min_score: Optional[float] = None, corrections: CorrectionsLike = None
    ) -> "Duplicates":
        """Group the same scores again, without running the model.

        Under a lower `min_score` some links may therefore be unchecked: see `unchecked`.

        Args:
            min_score: The new threshold. None keeps the present one.
            corrections: The new corrections. None keeps the present ones.

        Returns:
            The new groups.

        Raises:
            InputError: `min_score` is not between 0 and 1, or the corrections cannot be read.
        """
        checked_score(min_score)
        again = self._copy()
        if min_score is not None:
            again.min_score = min_score
            again._options = replace(self._options, min_score=min_score)
            again._compared = replace(self._compared, threshold=min_score)
        if corrections is not None:
            again._corrections = Corrections(corrections, *self._known_texts())
            again.contradictions = again._corrections.contradictions
            again._warn_of_unused_corrections()
        return again

    def _copy(self, *kept: str) -> "Duplicates":
        """Of its cached properties the copy has only those `kept`, and computes the rest again."""
        again = object.__new__(type(self))
        vars(again).update({k: v for k, v in vars(self).items() if not hasattr(type(self), k)})
        vars(again).update({name: getattr(self, name) for name in kept})
        return again

    def _edited(self, corrections: Corrections) -> "Duplicates":
        again = self._copy(*self._BEFORE_EDITS)
        again._corrections, again.contradictions = corrections, corrections.contradictions
        return again

    @property
    def unchecked(self) -> int:
        """The number of links that form a group or remove a row, and that no model has read."""
        return len(self._graph.unchecked(np.unique(self._links())))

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
        for place in self._row_order.tolist():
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
        """The user's rows as they came, without those that `removed` lists.

        A frame, a Series or a `Dataset` gives one of its kind. Bad rows stay.
        """
        places = [place for place in range(len(self._list.rows)) if place not in self._removed_rows]
        frame: Any = self._list.frame
        if is_dataset(frame):
            return frame.select(places)
        if frame is not None:
            return frame.iloc[places] if hasattr(frame, "iloc") else frame[places]
        return [self._list.original(place) for place in places]

    @property
    def removed(self) -> list[Record]:
        """Each row that `kept` leaves out: `id`, `text`, `kept_id`, `kept_text` and `score`.

        At level "same" a row goes only if it scores 0.9 with a row that stays, or if the user's
        yes joins them. At other levels, or if `min_score` was given, one row of each group stays.
        `differs_in` names the other columns in which the two rows differ. Such a column has the
        removed row's value, and the kept row's stands under `kept_` and its name.
        """
        rows: Any = self._list.rows
        return [_removed_record(rows[at], kept) for at, kept in sorted(self._removed_rows.items())]

    @property
    def doubtful(self) -> int:
        """The number of rows that have a duplicate, but stay since they score under 0.9 with it."""
        if self._sure is None:
            return 0
        return len(self._removed_with(sure=None) | self._long_copies) - len(self._removed_rows)

    @property
    def headers(self) -> list[str]:
        """Those of the user's table."""
        return list(self._list.original(int(self._list.of_row.argmax())))

    def to_frame(self) -> Any:
        """`table` as a frame of the library that the texts came in, with their index."""
        return self._list.as_frame(self.table, range(len(self._list.rows)))

    def iter_pairs(self, min_score: Optional[float] = None) -> Iterator[Record]:
        """`id1`, `id2`, `text1`, `text2` and `score`, best first. A bank has the second text.

        With a `min_score` of 0 these are all the candidates. With several columns, `share_` and a
        header give that column's share of the evidence, which is negative if it speaks against.
        """
        for number in np.flatnonzero((self._list.counts > 1) & ~self._list.is_placeholder).tolist():
            same = self._list.copies(number)
            yield from self._pair_records(combinations(same[: self.candidates], 2))
            yield from self._pair_records(product(same[:1], same[self.candidates :]))
        for one, other, place in self._ranked(min_score):
            sides = (self._list.copies(number)[: self.candidates] for number in (one, other))
            yield from self._pair_records(product(*sides), place)

    @property
    def pairs(self) -> list[Record]:
        """The records of `iter_pairs`, as a list."""
        return list(self.iter_pairs())

    def _ranked(self, min_score: Optional[float]) -> Iterator[tuple[int, int, int]]:
        """The two texts of each pair that reaches the score, and its place in the graph."""
        places = self._graph.reaching(self.min_score if min_score is None else min_score)
        for some in in_parts(places):
            yield from zip(*self._graph.pairs[some].T.tolist(), some.tolist(), strict=True)

    def _pair_records(
        self, pairs: Iterable[tuple[Text, Text]], place: Optional[int] = None
    ) -> Iterator[Record]:
        """Pairs of rows whose texts have this place in the graph. Without one they are copies."""
        score = 1.0 if place is None else float(self._graph.scores[place])
        shares = self._compared.shares(place)
        for one, other in pairs:
            ids = {"id1": one.id, "id2": other.id}
            yield ids | {"text1": one.text, "text2": other.text, "score": score} | shares

    def _fields(self) -> set[str]:
        return set(_FIELDS)

    def _answers(self) -> Iterator[Record]:
        rows, sizes = self._list.rows, np.bincount(self._numbers).tolist()
        chosen, is_copy = self._representatives.tolist(), self._list.is_copy.tolist()
        for place, group in enumerate(self._numbers):
            values = group, sizes[group], rows[chosen[group]].id, is_copy[place]
            yield dict(zip(_FIELDS, values, strict=True))

    def _known_texts(self) -> list[Mapping[str, int]]:
        return [self._list.numbers]

    def _warn_of_unused_corrections(self) -> None:
        self._corrections.warn_of_absent_texts(*self._known_texts())
        self._corrections.warn_of_unused_edits(self._uses)

    def _uses(self, edit: Edit) -> bool:
        return edit.action in GROUP_ACTIONS and set(edit.needed_texts) <= self._list.numbers.keys()

    def _links(self) -> np.ndarray:
        """The places of the pairs that the groups and the removals rest on."""
        groups, confirmed = self._answered_groups, self._confirmed
        forming = self._graph.spanning_links(groups, self.min_score, confirmed)
        if self._sure is None:
            return forming
        return np.concatenate([forming, links_of(self._removed_texts(self._sure))])

    @property
    def _sure(self) -> Optional[float]:
        return sure_score(self._options)

    @property
    def _confirmed(self) -> np.ndarray:
        return self._corrections.confirmed(self._graph.size, self._list.numbers)

    def _removed_texts(self, sure: Optional[float]) -> dict[int, Removal]:
        graph, confirmed, edits = self._graph, self._confirmed, self._corrections.edits
        if edits:
            # To put a text with another is to say yes to those two.
            joins = [replace(edit, action=MERGE) for edit in edits if edit.action != MOVE_OUT]
            confirmed = edited_groups(confirmed, joins, self._list.numbers)
        if edits and graph.is_checked is not None and self._options.rereads is None:
            # An edit can bring texts together whose pair the model has not read.
            graph = replace(graph, scores=graph.scores * graph.is_checked)
        keeping = Keeping(graph, self._text_groups, confirmed, sure)
        return keeping.removals(self._text_order, len(self._text_order))

    @cached_property
    def _removed_rows(self) -> dict[int, Kept]:
        return self._removed_with(self._sure) | self._long_copies

    @cached_property
    def _long_copies(self) -> dict[int, Kept]:
        """A text that is too long for the model is in no group, but its exact copies go."""
        firsts, copies = dict[str, Any](), {}
        for place, row in enumerate(self._list.rows):
            if (
                isinstance(row, LongText)
                and firsts.setdefault(key := copy_key(row.text), row) is not row
            ):
                copies[place] = Kept(firsts[key], 1.0)
        return copies

    def _removed_with(self, sure: Optional[float]) -> dict[int, Kept]:
        """At the place of each row that goes, the row that stays for it."""
        removals, removed = self._removed_texts(sure), {}
        for place, number in enumerate(self._list.of_row.tolist()):
            if number < 0 or place in self._lone_rows:
                continue
            keeper, score, _ = removals.get(number, Removal(number, 1.0, None))
            if (kept := self._list.first_place(keeper)) != place:
                removed[place] = Kept(cast(Text, self._list.rows[kept]), score)
        return removed

    @cached_property
    def _answered_groups(self) -> np.ndarray:
        """Each text's group before the edits."""
        return self._corrections.groups(self._graph, self.min_score, self._list.numbers)

    @cached_property
    def _text_groups(self) -> np.ndarray:
        return edited_groups(self._answered_groups, self._corrections.edits, self._list.numbers)

    @cached_property
    def _ranking(self) -> np.ndarray:
        """The texts, most central first. Between equals, such as a pair, the first row wins."""
        return np.lexsort((self._list.first_places, -self._text_centrality()))

    def _text_centrality(self) -> np.ndarray:
        return self._graph.centrality(self._answered_groups, self._list.counts)

    @cached_property
    def _text_order(self) -> np.ndarray:
        """`_ranking` with the moved texts last, so that none takes a representative's place."""
        moves = (edit for edit in self._corrections.edits if edit.action in (MOVE, MOVE_OUT))
        is_moved = np.zeros(len(self._ranking), bool)
        is_moved[[self._list.numbers[edit.text1] for edit in moves if self._uses(edit)]] = True
        is_last = is_moved[self._ranking]
        return np.concatenate([self._ranking[~is_last], self._ranking[is_last]])

    def _text_heads(self) -> np.ndarray:
        """For each text, the number of the text that represents its group."""
        order, groups = self._text_order, self._text_groups
        best = np.full(groups.max() + 1, len(order))
        np.minimum.at(best, groups[order], np.arange(len(order)))
        return order[best[groups]]

    @cached_property
    def _row_order(self) -> np.ndarray:
        """The places of the rows. The first of a group to stand here represents it."""
        ranks = np.argsort(self._text_order)
        return np.argsort(ranks[self._list.of_row], kind="stable")

    def _row_labels(self) -> list[int]:
        """Equal for the rows of a group."""
        return self._text_groups[self._list.of_row].tolist()

    @cached_property
    def _lone_rows(self) -> set[int]:
        """The places of the placeholders, and of the copies that an answer parts by their ids."""
        texts = self._list
        empty = np.flatnonzero(texts.is_placeholder).tolist()
        lone = {place for number in empty for place in texts.places(number)}
        for no in self._corrections.answers:
            if not no.label and no.text1 == no.text2 and no.text1 in texts.numbers:
                places = texts.places(texts.numbers[no.text1])
                named = [place for place in places if texts.rows[place].id in (no.id1, no.id2)]
                lone.update(named[1:])
        return lone

    @cached_property
    def _numbers(self) -> list[int]:
        """Each row's group, numbered from 1 in the order of the first rows. Bad rows have 0."""
        labels = self._row_labels()
        for place in self._lone_rows:
            labels[place] = -1 - place
        numbers: dict[int, int] = {}
        return [
            0 if isinstance(row, BadRow) else numbers.setdefault(label, len(numbers) + 1)
            for row, label in zip(self._list.rows, labels, strict=True)
        ]

    @cached_property
    def _representatives(self) -> np.ndarray:
        """At each group's number, the place of its most central row."""
        order = self._row_order
        groups, first = np.unique(np.array(self._numbers)[order], return_index=True)
        places = np.zeros(groups.max() + 1, np.int64)
        places[groups] = order[first]
        return places


def sure_score(options: Options) -> Optional[float]:
    """The score that a removal needs. None where one row of each group stays."""
    return SURE if options.level == "same" and options.min_score is None else None


def _removed_record(row: Text, kept: Kept) -> Record:
    # The cells are compared as they print, since a frame's missing value equals nothing.
    both = (name for name in row.cells if name in kept.row.cells)
    names = [name for name in both if str(row.cells[name]) != str(kept.row.cells[name])]
    values = row.id, row.text, kept.row.id, kept.row.text, kept.score, ", ".join(map(str, names))
    record = dict(zip(_REMOVED_FIELDS, values, strict=True))
    cells = {}
    for name in names:
        cells[name], cells[f"kept_{name}"] = row.cells[name], kept.row.cells[name]
    return record | with_cells(record, cells, set(_REMOVED_FIELDS))

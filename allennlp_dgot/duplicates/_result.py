"""What `dedupe` returns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Optional

import numpy as np

from allennlp_dgot.duplicates._list import Record, WrittenRow
from allennlp_dgot.duplicates._options import checked_score
from allennlp_dgot.duplicates.deleting.cells import as_written
from allennlp_dgot.duplicates.deleting.deletion import Deleter
from allennlp_dgot.duplicates.deleting.selection import Outcome
from allennlp_dgot.duplicates.editing.corrections import Corrections, CorrectionsLike
from allennlp_dgot.duplicates.grouping.grouping import Grouping, Kept
from allennlp_dgot.inputs import is_dataset, simplified, with_cells
from allennlp_dgot.text import wording_of

_EXAMPLES = 3
REMOVED_FIELDS = ("id", "text", "kept_id", "kept_text", "score", "differs_in")


class Duplicates:
    """The groups of a list. It holds the scores but no model, and can be pickled."""

    def __init__(self, grouping: Grouping) -> None:
        self._grouping, self._list = grouping, grouping.rows
        self.candidates = grouping.candidates
        """The number of near texts that each was compared with."""
        self.min_score = grouping.compared.threshold
        """The cut-off that was used."""
        self.weights = grouping.compared.weights
        """For rows of several columns, each one's `header` and `kind`, and the factors `if_equal`
        and `if_different` by which its cells change the odds of a pair."""
        self.contradictions = grouping.corrections.contradictions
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
        old = self._grouping
        compared, options, answers = old.compared, old.options, old.corrections
        if min_score is not None:
            compared = replace(compared, threshold=min_score)
            options = replace(options, min_score=min_score, has_own_score=True)
        if corrections is not None:
            answers = Corrections(corrections, *old.known_texts())
        grouping = old.again(compared, answers, options)
        if corrections is not None:
            grouping.warn_of_unused_corrections()
        return Duplicates(grouping)

    def proven(self) -> "Duplicates":
        """The same groups, of which `kept` leaves a row out only on proof, whatever `min_score`."""
        grouping = copy(self._grouping)
        grouping.options = replace(grouping.options, has_own_score=False)
        return Duplicates(grouping)

    @property
    def columns(self) -> list[str]:
        """The columns that were compared in order to form the groups."""
        return self._list.compared_columns

    @property
    def other_columns(self) -> list[str]:
        """The columns that count for deleting too: all but the id, if the user has named none."""
        return [] if self._grouping.options.deletes_on_score else self._list.unnamed_columns

    @property
    def unchecked(self) -> int:
        """The number of links that form a group, and that no model has read."""
        return len(self._grouping.compared.graph.unchecked(np.unique(self._grouping.links())))

    @cached_property
    def capped(self) -> int:
        """The number of texts with as many duplicates as candidates, which may have more."""
        return self._grouping.capped()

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
        return self._list.records(self._grouping.answers(), self._grouping.fields(), own_headers)

    @cached_property
    def summary(self) -> list[Record]:
        """A row for each group, largest first, with its representative and other examples."""
        members = defaultdict(list)
        for place in self._grouping.order.tolist():
            members[self._grouping.numbers[place]].append(self._list.rows[place])
        members.pop(0, None)
        return [
            {
                "group": group,
                "count": len(rows),
                "representative": rows[0].id,
                "text": rows[0].text,
                "examples": list(dict.fromkeys(row.text for row in rows))[1 : _EXAMPLES + 1],
                **self._grouping.summary_fields(group),
            }
            for group, rows in sorted(members.items(), key=lambda item: (-len(item[1]), item[0]))
        ]

    @property
    def kept(self) -> Any:
        """The user's rows as they came, without those that `removed` lists.

        A frame, a Series or a `Dataset` gives one of its kind. Bad rows stay.
        """
        removed = self._deletion.removed
        places = [place for place in range(len(self._list.rows)) if place not in removed]
        frame: Any = self._list.frame
        if is_dataset(frame):
            return frame.select(places)
        if frame is not None:
            return frame.iloc[places] if hasattr(frame, "iloc") else frame[places]
        return [self._list.original(place) for place in places]

    @property
    def removed(self) -> list[Record]:
        """Each row that `kept` leaves out: `id`, `text`, `kept_id`, `kept_text` and `score`.

        A row goes only if it adds nothing to a row that stays, if it is surely an English
        rewording of one, or if the user's yes joins them. At level "topic", or if `min_score` was
        given, one row of each group stays. `differs_in` names the other columns in which the two
        rows differ. Such a column has the removed row's value, and the kept row's stands under
        `kept_` and its name.
        """
        removed = sorted(self._deletion.removed.items())
        return [_removed_record(self._list.written(place), kept) for place, kept in removed]

    @property
    def doubtful(self) -> int:
        """The number of rows that have a likely duplicate, and stay for want of proof."""
        return len(self._deletion.reasons)

    @property
    def doubts(self) -> dict[str, list[str]]:
        """The ids of the `doubtful` rows under the reason why they stay, the commonest first."""
        reasons = sorted(self._deletion.reasons.items())
        return _commonest_first((why, self._list.rows[place].id) for place, why in reasons)

    @property
    def conflicts(self) -> dict[str, list[str]]:
        """Under a column that was not compared, the ids of removed rows that had another value."""
        compared = set(map(simplified, self.columns))
        return _commonest_first(
            (header, self._list.rows[place].id)
            for place, kept in sorted(self._deletion.removed.items())
            for header in _conflicting(self._list.written(place), kept.row)
            if simplified(header) not in compared
        )

    @cached_property
    def _deletion(self) -> Outcome:
        return Deleter(self._grouping.options).outcome(self._grouping)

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
        compared = self._grouping.compared
        for rows, link in self._grouping.pairs(min_score):
            score = 1.0 if link is None else float(compared.graph.scores[link])
            shares = compared.shares(link)
            for one, other in rows:
                ids = {"id1": one.id, "id2": other.id}
                yield ids | {"text1": one.text, "text2": other.text, "score": score} | shares

    @property
    def pairs(self) -> list[Record]:
        """The records of `iter_pairs`, as a list."""
        return list(self.iter_pairs())


def _commonest_first(items: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    lists = defaultdict(list)
    for key, value in items:
        lists[key].append(value)
    return dict(sorted(lists.items(), key=lambda item: -len(item[1])))


def _differing(row: WrittenRow, kept: WrittenRow) -> list[str]:
    both = (name for name in row.cells if name in kept.cells)
    return [name for name in both if as_written(row.cells[name]) != as_written(kept.cells[name])]


def _conflicting(row: WrittenRow, kept: WrittenRow) -> Iterator[str]:
    for name in _differing(row, kept):
        ours, theirs = (wording_of(as_written(each.cells[name])) for each in (row, kept))
        if ours.tokens and not ours.says_the_same(theirs):
            yield name


def _removed_record(row: WrittenRow, kept: Kept) -> Record:
    names = _differing(row, kept.row)
    values = row.id, row.text, kept.row.id, kept.row.text, kept.score, ", ".join(map(str, names))
    record = dict(zip(REMOVED_FIELDS, values, strict=True))
    cells = {}
    for name in names:
        cells[name], cells[f"kept_{name}"] = row.cells[name], kept.row.cells[name]
    return record | with_cells(record, cells, set(REMOVED_FIELDS))

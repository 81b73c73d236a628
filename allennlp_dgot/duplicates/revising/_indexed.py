"""The output of `dedupe --index` under review. Its groups are the index's, at any cut-off."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Optional

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._dedupe import dedupe_run
from allennlp_dgot.duplicates._list import Record, TextList
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.editing.edits import Edit
from allennlp_dgot.duplicates.grouping.regroup import moves_in_index
from allennlp_dgot.duplicates.revising._outputs import filled, score_of
from allennlp_dgot.duplicates.revising._revision import Given, Revision, ScoredPairs, Setup
from allennlp_dgot.duplicates.revising._writing import keeps_headers
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables import write_table
from allennlp_dgot.text import tidy


class EarlierRows(NamedTuple):
    """Those that a group of an index holds beside the file's, shown by one of them."""

    id: str
    text: str
    size: int


class IndexRevision(Revision):
    def __init__(self, rows: TextList, setup: Setup, fields: Sequence[Record]) -> None:
        super().__init__(rows, setup, True)
        self._fields, self._places = fields, np.flatnonzero(rows.of_row >= 0).tolist()
        self._groups = {place: self._whole_number(place, "group") for place in self._places}
        self._own = {self._text(place): group for place, group in self._groups.items()}
        self._others = {
            tidy(text): group
            for place, group in self._groups.items()
            if (text := filled(fields[place].get("duplicate_text")))
        }
        self._earlier = self._earlier_rows()
        self._others |= {tidy(each.text): group for group, each in self._earlier.items()}
        self.earlier = list(self._earlier.values())
        """These count as further texts, after those of `rows`."""

    def _text(self, place: int) -> str:
        return self.rows.texts[self.rows.of_row[place]]

    def _whole_number(self, place: int, field: str) -> int:
        digits = (filled(self._fields[place].get(field)) or "").removesuffix(".0")
        if not digits.isdecimal() or len(digits) > 15:
            cause = f"the row's {field} must be the whole number that the index gave; restore it"
            raise InputError(cause, self.rows.name, self.rows.rows[place].line)
        return int(digits)

    def _earlier_rows(self) -> dict[int, EarlierRows]:
        in_file, earlier = Counter(self._groups.values()), {}
        # A row that names its earlier match comes last, and so decides what is shown.
        for place in sorted(
            self._places, key=lambda at: bool(self._fields[at].get("duplicate_of"))
        ):
            group, fields = self._groups[place], self._fields[place]
            if (size := self._whole_number(place, "group_size") - in_file[group]) > 0:
                name = filled(fields.get("duplicate_of")) or str(fields.get("representative"))
                text = filled(fields.get("duplicate_text")) or f"The index's row {name}"
                earlier[group] = EarlierRows(name, text, size)
        return earlier

    def _compared(self, work: Work, options: Options) -> ScoredPairs:
        """The pairs within the file, and each row with the earlier rows of its group."""
        found = dedupe_run(work, options, self.rows).result(Corrections())
        self.min_score, graph = found.compared.threshold, found.compared.graph
        nodes = {group: node for node, group in enumerate(self._earlier, len(self.rows.texts))}
        pairs, scores = [], []
        for place, group in self._groups.items():
            fields = self._fields[place]
            if group in nodes and filled(fields.get("duplicate_of")) == self._earlier[group].id:
                pairs.append((self.rows.of_row[place], nodes[group]))
                scores.append(score_of(fields, self.rows, place))
        all_pairs = np.concatenate([graph.pairs, np.array(pairs, np.int64).reshape(-1, 2)])
        return ScoredPairs(all_pairs, np.concatenate([graph.scores, scores]), {})

    def applies(self, edit: Edit) -> bool:
        return edit.moves_within(self._own | self._others)

    def _moves(self, given: Given) -> dict[str, int]:
        corrections = Corrections(given, self._own, self._others)
        corrections.done = self._setup.done
        others = {text: group for text, group in self._others.items() if text not in self._own}
        last = max(self._groups.values())
        return moves_in_index(self._own, others, list(self._earlier), corrections.pending(), last)

    def _members(self, moves: dict[str, int]) -> dict[int, list[int]]:
        """The places of each group's rows, oldest first. A row that moves is stored anew."""
        members = defaultdict(list)
        for place in sorted(self._places, key=lambda place: self._text(place) in moves):
            members[moves.get(self._text(place), self._groups[place])].append(place)
        return members

    def heads(self, cut: Optional[float], given: Given) -> np.ndarray:
        """For each text, the number of the text that represents its group."""
        size = len(self.rows.texts)
        nodes = {group: node for node, group in enumerate(self._earlier, size)}
        heads = np.arange(size + len(nodes))
        for group, places in self._members(self._moves(given)).items():
            heads[self.rows.of_row[places]] = nodes.get(group, self.rows.of_row[places[0]])
        return heads

    def write(self, output: str, path: PathLike, cut: Optional[float], given: Given) -> str:
        fields = self._corrected_fields(self._moves(given))
        write_table(path, self.rows.records(fields, set(), keeps_headers(path)))
        return ""

    def _corrected_fields(self, moves: dict[str, int]) -> Iterator[Record]:
        members = self._members(moves)
        oldest = {group: self._fields[at]["representative"] for at, group in self._groups.items()}
        for place, stated in enumerate(self._fields):
            if place not in self._groups:
                yield {}
                continue
            fields = {k: v for k, v in stated.items() if k not in ("line", "error")}
            group = moves.get(self._text(place), self._groups[place])
            if group != self._groups[place]:
                fields |= {k: None for k in fields if k == "score" or k.startswith("duplicate_")}
            earlier = self._earlier.get(group)
            first = self._fields[members[group][0]]["index_id"]
            yield fields | {
                "group": group,
                "group_size": len(members[group]) + (earlier.size if earlier else 0),
                "representative": oldest[group] if earlier else first,
            }

"""Two tables under review: the output of `match` or of `dedupe --against`, or the first table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Optional, Union

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._list import ReadRows, Record, TextList
from allennlp_dgot.duplicates._match import Matches, corrections_of_tables, match_run
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._result import Duplicates
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.editing.edits import Edit, Partner, named_rows
from allennlp_dgot.duplicates.grouping.against import BankGrouping
from allennlp_dgot.duplicates.grouping.pairing import Pairing
from allennlp_dgot.duplicates.revising._outputs import Output, filled, score_of
from allennlp_dgot.duplicates.revising._revision import (
    NO_PAIRS,
    Given,
    Revision,
    ScoredPairs,
    Setup,
    weights_of,
)
from allennlp_dgot.duplicates.revising._writing import OUTPUTS, TABLE, keeps_headers, write_output
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import Text, abridged
from allennlp_dgot.tables import BadRow, write_table
from allennlp_dgot.text import tidy

# For each command, the fields that hold a partner's id and text.
_PARTNER_FIELDS = {
    "match": ("match_id", "match_text"),
    "against": ("duplicate_of", "duplicate_text"),
}
_NOT_OF_THE_PARTNER = ("match_id", "match_text", "match_tied")


class MatchRevision(Revision):
    """`command` is match or against. `fields` are those of its output, if the file is one.

    Unless it `has_second`, the second table has only the rows that the output names.
    """

    def __init__(
        self,
        tables: Sequence[TextList],
        setup: Setup,
        command: str,
        fields: Optional[Sequence[Record]],
        one_to_one: bool,
        has_second: bool,
    ) -> None:
        super().__init__(tables[0], setup, fields is not None)
        self.second, self.one_to_one, self.has_second = tables[1], one_to_one, has_second
        self.command, self._fields = command, fields or ()
        self._stated = dict(self._stated_partners())
        self._candidates: dict[int, list[tuple[int, float]]] = {}

    def corrections(self, given: Given) -> Corrections:
        return corrections_of_tables(given, self.rows, self.second, self.one_to_one)

    def _stated_partners(self) -> Iterator[tuple[int, Partner]]:
        id_field, text_field = _PARTNER_FIELDS[self.command]
        for place, fields in enumerate(self._fields):
            if (name := filled(fields.get(id_field))) is None or self.rows.of_row[place] < 0:
                continue
            partner = self.second.place_of(tidy(str(fields.get(text_field) or "")), name)
            if partner is None:
                cause = f"the partner {abridged(name)} is not in {self.second.name} with this text"
                remedy = "give the table that made this file with --against"
                raise InputError(f"{cause}; {remedy}", self.rows.name, self.rows.rows[place].line)
            is_tied = str(fields.get("match_tied")).lower() == "true"
            yield place, Partner(partner, score_of(fields, self.rows, place), is_tied)

    def _compared(self, work: Work, options: Options) -> ScoredPairs:
        """The pairs to ask about are the matches, and the best candidate of each other row."""
        if not self.has_second:
            lowest = min((partner.score for partner in self._stated.values()), default=0.5)
            self.min_score = options.threshold_or(lowest)
            return self._stated_pairs()
        self._run = match_run(work, options, self.rows, self.second, self.one_to_one)
        found = self._run.result(Corrections())
        graph = found.compared.graph
        theirs = found.compared.old[graph.pairs[:, 1] - len(self.rows.texts)]
        pairs, order = np.stack([graph.pairs[:, 0], theirs], axis=1), graph.reaching(0)
        candidates = defaultdict(list)
        for (one, other), score in zip(pairs[order].tolist(), graph.scores[order], strict=True):
            candidates[one].append((other, float(score)))
        self.min_score, self._candidates = found.compared.threshold, dict(candidates)

        links = found.links()
        best = order[np.unique(pairs[order, 0], return_index=True)[1]]
        asked = np.union1d(links, best[~np.isin(pairs[best, 0], pairs[links, 0])])
        return ScoredPairs(pairs[asked], graph.scores[asked], weights_of(found.compared, asked))

    def _is_the_files(self, result: Pairing) -> bool:
        return _places(result.partners) == _places(self._stated)

    def _stated_pairs(self) -> ScoredPairs:
        rows, theirs = list(self._stated), [partner.place for partner in self._stated.values()]
        pairs = np.stack([self.rows.of_row[rows], self.second.of_row[theirs]], axis=1)
        return ScoredPairs(pairs, np.array([each.score for each in self._stated.values()]), {})

    def applies(self, edit: Edit) -> bool:
        return named_rows(edit, self.rows, self.second) is not None

    def candidates(self, place: int) -> list[tuple[int, float]]:
        """The rows of the second table that a row was compared with, best first, with scores."""
        texts = self._candidates.get(self.rows.of_row[place], [])
        return [(row, score) for text, score in texts for row in self.second.places(text)]

    def partners(self, cut: Optional[float], given: Given) -> dict[int, Partner]:
        """At the place of each row that has a partner, that partner."""
        return self._result(cut, given).partners

    @property
    def outputs(self) -> Sequence[str]:
        can_clean = self.command == "against" and self.has_own_rows and self.has_second
        return OUTPUTS if can_clean else (TABLE,)

    def write(self, output: str, path: PathLike, cut: Optional[float], given: Given) -> str:
        pairing = self._result(cut, given)
        if self.command == "against":
            return write_output(Duplicates(BankGrouping(pairing)), output, path)
        rows = Matches(pairing).iter_rows(keeps_headers(path))
        if pairing.compared is NO_PAIRS and self._fields:
            rows = self._with_stated_shares(rows, pairing)
        write_table(path, rows)
        return ""

    def _with_stated_shares(self, rows: Iterable[Record], pairing: Pairing) -> Iterator[Record]:
        for place, record in enumerate(rows):
            stays = pairing.partners.get(place) == self._stated.get(place)
            fields = self._fields[place].items()
            yield record | {k: v if stays else None for k, v in fields if k.startswith("share_")}

    def _result(self, cut: Optional[float], given: Given) -> Pairing:
        corrections = self.corrections(given)
        if self._run is not None and self.is_repeatable(cut):
            return self._run.result(corrections, cut)
        corrections.done = self._setup.done
        tables, partners = (
            (self.rows, self.second),
            self._answered_partners(cut, corrections.pending()),
        )
        return Pairing(
            *tables, NO_PAIRS, corrections, self._setup.options, partners, self.one_to_one
        )

    def _answered_partners(self, cut: Optional[float], answers: Corrections) -> dict[int, Partner]:
        """The file's own partners: a no or a stricter cut-off drops one, and a yes gives one."""
        yeses, noes = answers.between(self.rows.numbers, self.second.numbers)
        partners = {}
        for place, partner in self._stated.items():
            texts = self.rows.of_row[place], self.second.of_row[partner.place]
            if texts not in noes and partner.score >= (cut or 0):
                partners[place] = partner
        for one, other in sorted(yeses):
            ours, theirs = self.rows.places(one), self.second.places(other)
            if self.one_to_one:
                chosen = dict(zip(ours, theirs, strict=False))
                partners = {k: v for k, v in partners.items() if v.place not in chosen.values()}
            else:
                chosen = dict.fromkeys(ours, theirs[0])
            partners |= {place: Partner(row, 1.0) for place, row in chosen.items()}
        return partners


def named_partners(output: Output, command: str) -> ReadRows:
    """The rows of the second table, as far as an output shows them."""
    id_field, text_field = _PARTNER_FIELDS[command]
    partners: dict[tuple[str, str], Union[Text, BadRow]] = {}
    for row, fields in zip(output.rows.rows, output.fields, strict=True):
        if (name := filled(fields.get(id_field))) is None:
            continue
        if (text := filled(fields.get(text_field))) is None:
            cause = f"the row has a {id_field} but no {text_field}; restore it"
            raise InputError(cause, output.rows.name, row.line)
        own = (key for key in fields if key.startswith("match_") and key not in _NOT_OF_THE_PARTNER)
        cells = {key.removeprefix("match_"): fields[key] for key in own}
        partners.setdefault((name, text), Text(name, text, row.line, cells, cells))
    return ReadRows(output.rows.name, list(partners.values()))


def _places(partners: dict[int, Partner]) -> dict[int, int]:
    return {place: partner.place for place, partner in partners.items()}

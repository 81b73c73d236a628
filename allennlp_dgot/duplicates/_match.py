"""Matching the rows of one table with those of another."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Optional

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._corrections import Answer, Corrections, CorrectionsLike
from allennlp_dgot.duplicates._list import Record, TextList, Texts, read_lists
from allennlp_dgot.duplicates._list_model import logit
from allennlp_dgot.duplicates._options import Options, scorer_for
from allennlp_dgot.duplicates._partners import Link, Partners, places_of_links
from allennlp_dgot.duplicates._pipeline import Comparison, Job, Old, compare
from allennlp_dgot.duplicates._schema import ColumnNames, Schema
from allennlp_dgot.duplicates._work import working
from allennlp_dgot.inference import CalibrationLike, ModelLike
from allennlp_dgot.inputs import Choices

_FIELDS = ("match_id", "match_text", "score", "match_tied")
# Two partners are equally good if their odds differ by less than a tenth.
_TIED_ODDS = 0.1


class _Choice(NamedTuple):
    place: int
    """That of the partner among the rows of the second table."""
    score: float
    is_tied: bool
    shares: Record


@dataclass(frozen=True)
class Matches:
    """What `match` found. It can be pickled."""

    min_score: float
    """The cut-off that was used."""
    contradictions: list[list[Answer]]
    _first: TextList
    _second: TextList
    _chosen: dict[int, _Choice]

    @property
    def rows(self) -> list[Record]:
        """Each row of the first table, with `score` and the columns of its match after `match_`.

        `match_tied` says that another row of the second table is as good a partner. With
        several columns, `share_` and a header give that column's share of the evidence.
        """
        return list(self.iter_rows())

    def iter_rows(self, own_headers: bool = False) -> Iterator[Record]:
        """`own_headers` keeps the text and id columns under the user's headers too."""
        headers = (row.own_cells if own_headers else row.cells for row in self._second.good)
        columns: dict[str, str] = {}
        for name in dict.fromkeys(name for cells in headers for name in cells):
            key = f"match_{name}"
            while key in _FIELDS or key in columns:
                key = key.replace("match_", "match_input_", 1)
            columns[key] = name

        shares = next((list(choice.shares) for choice in self._chosen.values()), [])

        def answer(place: int) -> Record:
            if place not in self._chosen:
                return dict.fromkeys((*_FIELDS, *columns, *shares))
            choice = self._chosen[place]
            row: Any = self._second.rows[choice.place]
            ours = zip(_FIELDS, (row.id, row.text, choice.score, choice.is_tied), strict=True)
            theirs = {key: row.all_cells.get(name) for key, name in columns.items()}
            return dict(ours) | theirs | choice.shares

        answers = map(answer, range(len(self._first.rows)))
        records = self._first.records(answers, {*_FIELDS, *columns, *shares}, own_headers)
        return (
            row | {"match_id": None, "score": None} if "error" in row else row for row in records
        )

    def __iter__(self) -> Iterator[Record]:
        return self.iter_rows()

    @property
    def unmatched(self) -> list[Record]:
        """The rows of either table that have no match, with `side` A or B."""
        taken = {choice.place for choice in self._chosen.values()}
        return [
            {"side": side, **record}
            for side, texts, used in (("A", self._first, self._chosen), ("B", self._second, taken))
            for place, record in enumerate(texts.records(({} for _ in texts.rows), {"side"}, False))
            if place not in used
        ]

    def to_frame(self) -> Any:
        """`rows` as a frame of the library that the first table came in, with its index."""
        return self._first.as_frame(list(self.iter_rows(True)), range(len(self._first.rows)))


def match(
    first: Texts,
    second: Texts,
    model: ModelLike = None,
    *,
    on: ColumnNames = None,
    block: ColumnNames = None,
    one_to_one: bool = False,
    min_score: Optional[float] = None,
    corrections: CorrectionsLike = None,
    scores: Optional[str] = None,
    candidates: Optional[int] = None,
    rereads: Optional[float] = None,
    calibration: CalibrationLike = None,
    columns: Optional[Choices] = None,
    second_columns: Optional[Choices] = None,
    lines: bool = False,
    device: int = -1,
    encoding: Optional[str] = None,
    scheduler: Optional[str] = None,
    work: Optional[PathLike] = None,
) -> Matches:
    """For each row of `first` its best row of `second`. With `one_to_one` none is used twice.

    In `on` and `block`, "name=title" pairs a header of `first` with another of `second`. The other
    arguments are those of `dedupe`.

    >>> found = match(["Sony KDL-46V5100 TV"], {"x": "Canon EOS 5D", "y": "sony kdl46v5100 tv"})
    >>> found.rows[0]["match_id"]
    'y'
    """
    scores = scores or (None if calibration is None else "model")
    options = Options("same", scores, candidates, rereads, min_score)
    tables = [(first, columns), (second, second_columns or columns)]
    (ours, theirs), schema = read_lists(
        tables, Schema.parse(on, block), lines=lines, encoding=encoding
    )
    options, answers = replace(options, schema=schema), Corrections(corrections)
    scorer = scorer_for(options, model, calibration, device)
    are_probabilities = options.compares_columns or not options.uses_model_scores(scorer())
    ours.warn_of_placeholders()
    answers.warn_of_absent_texts(ours.numbers, theirs.numbers)
    if one_to_one:
        answers.set_aside(_rivals(answers, ours, theirs), "one to one, these answers conflict")

    def partners_in(compared: Comparison) -> Partners:
        partners = Partners(ours, theirs, compared, answers)
        return partners.given_one_to_one() if one_to_one and are_probabilities else partners

    def links(compared: Comparison) -> np.ndarray:
        chosen = _chosen(partners_in(compared), one_to_one)
        return places_of_links([link for _, link in chosen.values()])

    job = Job(ours.texts, Old(theirs.texts, theirs.numbers), False, one_to_one, answers.answers)
    with working(scorer, ours.texts + theirs.texts, scheduler, work) as running:
        compared, _ = compare(running, options, job, links)
    choices = _with_ties(partners_in(compared), one_to_one)
    return Matches(compared.threshold, answers.contradictions, ours, theirs, choices)


def _chosen(partners: Partners, one_to_one: bool) -> dict[int, tuple[int, Link]]:
    """At the place of each row that has a partner, that partner's place, and the link."""
    if one_to_one:
        return partners.assigned()
    return {
        place: (partners.second.first_place(link.other), link)
        for link in partners.best().values()
        for place in partners.first.places(link.one)
    }


def _with_ties(partners: Partners, one_to_one: bool) -> dict[int, _Choice]:
    offers = defaultdict(list)
    for link in partners.links():
        offers[link.one].append(link)
    rows_of_text = partners.second.counts

    def is_tied(link: Link) -> bool:
        if rows_of_text[link.other] > 1:
            return True
        # The user's yes is tied only with another yes.
        rivals = [each for each in offers[link.one] if (each.place is None) == (link.place is None)]
        odds = logit([each.score for each in rivals])
        return bool((np.abs(odds - logit(link.score)) < _TIED_ODDS).sum() > 1)

    return {
        place: _Choice(other, link.score, is_tied(link), partners.compared.shares(link.place))
        for place, (other, link) in _chosen(partners, one_to_one).items()
    }


def _rivals(answers: Corrections, *sides: TextList) -> list[list[Answer]]:
    """Yeses that give a text more partners than it has rows."""
    found = []
    for own, others in (sides, sides[::-1]):
        claims: dict[str, dict[str, Answer]] = defaultdict(dict)
        for yes in (answer for answer in answers.answers if answer.label):
            for text, other in ((yes.text1, yes.text2), (yes.text2, yes.text1)):
                if text in own.numbers and other in others.numbers:
                    claims[text][other] = yes
        for text, partners in claims.items():
            if len(partners) > len(own.places(own.numbers[text])):
                found.append(list(partners.values()))
    return found

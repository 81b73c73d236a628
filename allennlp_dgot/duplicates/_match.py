"""Matching the rows of one table with those of another."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Optional

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.corpora import BadRow, Choices
from allennlp_dgot.duplicates._assignment import best_assignment
from allennlp_dgot.duplicates._corrections import Answer, Corrections, CorrectionsLike
from allennlp_dgot.duplicates._groups import Graph
from allennlp_dgot.duplicates._list import Record, TextList, Texts
from allennlp_dgot.duplicates._method import Method
from allennlp_dgot.duplicates._result import checked_score
from allennlp_dgot.duplicates._work import working
from allennlp_dgot.inference import CalibrationLike, ModelLike, load

_FIELDS = ("match_id", "match_text", "score")
# A copy in one table is offered this many copies on each side of its own rank in the other.
_COPIES = 5
_ANSWERED, _EXACT = 1000.0, 2.0

_Link = tuple[int, int, float]


@dataclass(frozen=True)
class Matches:
    """What `match` found. It can be pickled."""

    min_score: float
    """The cut-off that was used."""
    contradictions: list[list[Answer]]
    _first: TextList
    _second: TextList
    _chosen: dict[int, tuple[int, float]]

    @property
    def rows(self) -> list[Record]:
        """Each row of the first table, with `score` and the columns of its match after `match_`."""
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

        def answer(place: int) -> Record:
            if place not in self._chosen:
                return dict.fromkeys((*_FIELDS, *columns))
            row: Any = self._second.rows[self._chosen[place][0]]
            ours = zip(_FIELDS, (row.id, row.text, self._chosen[place][1]), strict=True)
            return dict(ours) | {key: row.all_cells.get(name) for key, name in columns.items()}

        answers = map(answer, range(len(self._first.rows)))
        records = self._first.records(answers, {*_FIELDS, *columns}, own_headers)
        return (
            row | {"match_id": None, "score": None} if "error" in row else row for row in records
        )

    def __iter__(self) -> Iterator[Record]:
        return self.iter_rows()

    @property
    def unmatched(self) -> list[Record]:
        """The rows of either table that have no match, with `side` A or B."""
        taken = {other for other, _ in self._chosen.values()}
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

    The other arguments are those of `dedupe`.

    >>> found = match(["Sony KDL-46V5100 TV"], {"x": "Canon EOS 5D", "y": "sony kdl46v5100 tv"})
    >>> found.rows[0]["match_id"]
    'y'
    """
    checked_score(min_score)
    scores = scores or (None if calibration is None else "model")
    method = Method("same", scores, candidates, rereads)
    ours = TextList(first, columns, lines=lines, encoding=encoding)
    theirs = TextList(second, second_columns or columns, lines=lines, encoding=encoding)
    answers = Corrections(corrections)
    scorer = load(model, calibration=calibration, device=device)
    with working(scorer, ours.texts + theirs.texts, scheduler, work) as job:
        graph, least = method.between(job, ours.texts, theirs.texts, both_ways=one_to_one)
    if min_score is not None:
        least = min_score
    elif one_to_one and not method.uses_model_scores(scorer):
        least = _one_to_one_cut_off(graph, least)
    answers.warn_of_strangers(ours.numbers, theirs.numbers)
    if one_to_one:
        answers.set_aside(_rivals(answers, ours, theirs), "one to one, these answers conflict")
    links = _links(graph, least, len(ours.texts), *answers.between(ours.numbers, theirs.numbers))
    chosen: dict[int, tuple[int, float]] = {}
    if one_to_one:
        chosen = _assigned(links, least, ours, theirs)
    for one, other, score in () if one_to_one else links:
        if ours.places(one)[0] not in chosen:
            chosen |= dict.fromkeys(ours.places(one), (theirs.places(other)[0], min(score, 1.0)))
    return Matches(least, answers.contradictions, ours, theirs, chosen)


def _one_to_one_cut_off(graph: Graph, least: float) -> float:
    """Where most rows have a clear partner, those that are left over are likely each other's."""
    sides = zip(graph.pairs.T, graph.pairs[graph.scores >= least].T, strict=True)
    share = max(len(np.unique(clear)) / len(np.unique(every)) for every, clear in sides)
    lowest = least * (0.05 if graph.size >= 100 else 1)
    return round(float(np.exp(np.interp(share, (0.4, 0.8), np.log([least, lowest])))), 3)


def _links(graph: Graph, least: float, size: int, yeses: set, noes: set) -> list[_Link]:
    """Pairs of texts, best first. Yeses and exact copies score above 1."""
    pairs, scores = graph.ranked(least)
    found = zip(*(pairs - [0, size]).T.tolist(), scores.tolist(), strict=True)
    answered = yeses | noes
    return [(*pair, _ANSWERED) for pair in sorted(yeses)] + [
        (a, b, _EXACT if score == 1 else score) for a, b, score in found if (a, b) not in answered
    ]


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


def _assigned(
    links: list[_Link], least: float, ours: TextList, theirs: TextList
) -> dict[int, tuple[int, float]]:
    # Rows are numbered by their texts, so that the tables' order decides nothing.
    starts1, starts2 = ([0, *side.counts.cumsum().tolist()] for side in (ours, theirs))
    edges = [
        (starts1[one] + rank, other_row, score)
        for one, other, score in links
        for rank in range(starts1[one + 1] - starts1[one])
        for other_row in range(starts2[other], starts2[other + 1])[
            max(0, rank - _COPIES) : rank + _COPIES
        ]
    ]
    if not edges:
        return {}
    rows, columns, scores = map(np.array, zip(*edges, strict=True))
    chosen = best_assignment(rows, columns, scores - least + 1e-6)
    places1, places2 = (
        [
            place
            for place in np.argsort(side.of_row, kind="stable").tolist()
            if _is_good(side, place)
        ]
        for side in (ours, theirs)
    )
    return {places1[a]: (places2[b], min(s, 1.0)) for a, b, s in map(edges.__getitem__, chosen)}


def _is_good(texts: TextList, place: int) -> bool:
    return not isinstance(texts.rows[place], BadRow)

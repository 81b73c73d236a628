"""Matching the rows of one table with those of another."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._job import Job, Old
from allennlp_dgot.duplicates._list import Record, TextList, Texts, read_lists
from allennlp_dgot.duplicates._options import Options, scorer_for
from allennlp_dgot.duplicates._run import Run
from allennlp_dgot.duplicates._schema import ColumnNames, Schema
from allennlp_dgot.duplicates._work import Work, working
from allennlp_dgot.duplicates.editing.corrections import Answer, Corrections, CorrectionsLike
from allennlp_dgot.duplicates.grouping.pairing import Pairing
from allennlp_dgot.inference import CalibrationLike, ModelLike
from allennlp_dgot.inputs import Choices

_FIELDS = ("match_id", "match_text", "score", "match_tied")


class Matches:
    """What `match` found. It can be pickled."""

    def __init__(self, pairing: Pairing) -> None:
        self._pairing, self._first, self._second = pairing, pairing.first, pairing.second
        self._partners, self._compared = pairing.partners, pairing.compared
        self.min_score = pairing.compared.threshold
        """The cut-off that was used."""
        self.weights = pairing.compared.weights
        """What was learned of each column, as in `Duplicates`."""
        self.contradictions = pairing.corrections.contradictions
        """Lists of answers that could not all be obeyed, and of which none was."""
        self.columns = pairing.first.compared_columns
        """The columns of the first table that were compared."""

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
        columns = match_columns(dict.fromkeys(chain.from_iterable(headers)), _FIELDS)
        shares = list(self._compared.shares(None))

        def answer(place: int) -> Record:
            if place not in self._partners:
                return dict.fromkeys((*_FIELDS, *columns, *shares))
            choice = self._partners[place]
            row: Any = self._second.rows[choice.place]
            ours = zip(_FIELDS, (row.id, row.text, choice.score, choice.is_tied), strict=True)
            theirs = {key: row.all_cells.get(name) for key, name in columns.items()}
            return dict(ours) | theirs | self._compared.shares(choice.link)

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
        taken = {choice.place for choice in self._partners.values()}
        return [
            {"side": side, **record}
            for side, texts, used in (
                ("A", self._first, self._partners),
                ("B", self._second, taken),
            )
            for place, record in enumerate(texts.records(({} for _ in texts.rows), {"side"}, False))
            if place not in used
        ]

    def to_frame(self) -> Any:
        """`rows` as a frame of the library that the first table came in, with its index."""
        return self._first.as_frame(list(self.iter_rows(True)), range(len(self._first.rows)))


def match_columns(headers: Iterable[str], taken: Container[str]) -> dict[str, str]:
    """Under the key that it gets in an output, each header of the second table."""
    columns: dict[str, str] = {}
    for name in headers:
        key = f"match_{name}"
        while key in taken or key in columns:
            key = key.replace("match_", "match_input_", 1)
        columns[key] = name
    return columns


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
    """Find for each row of one table its best row of another.

    Args:
        first: A table, of any kind that `dedupe` takes.
        second: The table in which the partners are looked for.
        model: Anything that `load` takes. The default is `fast`.
        on: The columns to compare. `name=title` pairs a header of `first` with one of `second`.
        block: Only rows that agree in these columns are compared.
        one_to_one: Use no row of `second` twice.
        columns: The name or number of the column for any of `text` and `id`.
        second_columns: The same for `second`, where they differ.
        min_score: The threshold on a pair's score. The default is 0.5.
        corrections: A file, or records with `text1`, `text2` and `label`, that overrule the scores.
        scores: `list` scores a pair in the light of the other texts, and `model` by itself.
        candidates: How many pairs each text gets, on average.
        rereads: The most pairs for each text that the paraphrase model checks.
        calibration: The result of `calibrate`, or its file. It replaces the threshold.
        lines: Take each line of a file as one text.
        device: The number of a GPU, or -1 for the CPU.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.
        scheduler: The address of a Dask cluster that runs the model.
        work: A folder that keeps the encodings, so that a stopped call can resume.

    Returns:
        Each row with its partner, and the rows that have none.

    Raises:
        InputError: A table has no text column, or two options contradict each other.

    Examples:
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
    options = replace(options, schema=schema)
    answers = corrections_of_tables(corrections, ours, theirs, one_to_one)
    scorer = scorer_for(options, model, calibration, device)
    ours.warn_of_placeholders()
    with working(scorer, ours.texts + theirs.texts, scheduler, work) as running:
        pairing = match_run(running, options, ours, theirs, one_to_one).result(answers)
    pairing.warn_of_unused_corrections()
    return Matches(pairing)


def match_run(
    work: Work, options: Options, ours: TextList, theirs: TextList, one_to_one: bool = False
) -> Run[Pairing]:
    # Only probabilities can be raised by what the other rows' partners tell.
    raises = one_to_one and (options.compares_columns or not options.uses_model_scores(work.scorer))
    job = Job(ours.texts, Old(theirs.texts, theirs.numbers), is_within=False, both_ways=one_to_one)
    build = partial(Pairing.of_scores, ours, theirs, one_to_one=one_to_one, raises_leftovers=raises)
    return Run(work, options, job, build)


def corrections_of_tables(
    given: CorrectionsLike, ours: TextList, theirs: TextList, one_to_one: bool
) -> Corrections:
    answers = Corrections(given, ours.numbers, theirs.numbers)
    if one_to_one:
        answers.set_aside(_rivals(answers, ours, theirs), "one to one, these answers conflict")
    return answers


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

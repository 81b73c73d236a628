"""What every kind of file under review has in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Optional, Union

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._list import TextList
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import Comparison
from allennlp_dgot.duplicates._run import Run
from allennlp_dgot.duplicates._work import Work, working
from allennlp_dgot.duplicates.editing.corrections import Answer, Corrections
from allennlp_dgot.duplicates.editing.edits import Edit
from allennlp_dgot.duplicates.revising._writing import TABLE
from allennlp_dgot.duplicates.scoring.graph import Graph
from allennlp_dgot.inference import Scorer

Given = Sequence[Union[Answer, Edit]]

NO_PAIRS = Comparison(Graph(0, np.empty((0, 2), np.int64), np.empty(0)), 0.0, np.empty(0, np.int64))
"""For a result that a file states, and that rests on no scores."""


@dataclass(frozen=True)
class Setup:
    """How the file was made, as far as its record and the user's flags tell."""

    options: Options
    work: Optional[PathLike] = None
    is_calibrated: bool = False
    has_own_rows: bool = True
    """False if the rows were read back from an output, which lacks the table's own layout."""
    done: frozenset[str] = frozenset()
    """The digests of the corrections that made the file."""


@dataclass(frozen=True)
class ScoredPairs:
    pairs: np.ndarray
    """The numbers of two texts. With two tables, the first is of the first table."""
    scores: np.ndarray
    weights: dict[str, np.ndarray]
    """Under the header of each compared column, the evidence that it gives each pair."""


class Revision(ABC):
    """A `cut` of None stands for the file's own result.

    Where the pipeline gives that result again, corrections go through the pipeline, exactly as
    those of `--corrections` do. Where it does not, they are applied to what the file states.
    """

    min_score: float
    """The cut-off to start from, once `compare` has run."""

    def __init__(self, rows: TextList, setup: Setup, has_result: bool) -> None:
        self.rows, self._setup, self.has_result = rows, setup, has_result
        self.is_stated = has_result
        """Whether the file's result is one that the pipeline has not given again."""
        self._run: Optional[Run[Any]] = None

    @property
    def has_own_rows(self) -> bool:
        return self._setup.has_own_rows

    @property
    def paired_headers(self) -> list[tuple[str, str]]:
        """Each compared column's header in the first table and in the second."""
        columns = self._setup.options.schema.columns if self._setup.options.schema else ()
        return [(column.header, column.second_header) for column in columns]

    def corrections(self, given: Given) -> Corrections:
        return Corrections(given, self.rows.numbers)

    def compare(self, scorer: Scorer, given: Given, is_trusted: bool) -> ScoredPairs:
        """Run the pipeline, which is the slow step.

        The file `is_trusted` if it is as a run with an earlier state of `given` wrote it.
        """
        setup, options = self._setup, self._setup.options
        if options.min_score is None and setup.is_calibrated and options.scores == "model":
            options = replace(options, min_score=scorer.threshold)
        with working(scorer, self.rows.texts, None, setup.work) as work:
            work.remember_scores()
            pairs = self._compared(work, options)
        if self.is_stated and self._run is not None:
            results = (self._run.result(self.corrections(each)) for each in ((), given))
            self.is_stated = not (is_trusted or any(map(self._is_the_files, results)))
        return pairs

    @abstractmethod
    def _compared(self, work: Work, options: Options) -> ScoredPairs:
        """The pairs to ask about. This sets `_run`, if the pipeline can give the file's result."""

    def _is_the_files(self, result: Any) -> bool:
        return False

    def is_repeatable(self, cut: Optional[float]) -> bool:
        """Whether the result is the pipeline's, which a command gives too."""
        return self._run is not None and not (cut is None and self.is_stated)

    @abstractmethod
    def applies(self, edit: Edit) -> bool:
        """Whether the rows that an edit names are here."""

    @property
    def outputs(self) -> Sequence[str]:
        """What `write` can give."""
        return (TABLE,)

    @abstractmethod
    def write(self, output: str, path: PathLike, cut: Optional[float], given: Given) -> str:
        """Write a corrected output as its command does. Gives what the user must be told of it."""


def weights_of(compared: Comparison, places: Any = slice(None)) -> dict[str, np.ndarray]:
    by_header = {} if compared.evidence is None else compared.evidence.weights
    return {header: own[places] for header, own in by_header.items()}

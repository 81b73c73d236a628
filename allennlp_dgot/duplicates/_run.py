"""One job from start to end, which can be finished again under other corrections."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, Optional, Protocol, TypeVar

import numpy as np

from allennlp_dgot.duplicates._job import Job
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import Checking, Comparison, Links, Pipeline
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.editing.corrections import Corrections


class Result(Protocol):
    def links(self) -> np.ndarray:
        """The places of the pairs that the result rests on."""

    def edited(self, corrections: Corrections) -> Any:
        """The same result with the edits of `corrections`, whose answers it has already."""


Found = TypeVar("Found", bound=Result)


class Run(Generic[Found]):
    """The commands ask for one result, and the review page for one after each change.

    The model first checks the links of the result without corrections, and then any more that the
    answers call for. So a result never depends on which others were asked for before it, and the
    page can keep the steps that a change leaves as they are.
    """

    def __init__(
        self,
        work: Work,
        options: Options,
        job: Job,
        build: Callable[[Comparison, Corrections, Options], Found],
    ) -> None:
        self._pipeline, self._options, self._build = Pipeline(work, options, job), options, build
        self._unanswered: Optional[tuple[Any, Checking]] = None
        self._answered: Optional[tuple[Any, Found]] = None

    def result(self, corrections: Corrections, min_score: Optional[float] = None) -> Found:
        """A `min_score` replaces that of the options."""
        key = min_score, [(each.text1, each.text2, each.label) for each in corrections.answers]
        if self._answered is None or self._answered[0] != key:
            self._answered = key, self._under_answers(corrections.without_edits(), min_score)
        return self._answered[1].edited(corrections)

    def _under_answers(self, corrections: Corrections, min_score: Optional[float]) -> Found:
        options = self._options
        if min_score is not None:
            options = replace(options, min_score=min_score)

        latest: list[Any] = [None, None, None]

        def built(compared: Comparison, given: Corrections) -> Found:
            """The last round of checks has usually formed the final result already."""
            if latest[0] is not compared or latest[1] is not given:
                latest[:] = compared, given, self._build(compared, given, options)
            return latest[2]

        def links_under(given: Corrections) -> Links:
            return lambda compared: built(compared, given).links()

        # The weights of a table's columns learn from the answers, and so all its scores change.
        learned_from = corrections.answers if options.compares_columns else []
        key = min_score, learned_from
        if self._unanswered is None or self._unanswered[0] != key:
            unanswered = Corrections() if corrections.answers else corrections
            checking = self._pipeline.checked(options, learned_from, links_under(unanswered))
            self._unanswered = key, checking
        checking = self._unanswered[1]
        if corrections.answers:
            checking = checking.continued(links_under(corrections))
        return built(checking.comparison(), corrections)

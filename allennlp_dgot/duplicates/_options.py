"""The options that every job on a list shares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Optional

from allennlp_dgot._levels import LEVELS
from allennlp_dgot.duplicates._schema import BLOCK, Schema
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import CalibrationLike, ModelLike, Scorer, list_traits, load
from allennlp_dgot.inputs import MAX_TEXT_CHARACTERS
from allennlp_dgot.tables import MAX_LINE_CHARACTERS

_LONG_LIST, _LONG_TABLE = 200_000, 20_000


def checked_score(min_score: Optional[float]) -> None:
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError("--min-score must lie between 0 and 1")


@dataclass(frozen=True)
class Options:
    """The arguments of `dedupe` that have these names. None leaves the choice to the pipeline."""

    level: str = "same"
    scores: Optional[str] = None
    candidates: Optional[int] = None
    rereads: Optional[float] = None
    min_score: Optional[float] = None
    schema: Optional[Schema] = None
    """The columns of `on` and `block`."""
    has_own_score: bool = False
    """Whether the user gave `min_score` for this run, and no calibration or index did."""

    def __post_init__(self) -> None:
        checked_score(self.min_score)
        if self.level not in LEVELS:
            raise InputError(f"--level is same, topic, exact or near, not {self.level!r}")
        if self.scores not in (None, "list", "model"):
            raise InputError(f"--scores is list or model, not {self.scores!r}")
        if self.candidates is not None and self.candidates < 1:
            raise InputError("--candidates must be at least 1")
        if not 0 <= (self.rereads or 0) < 1e6:
            raise InputError("--rereads is a number of pairs for each text, such as 5")
        if self.level == "topic" and (self.scores == "model" or self.rereads is not None):
            raise InputError(
                "topics come from the list alone; with --level topic leave out --rereads, "
                "--scores and --calibration"
            )
        if self.compares_spelling and {self.scores, self.candidates, self.rereads} != {None}:
            raise InputError(
                f"--level {self.level} runs no model; leave out --scores, --calibration, "
                "--candidates and --rereads"
            )
        if self.schema and self.schema.places_of(BLOCK) and not self.compares_columns:
            raise InputError(
                "--block does not go with another --level, --scores model or --calibration"
            )

    @property
    def compares_spelling(self) -> bool:
        """Whether copies are found by their letters alone, with no model."""
        return self.level in ("exact", "near")

    @property
    def deletes_on_score(self) -> bool:
        """Whether one row of each group stays, with no proof that the others add nothing."""
        return self.has_own_score or self.level == "topic"

    @property
    def longest_text(self) -> int:
        return MAX_LINE_CHARACTERS if self.compares_spelling else MAX_TEXT_CHARACTERS

    @property
    def compares_columns(self) -> bool:
        """Topics and the model's own scores take the cells of a row as one text."""
        return self.schema is not None and self.level == "same" and self.scores != "model"

    def candidates_for(self, size: int) -> int:
        """How many pairs each text of a list of `size` gets."""
        if self.compares_columns and size > _LONG_TABLE:
            # Rows that agree in two columns are paired besides.
            return self.candidates or 2
        return self.candidates or (20 if size <= _LONG_LIST else 10)

    def with_fewer_candidates(self, size: int) -> "Options":
        """With fewer candidates for a long list, unless the user chose their number."""
        return self if self.candidates or size <= _LONG_LIST else replace(self, candidates=5)

    def threshold_or(self, default: float) -> float:
        return default if self.min_score is None else self.min_score

    def uses_model_scores(self, scorer: Scorer) -> bool:
        """Whether the paraphrase model's own scores are used, and not the list model's."""
        if self.scores or self.level == "topic" or self.schema:
            return self.scores == "model"
        return not list_traits(scorer).suits_list_model


def scorer_for(
    options: Options, model: ModelLike, calibration: CalibrationLike, device: int
) -> Callable[[], Scorer]:
    """A function that gives the job's model. A table without prose need never load the default."""
    scorer = cache(partial(load, model, calibration=calibration, device=device))
    if model is not None and options.compares_spelling:
        raise InputError(f"--level {options.level} runs no model; leave out --model")
    if model is not None or not (options.compares_columns or options.compares_spelling):
        # A mistake in its name should show before the work starts.
        scorer()
    return scorer

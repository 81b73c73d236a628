"""What a model says of its use on lists."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from allennlp_dgot.inference._open import READY_MODELS
from allennlp_dgot.inference._scorer import Scorer
from allennlp_dgot.inference.runtime import DEFAULT_LIST_MODEL, READY_DIRECTORY, Description


@dataclass(frozen=True)
class ListTraits:
    suits_list_model: bool
    """Whether its scores are on the scale that the list model was fitted to."""
    list_model: Path
    threshold: float
    """The score from which the model accepts a pair that the list model asks about."""
    is_static: bool = False
    """Whether it sees no context, and so cannot check a link itself."""


def list_traits(scorer: Scorer) -> ListTraits:
    """A backend may have `suits_list_model`, `list_model` and `list_threshold`, and need not."""
    backend = scorer.backend
    is_calibrated = scorer.threshold != backend.threshold
    # An export of a ready model suits it, and one of another archive does not.
    fingerprints = getattr(backend, "base", backend).fingerprints
    is_ready = scorer.name in READY_MODELS or not _ready_fingerprints().isdisjoint(fingerprints)
    suits = is_ready and getattr(backend, "suits_list_model", True)
    own_threshold = getattr(backend, "list_threshold", backend.threshold)
    return ListTraits(
        suits_list_model=suits and not is_calibrated,
        list_model=getattr(backend, "list_model", DEFAULT_LIST_MODEL),
        threshold=scorer.threshold if is_calibrated else own_threshold,
        is_static=getattr(backend, "is_static", False),
    )


@cache
def _ready_fingerprints() -> frozenset[str]:
    descriptions = (Description.load(READY_DIRECTORY / name) for name in set(READY_MODELS.values()))
    return frozenset(each for description in descriptions for each in description.fingerprints)

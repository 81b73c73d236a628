"""What a model says of its use on lists."""

from dataclasses import dataclass
from pathlib import Path

from allennlp_dgot.inference._open import READY_MODELS
from allennlp_dgot.inference._scorer import Scorer
from allennlp_dgot.inference.runtime import DEFAULT_LIST_MODEL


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
    suits = getattr(backend, "suits_list_model", scorer.name in READY_MODELS)
    own_threshold = getattr(backend, "list_threshold", backend.threshold)
    return ListTraits(
        suits_list_model=suits and not is_calibrated,
        list_model=getattr(backend, "list_model", DEFAULT_LIST_MODEL),
        threshold=scorer.threshold if is_calibrated else own_threshold,
        is_static=getattr(backend, "is_static", False),
    )

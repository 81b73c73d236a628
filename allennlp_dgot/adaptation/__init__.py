"""Fitting a model's threshold, or its scores, to a user's domain."""

from allennlp_dgot.adaptation._adapt import adapt
from allennlp_dgot.adaptation._adaptation import Adaptation
from allennlp_dgot.adaptation._calibrate import calibrate
from allennlp_dgot.adaptation._unlabelled import DomainAdaptation, adapt_to_texts

__all__ = [
    "Adaptation",
    "DomainAdaptation",
    "adapt",
    "adapt_to_texts",
    "calibrate",
]

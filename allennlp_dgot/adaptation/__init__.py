"""Fitting a model's threshold, or its scores, to a user's domain."""

from allennlp_dgot.adaptation._adapt import adapt
from allennlp_dgot.adaptation._adaptation import Adaptation
from allennlp_dgot.adaptation._calibrate import calibrate

__all__ = [
    "Adaptation",
    "adapt",
    "calibrate",
]

"""Using a model on your own texts. torch is imported only for a model that needs it."""

from importlib import import_module
from typing import Any

from allennlp_dgot.inference._adapted import ADAPTED, BASE, AdaptedBackend, Learned, features_of
from allennlp_dgot.inference._backend import Backend
from allennlp_dgot.inference._calibration import Calibration
from allennlp_dgot.inference._domain import DOMAIN, Domain
from allennlp_dgot.inference._domain_profile import PROFILE, Profile
from allennlp_dgot.inference._explain import (
    as_text,
    explain,
    explain_pairs,
    explanation_format,
    save_explanations,
)
from allennlp_dgot.inference._explanation import Explanation, visible
from allennlp_dgot.inference._export import export, staged_folder
from allennlp_dgot.inference._list_traits import list_traits
from allennlp_dgot.inference._load import CalibrationLike, ModelLike, load
from allennlp_dgot.inference._open import READY_MODELS, is_model_folder
from allennlp_dgot.inference._page import document
from allennlp_dgot.inference._pair_features import VECTOR_PRIORS
from allennlp_dgot.inference._progress import counted, progress
from allennlp_dgot.inference._score_file import ScoreSummary, score_file
from allennlp_dgot.inference._scorer import Scorer

__all__ = [
    "ADAPTED",
    "BASE",
    "DOMAIN",
    "PROFILE",
    "READY_MODELS",
    "VECTOR_PRIORS",
    "AdaptedBackend",
    "Backend",
    "Calibration",
    "CalibrationLike",
    "Domain",
    "Explanation",
    "Learned",
    "ModelLike",
    "Profile",
    "ScoreSummary",
    "Scorer",
    "as_text",
    "counted",
    "document",
    "explain",
    "explain_pairs",
    "explanation_format",
    "export",
    "features_of",
    "is_model_folder",
    "list_traits",
    "load",
    "progress",
    "save_explanations",
    "score_file",
    "staged_folder",
    "visible",
]

# These names were released here. Most now live in packages that import this one.
_MOVED = {
    "Adaptation": "adaptation",
    "adapt": "adaptation",
    "calibrate": "adaptation",
    "Evaluation": "evaluation",
    "evaluate": "evaluation",
    "check_report_names": "evaluation",
    "Duplicates": "duplicates",
    "dedupe": "duplicates",
    "BadRows": "inputs",
    "as_pair": "inputs",
    "with_cells": "inputs",
}
__all__ += list(_MOVED)


def __getattr__(name: str) -> Any:
    if name in _MOVED:
        return getattr(import_module(f"allennlp_dgot.{_MOVED[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Using a model on your own texts. torch is imported only for a model that needs it."""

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
from allennlp_dgot.inference._export import export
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
    "visible",
]

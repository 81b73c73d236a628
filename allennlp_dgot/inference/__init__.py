"""Using a model on your own texts. torch is imported only for a model that needs it."""

from allennlp_dgot.inference._backend import Backend
from allennlp_dgot.inference._calibrate import calibrate
from allennlp_dgot.inference._calibration import Calibration
from allennlp_dgot.inference._dedupe import Duplicates, dedupe
from allennlp_dgot.inference._domain_profile import PROFILE, Profile
from allennlp_dgot.inference._explain import (
    as_text,
    explain,
    explain_pairs,
    explanation_format,
    save_explanations,
)
from allennlp_dgot.inference._explanation import Explanation
from allennlp_dgot.inference._export import export
from allennlp_dgot.inference._load import load
from allennlp_dgot.inference._open import READY_MODELS
from allennlp_dgot.inference._rows import BadRows
from allennlp_dgot.inference._score_file import ScoreSummary, score_file
from allennlp_dgot.inference._scorer import Scorer

__all__ = [
    "PROFILE",
    "READY_MODELS",
    "Backend",
    "BadRows",
    "Calibration",
    "Duplicates",
    "Explanation",
    "Profile",
    "ScoreSummary",
    "Scorer",
    "as_text",
    "calibrate",
    "dedupe",
    "explain",
    "explain_pairs",
    "explanation_format",
    "export",
    "load",
    "save_explanations",
    "score_file",
]

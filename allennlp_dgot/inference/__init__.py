"""Using a model on your own texts. torch is imported only for a model that needs it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from allennlp_dgot.inference._adapt import adapt
from allennlp_dgot.inference._adaptation import Adaptation
from allennlp_dgot.inference._backend import Backend
from allennlp_dgot.inference._calibrate import calibrate
from allennlp_dgot.inference._calibration import Calibration
from allennlp_dgot.inference._domain_profile import PROFILE, Profile
from allennlp_dgot.inference._evaluate import evaluate
from allennlp_dgot.inference._evaluation import Evaluation, check_report_names
from allennlp_dgot.inference._explain import (
    as_text,
    explain,
    explain_pairs,
    explanation_format,
    save_explanations,
)
from allennlp_dgot.inference._explanation import Explanation
from allennlp_dgot.inference._export import export
from allennlp_dgot.inference._load import CalibrationLike, ModelLike, load
from allennlp_dgot.inference._open import READY_MODELS, is_model_folder
from allennlp_dgot.inference._progress import progress
from allennlp_dgot.inference._rows import BadRows, as_pair, with_cells
from allennlp_dgot.inference._score_file import ScoreSummary, score_file
from allennlp_dgot.inference._scorer import Scorer

if TYPE_CHECKING:
    from allennlp_dgot.duplicates import Duplicates, dedupe

__all__ = [
    "CalibrationLike",
    "ModelLike",
    "as_pair",
    "progress",
    "with_cells",
    "PROFILE",
    "READY_MODELS",
    "Adaptation",
    "Backend",
    "BadRows",
    "Calibration",
    "Duplicates",
    "Evaluation",
    "Explanation",
    "Profile",
    "ScoreSummary",
    "Scorer",
    "adapt",
    "as_text",
    "calibrate",
    "check_report_names",
    "dedupe",
    "evaluate",
    "explain",
    "explain_pairs",
    "explanation_format",
    "export",
    "is_model_folder",
    "load",
    "save_explanations",
    "score_file",
]


def __getattr__(name: str) -> Any:
    # Released import paths, of what now lives in a package that imports this one.
    if name in ("Duplicates", "dedupe"):
        return getattr(import_module("allennlp_dgot.duplicates"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Paraphrase identification in unseen domains, as an AllenNLP plugin.

    import allennlp_dgot
    allennlp_dgot.load("fast").score([("How do I pay?", "What are the ways to pay?")])

Importing this package loads neither torch nor AllenNLP; `allennlp_dgot.plugin` does.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from allennlp_dgot.adaptation import adapt, adapt_to_texts, calibrate
    from allennlp_dgot.duplicates import Index, dedupe, match
    from allennlp_dgot.evaluation import evaluate, evaluate_groups
    from allennlp_dgot.inference import Backend, Scorer, explain, load, score_file

__version__ = "0.3.0"
__all__ = [
    "Backend",
    "Index",
    "Scorer",
    "adapt",
    "adapt_to_texts",
    "calibrate",
    "dedupe",
    "evaluate",
    "evaluate_groups",
    "explain",
    "load",
    "match",
    "score_file",
]
_PACKAGES = {
    "Index": "duplicates",
    "dedupe": "duplicates",
    "match": "duplicates",
    "adapt": "adaptation",
    "adapt_to_texts": "adaptation",
    "calibrate": "adaptation",
    "evaluate": "evaluation",
    "evaluate_groups": "evaluation",
}


def __getattr__(name: str) -> Any:
    if name in __all__:
        package = _PACKAGES.get(name, "inference")
        return getattr(import_module(f"allennlp_dgot.{package}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Paraphrase identification in unseen domains, as an AllenNLP plugin.

    import allennlp_dgot
    allennlp_dgot.load("fast").score([("How do I pay?", "What are the ways to pay?")])

Importing this package loads neither torch nor AllenNLP; `allennlp_dgot.plugin` does, and registers
every part. `commands` is the `dgot` command. The other packages form three groups, and each package
imports only those that follow it here.

The plugin, where models are made:
    experiments      protocols, the grid of runs, and its reports
    gapx             all of GAPX
    predictors       JSON in, JSON out, and the backends that need torch
    training         trainers, losses and callbacks
    models           DG-OT and the baselines
    modules          their backbones, heads, embedders and CPU kernels
    dataset_readers  from a pair to an AllenNLP instance
    compat           every patch of another library
    archives         the checks that an archive must pass to be opened
    corpora          the papers' corpora and a user's own, and word vectors
    ot               Sinkhorn, and what the compiled kernels share

The tools, which use a finished model and need no torch:
    web              the service and the review page
    estimator        a model as a scikit-learn classifier
    adaptation       `calibrate` and `adapt`
    evaluation       from labels to a report
    duplicates       `dedupe`, `match` and the index
    inference        `Scorer`, `score` and `explain`; model folders on ONNX Runtime

Shared by both:
    statistics       metrics, thresholds and the bootstrap
    inputs           from a user's table to pairs and texts
    text             words, numbers, units and dates
    tables           reading and writing tables
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from allennlp_dgot.adaptation import adapt, adapt_to_texts, calibrate
    from allennlp_dgot.duplicates import Index, dedupe, match, search
    from allennlp_dgot.evaluation import evaluate, evaluate_groups
    from allennlp_dgot.inference import Backend, Scorer, explain, load, score_file

__version__ = "0.4.0"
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
    "search",
]
_PACKAGES = {
    "Index": "duplicates",
    "dedupe": "duplicates",
    "match": "duplicates",
    "search": "duplicates",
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

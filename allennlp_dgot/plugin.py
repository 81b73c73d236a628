"""Importing this module registers everything with AllenNLP. `.allennlp_plugins` names it."""

from allennlp_dgot import compat, dataset_readers, models, predictors, training
from allennlp_dgot.gapx import generator
from allennlp_dgot.gapx import model as gapx_model
from allennlp_dgot.gapx import trainer as gapx_trainer
from allennlp_dgot.modules import backbones, embedders, heads

__all__ = [
    "backbones",
    "compat",
    "dataset_readers",
    "embedders",
    "gapx_model",
    "gapx_trainer",
    "generator",
    "heads",
    "models",
    "predictors",
    "training",
]

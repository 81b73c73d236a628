"""DG-OT and the pooled baselines. The other names are here for their released import paths."""

from allennlp_dgot.models.dg_ot import DgOt
from allennlp_dgot.models.gapx import Gapx
from allennlp_dgot.models.gapx_trainer import GapxTrainer
from allennlp_dgot.models.generator import Generator
from allennlp_dgot.models.pair_classifier import PairClassifier
from allennlp_dgot.models.product_of_experts import ProductOfExperts
from allennlp_dgot.models.term_trainer import TermTrainer

__all__ = [
    "DgOt",
    "Gapx",
    "GapxTrainer",
    "Generator",
    "PairClassifier",
    "ProductOfExperts",
    "TermTrainer",
]

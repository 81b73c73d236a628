"""DG-OT and the pooled baselines."""

from allennlp_dgot.models.dg_ot import DgOt
from allennlp_dgot.models.pair_classifier import PairClassifier
from allennlp_dgot.models.product_of_experts import ProductOfExperts

__all__ = ["DgOt", "PairClassifier", "ProductOfExperts"]

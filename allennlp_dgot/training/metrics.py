"""A released import path."""

from allennlp_dgot.modules.metrics import PairMetrics as PairMetrics

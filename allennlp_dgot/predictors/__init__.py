"""JSON in, JSON out."""

from allennlp_dgot.predictors.paraphrase import ParaphrasePredictor

__all__ = ["ParaphrasePredictor"]

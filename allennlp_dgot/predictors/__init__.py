"""JSON in, JSON out; and the backends that need torch."""

from allennlp_dgot.predictors._archive_backend import ArchiveBackend
from allennlp_dgot.predictors._hub_backend import HubBackend
from allennlp_dgot.predictors.paraphrase import ParaphrasePredictor

__all__ = ["ArchiveBackend", "HubBackend", "ParaphrasePredictor"]

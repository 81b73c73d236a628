"""Heads turn a backbone's token states into a score."""

from allennlp_dgot.modules.heads.cosine import CosineHead
from allennlp_dgot.modules.heads.ground_cost import GroundCost
from allennlp_dgot.modules.heads.head import Head, HeadOutput
from allennlp_dgot.modules.heads.linear import LinearHead
from allennlp_dgot.modules.heads.link import Link
from allennlp_dgot.modules.heads.pooled import PooledHead
from allennlp_dgot.modules.heads.solver import Solver
from allennlp_dgot.modules.heads.terms import Match, Term
from allennlp_dgot.modules.heads.token_vectors import TokenVectors
from allennlp_dgot.modules.heads.token_weights import TokenWeights
from allennlp_dgot.modules.heads.transport import TransportHead

__all__ = [
    "CosineHead",
    "GroundCost",
    "Head",
    "HeadOutput",
    "LinearHead",
    "Link",
    "Match",
    "PooledHead",
    "Solver",
    "Term",
    "TokenVectors",
    "TokenWeights",
    "TransportHead",
]

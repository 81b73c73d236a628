"""The price of moving mass from one token to another."""

from typing import Optional

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError


class GroundCost(torch.nn.Module, Registrable):
    """The cost of moving each token of one text onto each token of the other."""

    default_implementation = "cosine"

    def forward(self, first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
        """From shapes (batch, m, width) and (batch, n, width) to (batch, m, n)."""
        raise NotImplementedError


@GroundCost.register("cosine")
class CosineCost(GroundCost):
    """1 - cosine, in [0, 2]. A zero vector is at distance 1 from everything.

    With `sharpness` p it is 1 - max(cosine, 0)^p: above 1, loosely related words count for less.
    """

    def __init__(self, sharpness: Optional[float] = None) -> None:
        super().__init__()
        if sharpness is not None and sharpness < 1:
            raise ConfigurationError(f"sharpness must be at least 1, not {sharpness}")
        self._sharpness = sharpness

    def forward(self, first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
        # Scaling the m x n products is less work than scaling the vectors.
        scale = _inverse_length(first).unsqueeze(2) * _inverse_length(second).unsqueeze(1)
        cosine = (first @ second.transpose(1, 2)) * scale
        if self._sharpness is not None:
            cosine = cosine.clamp(min=0) ** self._sharpness
        return (1 - cosine).clamp(min=0)


@GroundCost.register("euclidean")
class EuclideanCost(GroundCost):
    def forward(self, first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
        # The faster form loses half the digits where two vectors are equal.
        return torch.cdist(first, second, compute_mode="donot_use_mm_for_euclid_dist")


def _inverse_length(vectors: torch.Tensor) -> torch.Tensor:
    return 1 / vectors.norm(dim=-1).clamp(min=1e-6)

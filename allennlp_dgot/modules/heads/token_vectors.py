"""The vectors between which mass is moved."""

from typing import Optional

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError

from allennlp_dgot.modules._feature_slice import FeatureSlice
from allennlp_dgot.modules.backbones.backbone import TokenStates


class TokenVectors(torch.nn.Module, Registrable):
    """Chooses the vectors between which the ground cost is measured."""

    default_implementation = "contextual"

    def forward(self, states: TokenStates) -> torch.Tensor:
        """Shape: (batch, tokens, any width)"""
        raise NotImplementedError


@TokenVectors.register("contextual")
class ContextualVectors(TokenVectors):
    """A linear map of the token states. Straight after a ReLU no cosine could be negative.

    With `features` [start, stop] it reads only that slice of each state.
    """

    def __init__(self, state_dim: int, features: Optional[list[int]] = None) -> None:
        super().__init__()
        self._slice = FeatureSlice(state_dim, features)
        self._projection = torch.nn.Linear(self._slice.width, self._slice.width)

    def forward(self, states: TokenStates) -> torch.Tensor:
        return self._projection(self._slice.of(states.vectors))


@TokenVectors.register("static")
class StaticVectors(TokenVectors):
    """The word vectors themselves."""

    def forward(self, states: TokenStates) -> torch.Tensor:
        return states.get_word_vectors()


@TokenVectors.register("mixed")
class MixedVectors(ContextualVectors):
    """Both, side by side, so that a cosine is `context_share` contextual and otherwise static.

    However the backbone drifts, equal words stay close in a domain that it has not seen.
    """

    def __init__(
        self, state_dim: int, context_share: float = 0.25, features: Optional[list[int]] = None
    ) -> None:
        super().__init__(state_dim, features)
        if not 0 <= context_share <= 1:
            raise ConfigurationError(f"context_share must lie in [0, 1], not {context_share}")
        self._context_share = context_share

    def forward(self, states: TokenStates) -> torch.Tensor:
        contextual = _with_length(super().forward(states), self._context_share**0.5)
        static = _with_length(states.get_word_vectors(), (1 - self._context_share) ** 0.5)
        return torch.cat([contextual, static], dim=-1)


def _with_length(vectors: torch.Tensor, length: float) -> torch.Tensor:
    return vectors * (length / vectors.float().norm(dim=-1, keepdim=True).clamp(min=1e-6))

"""How much mass each token holds."""

from typing import Optional

import torch
from allennlp.common import Registrable

from allennlp_dgot.modules._feature_slice import FeatureSlice
from allennlp_dgot.modules.backbones.backbone import TokenStates


class TokenWeights(torch.nn.Module, Registrable):
    """A softmax over a text of the logits that a subclass gives."""

    default_implementation = "learned"

    def logits(self, states: TokenStates) -> torch.Tensor:
        """Shape: (batch, tokens)"""
        raise NotImplementedError

    def forward(self, states: TokenStates) -> torch.Tensor:
        # AllenNLP's masked_softmax leaks mass onto padding when the logits are very negative.
        return self.logits(states).float().masked_fill(~states.mask, -torch.inf).softmax(dim=-1)


@TokenWeights.register("learned")
class LearnedWeights(TokenWeights):
    """A linear function of the token state, kept within ±`bound` and added to a `prior`'s logit.

    With `features` [start, stop] it reads only that slice of each state.
    """

    def __init__(
        self,
        state_dim: int,
        bound: Optional[float] = None,
        prior: Optional[TokenWeights] = None,
        features: Optional[list[int]] = None,
    ) -> None:
        super().__init__()
        self._slice = FeatureSlice(state_dim, features)
        self._logit = torch.nn.Linear(self._slice.width, 1, bias=False)
        self._bound = bound
        self._prior = prior

    def logits(self, states: TokenStates) -> torch.Tensor:
        logits = self._logit(self._slice.of(states.vectors)).squeeze(-1)
        if self._bound is not None:
            logits = self._bound * torch.tanh(logits / self._bound)
        return logits if self._prior is None else logits + self._prior.logits(states)


@TokenWeights.register("uniform")
class UniformWeights(TokenWeights):
    """Equal weights, as in the Word Mover's Distance (Kusner et al. 2015)."""

    def logits(self, states: TokenStates) -> torch.Tensor:
        return torch.zeros_like(states.mask, dtype=torch.float32)


@TokenWeights.register("norm")
class NormWeights(TokenWeights):
    """The word vector's length to a `power`: 1 in the Word Rotator's Distance (Yokoi 2020)."""

    def __init__(self, power: float = 1.0) -> None:
        super().__init__()
        self._power = power

    def logits(self, states: TokenStates) -> torch.Tensor:
        return self._power * states.get_word_vectors().norm(dim=-1).clamp(min=1e-12).log()

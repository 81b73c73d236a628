"""A part of each token state, so that costs and weights can come from different layers."""

from typing import Optional

import torch
from allennlp.common.checks import ConfigurationError

from allennlp_dgot.modules.backbones.backbone import TokenStates


class StateSlice:
    def __init__(self, state_dim: int, features: Optional[list[int]]) -> None:
        bounds = [0, state_dim] if features is None else features
        if len(bounds) != 2 or not 0 <= bounds[0] < bounds[1] <= state_dim:
            raise ConfigurationError(
                f"features must be [start, stop] within 0 to {state_dim}, not {features}"
            )
        self.width = bounds[1] - bounds[0]
        self._slice = None if features is None else slice(*features)

    def of(self, states: TokenStates) -> torch.Tensor:
        return states.vectors if self._slice is None else states.vectors[..., self._slice]

"""A part of each token's vector, so that costs and weights can come from different layers."""

from typing import Optional

import torch
from allennlp.common.checks import ConfigurationError


class FeatureSlice:
    def __init__(self, width: int, features: Optional[list[int]]) -> None:
        bounds = [0, width] if features is None else features
        if len(bounds) != 2 or not 0 <= bounds[0] < bounds[1] <= width:
            raise ConfigurationError(
                f"features must be [start, stop] within 0 to {width}, not {features}"
            )
        self.width = bounds[1] - bounds[0]
        self._slice = None if features is None else slice(*features)

    def of(self, vectors: torch.Tensor) -> torch.Tensor:
        return vectors if self._slice is None else vectors[..., self._slice]

"""The precision in which a model trains."""

from contextlib import nullcontext
from itertools import chain
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError

_PRECISIONS = ("float32", "bfloat16")


class TrainingPrecision:
    def __init__(self, name: str) -> None:
        if name not in _PRECISIONS:
            raise ConfigurationError(f"precision must be one of {_PRECISIONS}, not {name!r}")
        self._is_lowered = name == "bfloat16"

    def applied_to(self, model: torch.nn.Module) -> Any:
        """A context for the forward pass. Outside training it does nothing."""
        if not (self._is_lowered and model.training):
            return nullcontext()
        device = next(chain(model.parameters(), model.buffers())).device
        return torch.autocast(device.type, torch.bfloat16)

"""Dropout that costs less than the matrix product after it."""

from typing import Any, TypeVar

import numpy
import torch
from torch.overrides import TorchFunctionMode

_LEVELS = 2**16

ModuleType = TypeVar("ModuleType", bound=torch.nn.Module)


def _dropout(
    input: torch.Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> torch.Tensor:
    dropped_levels = round(p * _LEVELS)
    if not (training and input.device.type == "cpu" and 0 < dropped_levels < _LEVELS):
        return torch.nn.functional.dropout(input, p, training, inplace)
    generator = numpy.random.SFC64(int(torch.randint(2**62, ())))
    size = input.numel()
    draws = generator.random_raw((size + 3) // 4).view(numpy.uint16)[:size]
    kept = torch.from_numpy((draws >= dropped_levels).view(numpy.uint8))
    mask = kept.to(input.dtype).mul_(_LEVELS / (_LEVELS - dropped_levels)).view(input.shape)
    return input.mul_(mask) if inplace else input * mask


class Dropout(torch.nn.Dropout):
    """`torch.nn.Dropout` that on a CPU spends 16 random bits an element.

    `p` is thereby rounded to a multiple of 1 / 65,536. Each mask is seeded from torch's generator,
    so `torch.manual_seed` reproduces it.
    """

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return _dropout(input, self.p, self.training, self.inplace)


class FastDropout(TorchFunctionMode):
    """Within this context all dropout is `Dropout`'s, even where BART calls it with no layer."""

    def __torch_function__(
        self, function: Any, _types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        chosen = _dropout if function is torch.nn.functional.dropout else function
        return chosen(*args, **(kwargs or {}))


def accelerate(module: ModuleType) -> ModuleType:
    """Swap, in place, each stock layer of `module` that has a faster form, and return `module`."""
    for layer in module.modules():
        if type(layer) is torch.nn.Dropout:
            layer.__class__ = Dropout
    return module

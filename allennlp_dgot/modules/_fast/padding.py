"""Linear layers that leave out a batch's padding, which in training is a third of its pieces."""

from typing import Any

import torch
from torch.overrides import TorchFunctionMode

# With less padding than this, moving the rows costs more than it saves.
_MOST_FILLED = 0.95


class SkipPadding(TorchFunctionMode):
    """Within this context, a linear layer on a CPU gives zeros where a mask is false.

    A mask is matched to a layer's input by its shape. Attention never reads padding, so a
    transformer's other outputs and its gradients stay the same.
    """

    def __init__(self, *masks: torch.Tensor) -> None:
        super().__init__()
        merged: dict[torch.Size, torch.Tensor] = {}
        for mask in masks:
            # A square input could as well have its positions first.
            if mask.device.type == "cpu" and mask.shape[0] != mask.shape[1]:
                merged[mask.shape] = mask.bool() | merged.get(mask.shape, False)
        self._rows = {
            shape: mask.flatten().nonzero().squeeze(1)
            for shape, mask in merged.items()
            if mask.float().mean() <= _MOST_FILLED
        }

    def __torch_function__(
        self, function: Any, _types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        is_linear = function is torch.nn.functional.linear and args
        rows = self._rows.get(args[0].shape[:-1]) if is_linear else None
        if rows is None:
            return function(*args, **(kwargs or {}))
        inputs = args[0].flatten(0, 1)
        kept = function(inputs.index_select(0, rows), *args[1:], **(kwargs or {}))
        outputs = kept.new_zeros(len(inputs), kept.shape[1]).index_copy_(0, rows, kept)
        return outputs.unflatten(0, args[0].shape[:-1])

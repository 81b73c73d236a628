"""Low-rank adapters (Hu et al. 2021) beside a frozen network's query and value layers."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError

_ADAPTED = {"query", "value", "q_proj", "v_proj", "q_lin", "v_lin", "q", "v"}


def _add(adapter: torch.nn.Module, _layer: Any, inputs: Any, output: torch.Tensor) -> torch.Tensor:
    return output + adapter(inputs[0])


def _adapted_layers(network: torch.nn.Module) -> dict[str, torch.nn.Linear]:
    return {
        name: layer
        for name, layer in network.named_modules()
        if isinstance(layer, torch.nn.Linear) and name.rpartition(".")[2] in _ADAPTED
    }


def attach_adapters(network: torch.nn.Module, rank: int) -> torch.nn.ModuleList:
    """The adapters start at zero, and hold the only parameters that train."""
    adapters = torch.nn.ModuleList()
    for layer in _adapted_layers(network).values():
        down = torch.nn.Linear(layer.in_features, rank, bias=False)
        up = torch.nn.Linear(rank, layer.out_features, bias=False)
        torch.nn.init.zeros_(up.weight)
        adapters.append(torch.nn.Sequential(down, up))
        layer.register_forward_hook(partial(_add, adapters[-1]))
    if not adapters:
        raise ConfigurationError("this transformer has no query and value layers to adapt")
    return adapters


def merged_weights(network: torch.nn.Module, adapters: Iterable[Any]) -> dict[str, np.ndarray]:
    """The weights of a plain network that computes what this one does with its adapters."""
    weights = network.state_dict()
    for name, (down, up) in zip(_adapted_layers(network), adapters, strict=False):
        weights[f"{name}.weight"] = weights[f"{name}.weight"] + up.weight @ down.weight
    return {name: values.detach().cpu().numpy() for name, values in weights.items()}

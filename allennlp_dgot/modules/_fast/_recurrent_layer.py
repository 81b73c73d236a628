"""One LSTM or GRU layer as a torch operation: large products in torch, the time loop compiled."""

from functools import partial
from typing import Any, Optional

import numpy
import torch
from torch.autograd.function import once_differentiable

from allennlp_dgot.modules._fast import _recurrent_kernel
from allennlp_dgot.ot.compiled.jit import as_array, share_work
from allennlp_dgot.ot.compiled.matrices import PANEL


def _panels(matrices: torch.Tensor) -> numpy.ndarray:
    """Each matrix cut into narrow strips, which stay in the CPU's nearest cache."""
    padded = torch.nn.functional.pad(matrices.float(), (0, -matrices.size(2) % PANEL))
    return as_array(padded.unflatten(2, (-1, PANEL)).transpose(1, 2))


def _run(
    kernel: Any,
    bounds: numpy.ndarray,
    panels: numpy.ndarray,
    gates: torch.Tensor,
    *others: torch.Tensor,
) -> None:
    longest_first = numpy.argsort(-numpy.diff(bounds), kind="stable")
    directions = len(panels)
    groups = min(-(-torch.get_num_threads() // directions), len(longest_first))
    allocate = partial(
        _recurrent_kernel.allocate, -(-len(longest_first) // groups), *gates.shape[2:]
    )
    arrays = bounds, longest_first, groups, panels, *map(as_array, (gates, *others))
    share_work(kernel, directions * groups, allocate, *arrays)


class RecurrentLayer(torch.autograd.Function):
    """Takes torch's four parameters of a layer, each stacked over the directions."""

    @staticmethod
    def forward(
        ctx: Any,
        inputs: torch.Tensor,
        weight_ih: torch.Tensor,
        weight_hh: torch.Tensor,
        bias_ih: torch.Tensor,
        bias_hh: torch.Tensor,
        bounds: numpy.ndarray,
    ) -> torch.Tensor:
        directions, width, size = weight_hh.shape
        ctx.is_gru = width == 3 * size
        bias = bias_ih + bias_hh
        if ctx.is_gru:  # The last third of its recurrent bias goes inside the reset gate.
            bias[:, -size:] = bias_ih[:, -size:]
        gates = torch.nn.functional.linear(inputs, weight_ih.flatten(0, 1), bias.flatten())
        ctx.product_type = gates.dtype  # lower under autocast
        gates = gates.float().view(len(inputs), directions, width // size, size)
        output, previous, memory = (gates.new_empty(len(inputs), directions, size) for _ in "123")
        panels, reset_bias = _panels(weight_hh.transpose(1, 2)), bias_hh[:, -size:].float()
        _run(_recurrent_kernel.forward, bounds, panels, gates, reset_bias, output, previous, memory)
        ctx.save_for_backward(inputs, weight_ih, weight_hh, gates, previous, memory)
        ctx.bounds = bounds
        return output

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_output: torch.Tensor) -> tuple[Optional[torch.Tensor], ...]:
        inputs, weight_ih, weight_hh, gates, previous, memory = ctx.saved_tensors
        grad_gates = torch.empty_like(gates)
        grad_recurrent = torch.empty_like(gates) if ctx.is_gru else grad_gates
        tensors = gates, previous, memory, grad_output, grad_gates, grad_recurrent
        _run(_recurrent_kernel.backward, ctx.bounds, _panels(weight_hh), *tensors)

        grad_bias_ih = grad_gates.sum(0).flatten(1)
        grad_bias_hh = grad_recurrent.sum(0).flatten(1) if ctx.is_gru else grad_bias_ih.clone()
        lowered = ctx.product_type
        grad_gates, grad_recurrent = grad_gates.to(lowered), grad_recurrent.to(lowered)
        grad_inputs = grad_gates.flatten(1) @ weight_ih.flatten(0, 1).to(lowered)
        grad_weight_ih = (grad_gates.flatten(1).t() @ inputs.to(lowered)).view_as(weight_ih)
        by_direction = zip(grad_recurrent.unbind(1), previous.to(lowered).unbind(1), strict=True)
        grad_weight_hh = torch.stack([grad.flatten(1).t() @ state for grad, state in by_direction])
        return grad_inputs, grad_weight_ih, grad_weight_hh, grad_bias_ih, grad_bias_hh, None

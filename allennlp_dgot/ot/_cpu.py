"""The compiled solver as a differentiable torch operation."""

from functools import partial
from typing import Any, Optional

import numpy
import torch
from torch.autograd.function import once_differentiable

from allennlp_dgot.ot import _kernel
from allennlp_dgot.ot._transport import Transport
from allennlp_dgot.ot.compiled.jit import as_array, share_work

# Waking a thread costs about as much as this many entries of the cost, each iterated once.
_WORK_FOR_A_THREAD = 200_000


def _useful_threads(cost: torch.Tensor, iterations: int) -> int:
    return min(len(cost), cost.numel() * iterations // _WORK_FOR_A_THREAD)


class _Sinkhorn(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        cost: torch.Tensor,
        a: torch.Tensor,
        b: torch.Tensor,
        epsilon: float,
        max_iterations: int,
        tolerance: float,
    ) -> tuple[torch.Tensor, ...]:
        problems = as_array(cost), as_array(a), as_array(b)
        plan = numpy.zeros(cost.shape, problems[0].dtype)
        values = numpy.zeros((3, len(cost)), plan.dtype)
        steps = numpy.zeros(len(cost), numpy.int64)
        threads = _useful_threads(cost, max_iterations)
        settings = epsilon, max_iterations, tolerance
        allocate = partial(_kernel.allocate, max(cost.shape[1:]), 0)
        share_work(_kernel.forward, threads, allocate, *problems, *settings, plan, values, steps)

        transport_cost, objective, error = map(torch.from_numpy, values)
        ctx.save_for_backward(cost, a, b)
        ctx.epsilon, ctx.steps = epsilon, steps
        # A step scales one side, and an iteration both.
        iterations = torch.from_numpy(steps // 2)
        ctx.mark_non_differentiable(error, iterations)
        ctx.set_materialize_grads(False)
        return transport_cost, objective, torch.from_numpy(plan), error, iterations

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *upstream: Optional[torch.Tensor]) -> tuple[Optional[torch.Tensor], ...]:
        cost = ctx.saved_tensors[0]
        problems = [as_array(tensor) for tensor in ctx.saved_tensors]
        grads = [numpy.zeros(array.shape, array.dtype) for array in problems]
        grad_values = numpy.zeros((2, len(cost)))
        for row, grad in zip(grad_values, upstream[:2], strict=True):
            if grad is not None:
                row[:] = grad.detach().numpy()
        grad_plan = as_array(cost[:, :0] if upstream[2] is None else upstream[2])
        most_steps = int(ctx.steps.max(initial=0))
        threads = _useful_threads(cost, most_steps)
        allocate = partial(_kernel.allocate, max(cost.shape[1:]), most_steps)
        given = *problems, ctx.epsilon, ctx.steps, grad_values, grad_plan
        share_work(_kernel.backward, threads, allocate, *given, *grads)
        return *map(torch.from_numpy, grads), None, None, None


def solve(
    cost: torch.Tensor,
    a: torch.Tensor,
    b: torch.Tensor,
    epsilon: float,
    max_iterations: int,
    tolerance: float,
) -> Transport:
    *items, iterations = _Sinkhorn.apply(cost, a, b, epsilon, max_iterations, tolerance)
    result = Transport(*items)
    return result._replace(converged=result.marginal_error <= tolerance, iterations=iterations)

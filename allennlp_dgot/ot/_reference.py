"""Log-domain Sinkhorn in plain torch: the solver on GPUs, and the kernel's reference."""

from typing import Any

import torch
from torch.autograd.function import once_differentiable

from allennlp_dgot.ot._transport import LOG_ZERO, SMALLEST_WEIGHT, Transport

# Asking whether all problems have stopped waits for the device. Those that have stand still.
_ITERATIONS_BETWEEN_CHECKS = 16


class _LogSumExp(torch.autograd.Function):
    """`logsumexp(scores + potential, dim)`, saving no new m x n tensor for the backward pass."""

    @staticmethod
    def forward(ctx: Any, scores: torch.Tensor, potential: torch.Tensor, dim: int) -> torch.Tensor:
        result = torch.logsumexp(scores + potential, dim, keepdim=True)
        ctx.save_for_backward(scores, potential, result)
        return result

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, None]:
        scores, potential, result = ctx.saved_tensors
        grad_scores = grad * torch.exp(scores + potential - result)
        return grad_scores, grad_scores.sum_to_size(potential.shape), None


def solve(
    cost: torch.Tensor,
    a: torch.Tensor,
    b: torch.Tensor,
    epsilon: float,
    max_iterations: int,
    tolerance: float,
) -> Transport:
    # Shapes: (batch, m, n), (batch, m, 1), (batch, 1, n)
    a, b = a.unsqueeze(2), b.unsqueeze(1)
    padding = (a < SMALLEST_WEIGHT) | (b < SMALLEST_WEIGHT)
    row_padding, column_padding = padding.all(2, keepdim=True), padding.all(1, keepdim=True)
    cost = cost.masked_fill(padding, 0)
    scores = (-cost / epsilon).masked_fill(padding, LOG_ZERO)
    log_a, log_b = a.masked_fill(row_padding, 1).log(), b.masked_fill(column_padding, 1).log()

    f, g = torch.zeros_like(a), torch.zeros_like(b)
    stopped = torch.zeros_like(a.sum(1, keepdim=True), dtype=torch.bool)
    iterations = torch.zeros_like(stopped, dtype=torch.int64)
    # A potential is as large as a score, and its rounding is the plan's relative error.
    sizes = torch.nn.functional.pad(cost.detach().abs().flatten(1) / epsilon, (0, 1), value=4.0)
    limit = (torch.finfo(cost.dtype).eps * sizes.amax(1)).clamp(min=tolerance)
    for iteration in range(max_iterations):
        log_row_sums = _LogSumExp.apply(scores, g, 2)
        if iteration > 0 and tolerance > 0:
            with torch.no_grad():
                error = ((f + log_row_sums).exp() - a).abs().masked_fill(row_padding, 0)
                stopped = stopped | (error.sum(1, keepdim=True) < limit.view(-1, 1, 1))
            if iteration % _ITERATIONS_BETWEEN_CHECKS == 0 and stopped.all():
                break
        iterations += ~stopped
        f = torch.where(stopped, f, (log_a - log_row_sums).masked_fill(row_padding, 0))
        g = (log_b - _LogSumExp.apply(scores, f, 1)).masked_fill(column_padding, 0)

    log_plan = scores + f + g
    plan = log_plan.exp()
    transport_cost = (plan * cost).sum((1, 2))
    entropy = (plan * (1 - log_plan.masked_fill(padding, 0))).sum((1, 2))
    row_error = (plan.sum(2, keepdim=True) - a).abs().sum((1, 2))
    column_error = (plan.sum(1, keepdim=True) - b).abs().sum((1, 2))
    error = (row_error + column_error).detach()
    is_solved = ~padding.flatten(1).all(1)
    return Transport(transport_cost, transport_cost - epsilon * entropy, plan, error)._replace(
        converged=(stopped.flatten() & is_solved) | (error <= tolerance),
        iterations=iterations.flatten() * is_solved,
    )

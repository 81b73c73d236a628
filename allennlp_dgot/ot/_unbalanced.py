"""Transport whose marginals are held by a penalty, so that mass may stay unmatched."""

import math
from typing import NamedTuple

import torch

from allennlp_dgot.ot._sinkhorn import checked_problems
from allennlp_dgot.ot._transport import LOG_ZERO, SMALLEST_WEIGHT


class UnbalancedTransport(NamedTuple):
    """The solutions of a batch of unbalanced transport problems."""

    cost: torch.Tensor
    """<P, C>. Shape: (batch,)"""
    penalty: torch.Tensor
    """The two penalties on the marginals, added up; an infinite one counts 0. Shape: (batch,)"""
    plan: torch.Tensor
    """P, exactly 0 on padding. Shape: (batch, m, n)"""


def unbalanced_sinkhorn(
    cost: torch.Tensor,
    a: torch.Tensor,
    b: torch.Tensor,
    *,
    epsilon: float = 0.1,
    penalties: tuple[float, float] = (1.0, 1.0),
    iterations: int = 100,
) -> UnbalancedTransport:
    """Solve a batch of unbalanced transport problems, differentiably.

    With `penalties` (r, s), and KL(p, q) = sum(p log(p / q) - p + q), each problem minimises

        <P, C> + epsilon * KL(P, a b^T) + r * KL(P 1, a) + s * KL(P^T 1, b)

    Args:
        cost: Shape (batch, m, n). It must be finite, except on padding, where it is ignored.
        a: The rows' weights, of shape (batch, m). A weight under 1e-30 marks padding, which gets no
            mass and no gradient.
        b: The columns' weights, of shape (batch, n).
        epsilon: The weight of the entropy term.
        penalties: An infinite one holds its marginal exactly, and 0 frees it.
        iterations: All of them run. Each shrinks the potentials' error by a factor of at most r /
            (r + epsilon) * s / (s + epsilon).

    Returns:
        The cost <P, C>, the penalty, which is the last two terms, and the plan.

    Raises:
        ValueError: The shapes or devices differ, or a setting is out of range.

    Examples:
        >>> cost, a = torch.tensor([[[0.0], [1.0]]]), torch.tensor([[0.5, 0.5]])
        >>> found = unbalanced_sinkhorn(cost, a, torch.ones(1, 1), penalties=(0.1, math.inf))
        >>> found.plan.round(decimals=2).flatten()
        tensor([0.9900, 0.0100])
    """
    if len(penalties) != 2 or not all(penalty >= 0 for penalty in penalties):
        raise ValueError(f"penalties must be two numbers of 0 or more, not {penalties}")
    cost, a, b = checked_problems(cost, a, b, epsilon, iterations)
    # Shapes: (batch, m, 1), (batch, 1, n)
    a, b = a.unsqueeze(2), b.unsqueeze(1)
    padding = (a < SMALLEST_WEIGHT) | (b < SMALLEST_WEIGHT)
    cost = cost.masked_fill(padding, 0)
    log_a, log_b = _log(a), _log(b)
    by_row, by_column = log_b - cost / epsilon, log_a - cost / epsilon
    dampings = [1.0 if math.isinf(each) else each / (each + epsilon) for each in penalties]

    g = torch.zeros_like(b)
    for _ in range(iterations):
        f = -dampings[0] * torch.logsumexp(by_row + g, 2, keepdim=True)
        g = -dampings[1] * torch.logsumexp(by_column + f, 1, keepdim=True)
    plan = (by_row + g + log_a + f).masked_fill(padding, LOG_ZERO).exp()

    penalty = torch.zeros_like(cost.sum((1, 2)))
    for factor, weights, logs, dim in zip(penalties, (a, b), (log_a, log_b), (2, 1), strict=True):
        if not math.isinf(factor):
            mass = plan.sum(dim, keepdim=True)
            ratio = (_log(mass) - logs).masked_fill(mass < SMALLEST_WEIGHT, 0)
            divergence = (mass * (ratio - 1) + weights).masked_fill(weights < SMALLEST_WEIGHT, 0)
            penalty = penalty + factor * divergence.sum((1, 2)).clamp(min=0)
    return UnbalancedTransport((plan * cost).sum((1, 2)), penalty, plan)


def _log(weights: torch.Tensor) -> torch.Tensor:
    is_padding = weights < SMALLEST_WEIGHT
    return weights.masked_fill(is_padding, 1).log().masked_fill(is_padding, LOG_ZERO)

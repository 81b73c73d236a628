"""What both Sinkhorn solvers return, and what they count as padding."""

from typing import Any, NamedTuple

import torch

# The gradient for a weight w can be of the order 1 / w, which must stay finite in float32.
SMALLEST_WEIGHT = 1e-30
# Finite, because a row of -inf would give NaN gradients.
LOG_ZERO = -1e30

_STATUS = ("converged", "iterations")


class _Items(NamedTuple):
    cost: torch.Tensor
    """<P, C>, without the entropy term. Shape: (batch,)"""
    objective: torch.Tensor
    """<P, C> + epsilon * sum(P * (log P - 1)). Shape: (batch,)"""
    plan: torch.Tensor
    """P, exactly 0 on padding. Shape: (batch, m, n)"""
    marginal_error: torch.Tensor
    """sum|P 1 - a| + sum|P^T 1 - b|. It carries no gradient. Shape: (batch,)"""


class Transport(_Items):
    """The solutions of a batch of transport problems.

    It is the named tuple `(cost, objective, plan, marginal_error)`. A solver's result also has the
    attributes `converged` and `iterations`, which are no items of the tuple.
    """

    converged: torch.Tensor
    """Whether the marginal error came within the tolerance. Shape: (batch,)"""
    iterations: torch.Tensor
    """How many each problem took. Shape: (batch,)"""

    def _replace(self, **changes: Any) -> "Transport":
        status = {name: changes.pop(name) for name in _STATUS if name in changes}
        changed = super()._replace(**changes)
        vars(changed).update(vars(self), **status)
        return changed

"""The public entry: checks the problems and hands them to a solver."""

import math

import torch

from allennlp_dgot.ot._transport import Transport


def sinkhorn(
    cost: torch.Tensor,
    a: torch.Tensor,
    b: torch.Tensor,
    *,
    epsilon: float = 0.1,
    max_iterations: int = 100,
    tolerance: float = 1e-6,
    symmetric: bool = False,
) -> Transport:
    """Solve a batch of entropic transport problems, differentiably in `cost`, `a` and `b`.

    Over plans P with row sums `a` and column sums `b`, each problem minimises

        objective = <P, C> - epsilon * H(P),    H(P) = -sum(P * (log P - 1))

    which is Formula 4 of Shen and Lam (2021). With weights that sum to 1, H is the Shannon entropy
    plus 1, so `.objective` lies between `epsilon` and `epsilon * (1 + log(m * n))` below `.cost`,
    which is <P, C> alone, and it can be negative.

    Gradients are those of the iterations that ran, so they are right before convergence too.
    Running out of iterations is not an error: see `.converged`, `.iterations` and
    `.marginal_error`. The iterations needed grow like 1 / epsilon, and weights with unequal totals
    never converge. There are no second derivatives.

    Args:
        cost: Shape (batch, m, n). It must be finite, except on padding, where it is ignored.
        a: The rows' weights, of shape (batch, m). A weight under 1e-30 marks padding, which gets no
            mass and no gradient.
        b: The columns' weights, of shape (batch, n).
        epsilon: The weight of the entropy term.
        max_iterations: An iteration scales the rows to `a`, then the columns to `b`, as in POT.
        tolerance: Each problem stops once its own marginal error is below this; 0 never stops
            early. A GPU computes in the result's type, and stops too at the least error that this
            resolves.
        symmetric: Also solve with the columns first and return the mean of the two results, so that
            swapping the sides changes nothing even before convergence. It doubles the work.

    Returns:
        The solutions, in float64 if an input is, and otherwise in float32, under autocast too. A
        problem with one side all padding has a plan of zeros.

    Raises:
        ValueError: The shapes or devices differ, a weight is negative, or a setting is out of
            range.

    Examples:
        >>> cost = torch.tensor([[[0.0, 1.0], [1.0, 0.0]]])
        >>> a, b = torch.tensor([[0.5, 0.5]]), torch.tensor([[0.75, 0.25]])
        >>> round(sinkhorn(cost, a, b).cost.item(), 3)
        0.25
    """
    if not tolerance >= 0:
        raise ValueError(f"tolerance must be 0 or more, not {tolerance}")
    cost, a, b = checked_problems(cost, a, b, epsilon, max_iterations)
    settings = float(epsilon), int(max_iterations), float(tolerance)

    if cost.device.type == "cpu":
        from allennlp_dgot.ot._cpu import solve  # numba takes a second to import
    else:
        from allennlp_dgot.ot._reference import solve
    rows_first = solve(cost, a, b, *settings)
    if not symmetric:
        return rows_first
    swapped = solve(cost.transpose(1, 2), b, a, *settings)
    columns_first = swapped._replace(plan=swapped.plan.transpose(1, 2))
    mean = Transport(*((x + y) / 2 for x, y in zip(rows_first, columns_first, strict=True)))
    return mean._replace(
        converged=rows_first.converged & swapped.converged,
        iterations=torch.maximum(rows_first.iterations, swapped.iterations),
    )


def checked_problems(
    cost: torch.Tensor, a: torch.Tensor, b: torch.Tensor, epsilon: float, max_iterations: int
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The three tensors in the type of the result, or `ValueError`."""
    if not 0 < epsilon < math.inf:
        raise ValueError(f"epsilon must be positive and finite, not {epsilon}")
    if not 1 <= max_iterations <= 10**9:
        raise ValueError(f"max_iterations must be between 1 and 10**9, not {max_iterations}")
    if cost.dim() != 3 or a.shape != cost.shape[:2] or b.shape != cost.shape[::2]:
        raise ValueError(
            "cost, a and b must have shapes (batch, m, n), (batch, m) and (batch, n), "
            f"not {tuple(cost.shape)}, {tuple(a.shape)} and {tuple(b.shape)}"
        )
    if not cost.device == a.device == b.device:
        raise ValueError(
            f"cost, a and b must be on one device, not {cost.device}, {a.device} and {b.device}"
        )
    if (a < 0).any() | (b < 0).any():
        raise ValueError("weights must not be negative; pass probabilities, with 0 for padding")
    dtype = torch.float64 if torch.float64 in (cost.dtype, a.dtype, b.dtype) else torch.float32
    return cost.to(dtype), a.to(dtype), b.to(dtype)

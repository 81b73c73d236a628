"""Finding the plan and its distance."""

import math
from dataclasses import dataclass
from typing import Optional

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError

from allennlp_dgot.ot import sinkhorn, unbalanced_sinkhorn


@dataclass(frozen=True)
class Solution:
    distance: torch.Tensor
    """Shape: (batch,)"""
    plan: torch.Tensor
    """Shape: (batch, m, n)"""
    diagnostics: dict[str, torch.Tensor]


class Solver(Registrable):
    """Weight 0 marks padding. Only `unbalanced` has a distance that depends on the texts' order."""

    default_implementation = "sinkhorn"
    is_signed = False
    """Whether a distance can be negative."""

    def __call__(self, cost: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> Solution:
        raise NotImplementedError


@Solver.register("sinkhorn")
class SinkhornSolver(Solver):
    """Entropic transport. The distance is <P,C>, or with `entropy_term` the paper's Formula 4."""

    def __init__(
        self,
        epsilon: float = 0.1,
        max_iterations: int = 100,
        tolerance: float = 1e-5,
        entropy_term: bool = False,
    ) -> None:
        self._epsilon = epsilon
        self._max_iterations = max_iterations
        self._tolerance = tolerance
        self.is_signed = entropy_term

    def __call__(self, cost: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> Solution:
        if torch.jit.is_tracing():
            return self._unrolled(cost, a, b)
        result = sinkhorn(
            cost,
            a,
            b,
            epsilon=self._epsilon,
            max_iterations=self._max_iterations,
            tolerance=self._tolerance,
            symmetric=True,
        )
        distance = result.objective if self.is_signed else result.cost
        diagnostics = {"marginal_error": result.marginal_error, "converged": result.converged}
        return Solution(distance, result.plan, diagnostics)

    def _unrolled(self, cost: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> Solution:
        """For export: a graph can hold neither the compiled kernel nor an early stop."""
        logits = -cost / self._epsilon
        marginals = {2: a.unsqueeze(2), 1: b.unsqueeze(1)}
        logs = {dim: each.log().clamp(min=-1e4) for dim, each in marginals.items()}
        plans = []
        for order in ((2, 1), (1, 2)):
            scaled = logits + torch.where(marginals[order[1]] > 0, 0.0, -1e4)
            for dim in order * self._max_iterations:
                scaled = scaled.log_softmax(dim) + logs[dim]
            plan = scaled.exp()
            entropy = self._epsilon * (scaled - 1) if self.is_signed else 0
            plans.append((plan, (plan * (cost + entropy)).sum(dim=(1, 2))))
        plan, distance = ((one + other) / 2 for one, other in zip(*plans, strict=True))
        return Solution(distance, plan, {})


@Solver.register("relaxed")
class RelaxedSolver(Solver):
    """Entropic transport that keeps one marginal, averaged over the two choices.

    Each word sends its mass to its nearest words however much they hold already, so a word said
    twice costs nothing. This is a smooth form of the relaxed distance of Kusner et al. (2015).
    """

    def __init__(self, epsilon: float = 0.1) -> None:
        if not epsilon > 0:
            raise ConfigurationError(f"epsilon must be positive, not {epsilon}")
        self._epsilon = epsilon

    def __call__(self, cost: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> Solution:
        a, b, logits = a.unsqueeze(2), b.unsqueeze(1), -cost / self._epsilon
        forward = a * logits.masked_fill(b == 0, -torch.inf).softmax(dim=2)
        backward = b * logits.masked_fill(a == 0, -torch.inf).softmax(dim=1)
        plan = (forward + backward) / 2
        return Solution((plan * cost).sum(dim=(1, 2)), plan, {})


@Solver.register("unbalanced")
class UnbalancedSolver(Solver):
    """Transport in which a text's words may give more or less than their weight, at a price.

    The distance is <P,C> plus each text's penalty times the KL divergence of its marginal from its
    weights. A penalty of null keeps that marginal exactly. The defaults suit entailment: every
    word of the hypothesis must be covered, and the premise may say more.
    """

    def __init__(
        self,
        epsilon: float = 0.1,
        penalty1: Optional[float] = 0.1,
        penalty2: Optional[float] = None,
        iterations: int = 20,
    ) -> None:
        first, second = (math.inf if each is None else each for each in (penalty1, penalty2))
        if not (epsilon > 0 and iterations >= 1 and first >= 0 and second >= 0):
            raise ConfigurationError("epsilon and iterations must be positive, and no penalty < 0")
        self._epsilon, self._penalties, self._iterations = epsilon, (first, second), iterations

    def __call__(self, cost: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> Solution:
        result = unbalanced_sinkhorn(
            cost,
            a,
            b,
            epsilon=self._epsilon,
            penalties=self._penalties,
            iterations=self._iterations,
        )
        return Solution(result.cost + result.penalty, result.plan, {})

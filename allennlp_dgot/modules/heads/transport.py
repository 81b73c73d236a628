"""The DG-OT layer (Shen and Lam 2021)."""

from dataclasses import replace
from typing import Optional

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError

from allennlp_dgot.modules.backbones.backbone import TokenStates
from allennlp_dgot.modules.heads.ground_cost import CosineCost, GroundCost
from allennlp_dgot.modules.heads.head import Head, HeadOutput, mean_length
from allennlp_dgot.modules.heads.link import ExponentialLink, Link, LogisticLink
from allennlp_dgot.modules.heads.solver import SinkhornSolver, Solution, Solver
from allennlp_dgot.modules.heads.terms import Match, Term, judgement
from allennlp_dgot.modules.heads.token_vectors import ContextualVectors, TokenVectors
from allennlp_dgot.modules.heads.token_weights import LearnedWeights, TokenWeights

# In float32, the cosine distance between two equal vectors stays below this.
_ROUNDING = 1e-5


@Head.register("transport")
class TransportHead(Head):
    """Scores a pair by the cost of moving one text's weighted tokens onto the other's.

    The defaults are the paper's: contextual vectors, learned weights, the cosine distance, and the
    score exp(-D).

    D is a mean cost for each unit of mass, so the same differing words count for less in a longer
    text. D is multiplied by (the texts' mean number of tokens)^`length_exponent`, which at 1 makes
    it a total.

    With `cost_power` p, D is the p-th root of the cost of moving at the p-th power of the ground
    cost, as in the p-Wasserstein distance: above 1, one unmatched word outweighs many near matches.

    `twin_penalty` times the mean cost between a word and the same word in the other text is added
    to the loss. Without it, a network can reach a large D by turning such twins apart.

    With `terms`, the score comes from their weighted sum, of which D is one. Identical texts score
    1 where the backbone reads raw text.

    `strict_judge` names a judgement of whether the texts are strictly the same. A logistic link of
    its own turns that into the chance that a paraphrase is strict, and the output `strict_score` is
    the score times that chance.
    """

    def __init__(
        self,
        state_dim: int,
        word_dim: int,
        vectors: Optional[Lazy[TokenVectors]] = None,
        weights: Optional[Lazy[TokenWeights]] = None,
        cost: Optional[GroundCost] = None,
        solver: Optional[Solver] = None,
        link: Optional[Lazy[Link]] = None,
        length_exponent: float = 0.0,
        cost_power: float = 1.0,
        terms: Optional[dict[str, Term]] = None,
        twin_penalty: float = 0.0,
        strict_judge: Optional[str] = None,
    ) -> None:
        super().__init__()
        sizes = {"state_dim": state_dim, "word_dim": word_dim}
        self._vectors = (vectors or Lazy(ContextualVectors)).construct(**sizes)
        self._weights = (weights or Lazy(LearnedWeights)).construct(**sizes)
        self._cost = cost or CosineCost()
        self._solver = solver or SinkhornSolver()
        self._link = (link or Lazy(ExponentialLink)).construct(signed=self._solver.is_signed)
        self._length_exponent = length_exponent
        if cost_power < 1 or (cost_power > 1 and self._solver.is_signed):
            raise ConfigurationError("cost_power must be at least 1, and 1 with the entropy term")
        self._cost_power = cost_power
        if twin_penalty < 0:
            raise ConfigurationError(f"twin_penalty cannot be negative, as {twin_penalty} is")
        self._twin_penalty = twin_penalty
        self.terms = torch.nn.ModuleDict(terms or {})
        self._strict_judge = strict_judge
        self.strict_link = LogisticLink(slope=1, midpoint=0) if strict_judge else None

    @property
    def link(self) -> Link:
        return self._link

    def forward(
        self, first: TokenStates, second: TokenStates, label: Optional[torch.Tensor] = None
    ) -> HeadOutput:
        # Shape: (batch, m) and (batch, n)
        weights1, weights2 = self._weights(first), self._weights(second)
        vectors1, vectors2 = self._vectors(first), self._vectors(second)
        # Dividing by epsilon would magnify the rounding of a lower precision.
        with torch.autocast(vectors1.device.type, enabled=False):
            # Shape: (batch, m, n)
            cost = self._cost(vectors1.float(), vectors2.float())
            solution = self._solve(cost, weights1, weights2)
            distance = solution.distance * mean_length(first, second) ** self._length_exponent
            details = {"weights1": weights1, "weights2": weights2, "plan": solution.plan}
            if self.terms:
                match = Match(first, second, cost, solution.plan, distance)
                # Shape: (batch, terms)
                details["terms"] = torch.stack([term(match) for term in self.terms.values()], 1)
                distance = details["terms"].sum(dim=1)
        score = _one_if_identical(self._link.score(distance), first, second)
        if self._strict_judge and self.strict_link:
            # A link takes a distance, which is the opposite of log-odds.
            is_strict = self.strict_link.score(-judgement(first, self._strict_judge))
            details["strict_score"] = _one_if_identical(score * is_strict, first, second)
        loss = None if label is None else self._link.loss(distance, label)
        if loss is not None and self._twin_penalty:
            loss = loss + self._twin_penalty * _mean_twin_cost(cost, first, second)
        return HeadOutput(
            score=score,
            loss=loss,
            details={"distance": distance, "cost": cost, **details},
            diagnostics={
                "weight_entropy": (_entropy(weights1, first) + _entropy(weights2, second)) / 2,
                **solution.diagnostics,
            },
        )

    def _solve(self, cost: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> Solution:
        if self._cost_power == 1:
            return self._solver(cost, a, b)
        solution = self._solver(cost**self._cost_power, a, b)
        # The root has no finite slope at 0.
        return replace(solution, distance=(solution.distance + 1e-9) ** (1 / self._cost_power))


def _one_if_identical(score: torch.Tensor, first: TokenStates, second: TokenStates) -> torch.Tensor:
    if first.spelling is None or second.spelling is None:
        return score
    return score.masked_fill(first.spelling.text_keys == second.spelling.text_keys, 1.0)


def _mean_twin_cost(cost: torch.Tensor, first: TokenStates, second: TokenStates) -> torch.Tensor:
    """Twins are words with the same word vector. A pair that has none gets 0. Shape: (batch,)"""
    with torch.no_grad():
        word_cost = CosineCost()(
            first.get_word_vectors().float(), second.get_word_vectors().float()
        )
    are_twins = (word_cost < _ROUNDING) & first.mask.unsqueeze(2) & second.mask.unsqueeze(1)
    return (cost * are_twins).sum(dim=(1, 2)) / are_twins.sum(dim=(1, 2)).clamp(min=1)


def _entropy(weights: torch.Tensor, states: TokenStates) -> torch.Tensor:
    """1 for equal weights; 0 where they have collapsed onto one word, a shortcut of its own."""
    most = states.mask.sum(dim=-1).log()
    return torch.where(most > 0, torch.special.entr(weights.detach()).sum(dim=-1) / most, 1.0)

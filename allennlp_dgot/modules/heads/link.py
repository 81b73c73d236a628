"""From a distance to a score and a loss."""

import torch
from allennlp.common import Registrable


class Link(torch.nn.Module, Registrable):
    """Turns a distance into a score, and gives the loss. All tensors have shape (batch,)."""

    default_implementation = "exponential"

    def score(self, distance: torch.Tensor) -> torch.Tensor:
        """From 0 to 1, and higher for a smaller distance."""
        raise NotImplementedError

    def loss(self, distance: torch.Tensor, label: torch.Tensor) -> torch.Tensor:
        """Each pair's loss, for a label from 0 to 1."""
        raise NotImplementedError


@Link.register("exponential")
class ExponentialLink(Link):
    """The paper's Formula 3: the score s = exp(-D), trained by its squared error.

    With the entropy term D is `signed` and s can pass 1. The loss is then still that of s, and the
    score shown is s / (1 + s).
    """

    def __init__(self, signed: bool = False) -> None:
        super().__init__()
        self._signed = signed

    def score(self, distance: torch.Tensor) -> torch.Tensor:
        return torch.sigmoid(-distance) if self._signed else torch.exp(-distance)

    def loss(self, distance: torch.Tensor, label: torch.Tensor) -> torch.Tensor:
        return (torch.exp(-distance) - label).square()


@Link.register("logistic")
class LogisticLink(Link):
    """sigmoid(slope x (midpoint - D)), trained by cross-entropy. Both numbers are learned."""

    def __init__(self, slope: float = 10.0, midpoint: float = 0.5) -> None:
        super().__init__()
        self._log_slope = torch.nn.Parameter(torch.tensor(float(slope)).log())
        self._midpoint = torch.nn.Parameter(torch.tensor(float(midpoint)))

    @torch.no_grad()
    def assign(self, slope: float, midpoint: float) -> None:
        self._log_slope.fill_(slope).log_()
        self._midpoint.fill_(midpoint)

    def _logit(self, distance: torch.Tensor) -> torch.Tensor:
        return self._log_slope.exp() * (self._midpoint - distance)

    def score(self, distance: torch.Tensor) -> torch.Tensor:
        return torch.sigmoid(self._logit(distance))

    def loss(self, distance: torch.Tensor, label: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.binary_cross_entropy_with_logits(
            self._logit(distance), label.float(), reduction="none"
        )

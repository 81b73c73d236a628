"""What every head offers to a model."""

from dataclasses import dataclass, field
from typing import Optional

import torch
from allennlp.common import Registrable

from allennlp_dgot.modules.backbones.backbone import TokenStates


@dataclass(frozen=True)
class HeadOutput:
    """What a head gives for a batch of pairs."""

    score: torch.Tensor
    """In [0, 1], higher for a paraphrase. Shape: (batch,)"""
    loss: Optional[torch.Tensor] = None
    """Present where labels were given. Shape: (batch,)"""
    details: dict[str, torch.Tensor] = field(default_factory=dict)
    """Further outputs of the model, one row a pair."""
    diagnostics: dict[str, torch.Tensor] = field(default_factory=dict)
    """Values whose means are logged with the metrics. Shape: (batch,)"""

    @classmethod
    def of_logits(
        cls, logits: torch.Tensor, label: Optional[torch.Tensor], **details: torch.Tensor
    ) -> "HeadOutput":
        """From a two-way classifier, trained by cross-entropy."""
        logits, loss = logits.float(), None
        if label is not None:
            shares = torch.stack([1 - label, label], dim=1).float()
            loss = torch.nn.functional.cross_entropy(logits, shares, reduction="none")
        return cls(logits.softmax(dim=-1)[:, 1], loss, {"logits": logits, **details})


class Head(torch.nn.Module, Registrable):
    """Scores pairs from their token states.

    A constructor receives those of the backbone's sizes that it names as arguments: `state_dim`,
    `word_dim` and `summary_dim`.
    """

    default_implementation = "transport"

    def forward(
        self, first: TokenStates, second: TokenStates, label: Optional[torch.Tensor] = None
    ) -> HeadOutput:
        """Score a batch of pairs.

        Args:
            first: The states of the first texts.
            second: Those of the second texts.
            label: From 0 to 1, of shape (batch,). It is absent in prediction.

        Returns:
            The scores, and with labels each pair's loss.
        """
        raise NotImplementedError


def mean_length(first: TokenStates, second: TokenStates) -> torch.Tensor:
    """The mean of the two texts' numbers of tokens. Shape: (batch,)"""
    return (first.mask.sum(dim=-1) + second.mask.sum(dim=-1)) / 2

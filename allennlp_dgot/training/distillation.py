"""A loss for learning from a teacher's probabilities."""

from collections.abc import Sequence

import torch

from allennlp_dgot.modules.heads import HeadOutput
from allennlp_dgot.modules.loss import Loss


@Loss.register("distillation")
class DistillationLoss(Loss):
    """Cross-entropy with both sides' logits divided by `temperature` (Hinton et al. 2015).

    Above 1 it also teaches the order among pairs that the teacher is sure of, and that order is
    what counts in a domain with another threshold.
    """

    def __init__(self, temperature: float = 2.0) -> None:
        super().__init__()
        self._temperature = temperature

    def forward(
        self, output: HeadOutput, label: torch.Tensor, domains: Sequence[str]
    ) -> torch.Tensor:
        ours, theirs = (
            p.float().logit(eps=1e-7) / self._temperature for p in (output.score, label)
        )
        return torch.nn.functional.binary_cross_entropy_with_logits(ours, theirs.sigmoid())

"""A loss on the score, whatever head gave it."""

from collections.abc import Sequence

import torch

from allennlp_dgot.modules.heads import HeadOutput
from allennlp_dgot.modules.loss import Loss


@Loss.register("cross_entropy")
class CrossEntropyLoss(Loss):
    """Takes the score as the probability of a paraphrase."""

    def forward(
        self, output: HeadOutput, label: torch.Tensor, domains: Sequence[str]
    ) -> torch.Tensor:
        logits = torch.logit(output.score, eps=1e-6)
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, label.float())

"""A loss that no domain's level of scores can lower."""

from collections.abc import Sequence

import torch

from allennlp_dgot.modules.heads import HeadOutput
from allennlp_dgot.modules.loss import Loss


def ranking_loss(
    scores: torch.Tensor, labels: torch.Tensor, domains: Sequence[str]
) -> torch.Tensor:
    """The logistic loss of ranking each paraphrase above each non-paraphrase of its own domain.

    Corpora differ in how alike their pairs are and in their share of paraphrases. A loss on single
    pairs rewards recognising the corpus, which misleads in a new one.
    """
    numbers = {domain: number for number, domain in enumerate(dict.fromkeys(domains))}
    groups = labels.new_tensor([numbers[domain] for domain in domains])
    # Shape: (paraphrase, non-paraphrase)
    is_compared = (groups.unsqueeze(1) == groups) & (labels.unsqueeze(1) > labels)
    logits = torch.logit(scores, eps=1e-6)
    losses = torch.nn.functional.softplus(logits - logits.unsqueeze(1))
    return (losses * is_compared).sum() / is_compared.sum().clamp(min=1)


@Loss.register("ranking")
class RankingLoss(Loss):
    """`ranking_loss`. With soft labels, each pair should outrank those with a lower label."""

    def forward(
        self, output: HeadOutput, label: torch.Tensor, domains: Sequence[str]
    ) -> torch.Tensor:
        return ranking_loss(output.score, label, domains)

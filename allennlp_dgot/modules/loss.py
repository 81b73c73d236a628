"""What a model asks of a loss. `allennlp_dgot.training` has the losses themselves."""

from collections.abc import Sequence

import torch
from allennlp.common import Registrable

from allennlp_dgot.modules.heads import HeadOutput


class Loss(torch.nn.Module, Registrable):
    """What training lowers; a model's `loss` key chooses it. `label` lies in [0, 1]."""

    reads_features = False
    """Whether `output.details["features"]` must hold the two texts' mean states."""

    def forward(
        self, output: HeadOutput, label: torch.Tensor, domains: Sequence[str]
    ) -> torch.Tensor:
        """One number for the batch."""
        raise NotImplementedError


@Loss.register("head")
class HeadLoss(Loss):
    """The default: the head's own loss."""

    def forward(
        self, output: HeadOutput, label: torch.Tensor, domains: Sequence[str]
    ) -> torch.Tensor:
        assert output.loss is not None
        return output.loss.mean()

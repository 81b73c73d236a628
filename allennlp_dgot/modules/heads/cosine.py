"""The output layer of a bi-encoder."""

from typing import Optional

import torch

from allennlp_dgot.modules.backbones.backbone import TokenStates
from allennlp_dgot.modules.heads.head import Head, HeadOutput, mean_length
from allennlp_dgot.modules.heads.link import Link, LogisticLink


@Head.register("cosine")
class CosineHead(Head):
    """Scores a pair by the cosine distance between the two texts' summaries.

    As in the transport head, the distance is multiplied by (the texts' mean number of
    tokens)^`length_exponent`. `link` turns it into a score, and is by default the logistic one.
    """

    def __init__(self, link: Optional[Link] = None, length_exponent: float = 0.0) -> None:
        super().__init__()
        self.link = link or LogisticLink()
        self._length_exponent = length_exponent

    def forward(
        self, first: TokenStates, second: TokenStates, label: Optional[torch.Tensor] = None
    ) -> HeadOutput:
        if first.summary is None or second.summary is None:
            raise ValueError("The cosine head needs a backbone that gives summaries.")
        # Shape: (batch,)
        distance = 1 - torch.cosine_similarity(first.summary.float(), second.summary.float())
        distance = distance * mean_length(first, second) ** self._length_exponent
        loss = None if label is None else self.link.loss(distance, label)
        return HeadOutput(self.link.score(distance), loss, {"distance": distance})

"""A classifier that is trained beside a biased one, so that it need not learn the bias."""

from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model

from allennlp_dgot.models.pair_classifier import PairClassifier
from allennlp_dgot.modules.backbones import Backbone, SeparableBackbone
from allennlp_dgot.modules.heads import HeadOutput
from allennlp_dgot.modules.loss import HeadLoss


@Model.register("product_of_experts")
class ProductOfExperts(PairClassifier):
    """The loss is the cross-entropy of two models' summed log-probabilities.

    `bias_backbone` sees the first text alone, and plays no part in predictions.
    """

    def __init__(self, vocab: Vocabulary, bias_backbone: Backbone, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        if not isinstance(bias_backbone, SeparableBackbone):
            raise ConfigurationError("bias_backbone must be able to encode one text alone")
        self._bias_backbone = bias_backbone
        self._bias_classifier = torch.nn.Linear(bias_backbone.get_summary_dim(), 2)

    def forward(
        self,
        premise: Any,
        hypothesis: Any,
        metadata: list[dict[str, Any]],
        label: Optional[torch.Tensor] = None,
    ) -> dict[str, Any]:
        outputs = super().forward(premise, hypothesis, metadata, label)
        if self.training and label is not None:
            with self._precision.applied_to(self):
                bias = self._bias_classifier(self._bias_backbone.encode(premise).summary).float()
            summed = outputs["logits"].log_softmax(dim=-1) + bias.log_softmax(dim=-1)
            outputs["loss"] = HeadLoss()(HeadOutput.of_logits(summed, label), label, ())
        return outputs

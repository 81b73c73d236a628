"""A backbone, a head and a threshold."""

import warnings
from dataclasses import replace
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator
from allennlp.nn.util import get_device_of

from allennlp_dgot.modules.backbones import Backbone, TokenStates
from allennlp_dgot.modules.heads import Head
from allennlp_dgot.modules.loss import HeadLoss, Loss
from allennlp_dgot.modules.metrics import PairMetrics
from allennlp_dgot.modules.precision import TrainingPrecision

_FORMAT_VERSION = 1


@Model.register("pair_classifier")
class PairClassifier(Model):
    """Decides whether two texts are paraphrases. With the `pooled` head it is a stock baseline.

    `precision: "bfloat16"` trains under autocast. Weights stay float32, and so does all scoring.
    `loss` is what training lowers; validation reports the head's own loss, whichever that is.
    `rank_within_domains` is short for `loss: "ranking"`.
    """

    default_predictor = "paraphrase"

    def __init__(
        self,
        vocab: Vocabulary,
        backbone: Backbone,
        head: Lazy[Head],
        precision: str = "float32",
        rank_within_domains: bool = False,
        initializer: Optional[InitializerApplicator] = None,
        loss: Optional[Loss] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self._precision = TrainingPrecision(precision)
        if rank_within_domains:
            if loss is not None:
                raise ConfigurationError("give loss or rank_within_domains, not both")
            loss = Loss.by_name("ranking")()
        self._loss = loss or HeadLoss()
        self.backbone = backbone
        self.head = head.construct(
            state_dim=backbone.get_output_dim(),
            word_dim=backbone.get_word_dim(),
            summary_dim=backbone.get_summary_dim(),
        )
        self._metrics = PairMetrics()
        self.register_buffer("format_version", torch.tensor(_FORMAT_VERSION))
        if initializer is not None:
            initializer(self)

    @property
    def threshold(self) -> float:
        """A pair is a paraphrase where its score is at least this."""
        return self._metrics.threshold.item()

    def forward(
        self,
        premise: TextFieldTensors,
        hypothesis: TextFieldTensors,
        metadata: list[dict[str, Any]],
        label: Optional[torch.Tensor] = None,
    ) -> dict[str, Any]:
        if self.training and not self._metrics.is_fitting:
            warnings.warn(
                'The threshold is not being fitted; add "fit_threshold" to trainer.callbacks.',
                stacklevel=1,
            )
        with self._precision.applied_to(self):
            first, second = self.backbone(premise, hypothesis)
            result = self.head(first, second, label)
        if first.words is not None:
            metadata = _with_words(metadata, first, second)
        outputs = {
            "score": result.score,
            "paraphrase": self._metrics.decide(result.score),
            "metadata": metadata,
            **result.details,
        }
        if label is not None:
            domains = [pair["domain"] for pair in metadata]
            if self.training and self._loss.reads_features:
                features = torch.cat([_mean_state(first), _mean_state(second)], dim=1)
                result = replace(result, details={"features": features, **result.details})
            outputs["loss"] = (self._loss if self.training else HeadLoss())(result, label, domains)
            self._metrics(result.score, label, domains, result.diagnostics)
        return outputs

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self._metrics.get_metrics(reset)

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        metadata = output_dict["metadata"]
        return {
            "id": [pair["id"] for pair in metadata],
            "score": output_dict["score"].tolist(),
            "paraphrase": output_dict["paraphrase"].tolist(),
            "truncated": [pair["truncated"] for pair in metadata],
            "tokens1": [pair["premise_tokens"] for pair in metadata],
            "tokens2": [pair["hypothesis_tokens"] for pair in metadata],
        }

    def _get_prediction_device(self) -> int:
        # AllenNLP asks the parameters, and `wmd` has none.
        return get_device_of(self._metrics.threshold)

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *args: Any) -> None:
        version = int(state_dict.get(prefix + "format_version", _FORMAT_VERSION))
        if version > _FORMAT_VERSION:
            raise ConfigurationError(f"archive format {version} needs a newer allennlp_dgot")
        super()._load_from_state_dict(state_dict, prefix, *args)


def _mean_state(states: TokenStates) -> torch.Tensor:
    mask = states.mask.unsqueeze(-1)
    return states.vectors.float().masked_fill(~mask, 0).sum(dim=1) / mask.sum(dim=1).clamp(min=1)


def _with_words(metadata: list[dict[str, Any]], first: Any, second: Any) -> list[dict[str, Any]]:
    """A backbone that reads raw text knows best what its words are."""
    sides = zip(first.words, second.words, first.truncated, second.truncated, strict=True)
    return [
        {**pair, "premise_tokens": words1, "hypothesis_tokens": words2, "truncated": any(cut)}
        for pair, (words1, words2, *cut) in zip(metadata, sides, strict=True)
    ]

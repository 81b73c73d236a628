"""The callback that lets validation fit the threshold."""

from typing import Any

import torch
from allennlp.training import GradientDescentTrainer, TrainerCallback

from allennlp_dgot.modules.metrics import PairMetrics
from allennlp_dgot.training._unused_keys import refuse_unused_keys


def set_fitting(model: torch.nn.Module, is_fitting: bool) -> None:
    for module in model.modules():
        if isinstance(module, PairMetrics):
            module.is_fitting = is_fitting


@TrainerCallback.register("fit_threshold")
class FitThreshold(TrainerCallback):
    """Fits the threshold on each epoch's validation scores.

    That happens before the trainer compares epochs and saves, so the best epoch is chosen at its
    own threshold and every checkpoint holds the threshold of its weights.
    """

    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        refuse_unused_keys(self.serialization_dir)
        set_fitting(trainer.model, True)

    def on_end(self, trainer: GradientDescentTrainer, *args: Any, **kwargs: Any) -> None:
        set_fitting(trainer.model, False)

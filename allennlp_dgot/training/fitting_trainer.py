"""What the trainers without an optimiser of their own share."""

import os
from typing import Any, Optional

import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import DataLoader
from allennlp.models import Model
from allennlp.training import Trainer

from allennlp_dgot.training._unused_keys import refuse_unused_keys


class FittingTrainer(Trainer):
    """A subclass writes `fit`. This saves the model, and refuses keys that would have no effect."""

    def __init__(
        self,
        serialization_dir: str,
        model: Model,
        validation_data_loader: DataLoader,
        cuda_device: Optional[int] = -1,
    ) -> None:
        super().__init__(serialization_dir, cuda_device=-1 if cuda_device is None else cuda_device)
        refuse_unused_keys(serialization_dir)
        self.model = model
        self._validation_data_loader = validation_data_loader

    @classmethod
    def from_params(cls, params: Params, *args: Any, **extras: Any) -> "FittingTrainer":
        if params.get("distributed", False):
            raise ConfigurationError(
                "this trainer fits in one process, so it cannot be distributed; remove that key, "
                "and give it a cuda_device if you want a GPU"
            )
        return super().from_params(params, *args, **extras)

    def fit(self) -> dict[str, float]:
        """Fit `self.model`, and return its metrics on the validation data."""
        raise NotImplementedError

    def train(self) -> dict[str, Any]:
        metrics = self.fit()
        torch.save(self.model.state_dict(), self.get_best_weights_path())
        return {f"best_validation_{name}": value for name, value in metrics.items()}

    def get_best_weights_path(self) -> str:
        return os.path.join(self._serialization_dir, "best.th")

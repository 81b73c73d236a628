"""The callback that starts a logistic link at the scale of its encoder's distances."""

from itertools import islice
from typing import Any

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.training import GradientDescentTrainer, TrainerCallback

from allennlp_dgot.modules.heads.link import LogisticLink
from allennlp_dgot.statistics import fit_link


@TrainerCallback.register("fit_link")
class FitLink(TrainerCallback):
    """Fits the head's logistic link on the first `batches` of training pairs, before any step.

    Encoders differ severalfold in how far apart they put two texts. Under a link of another scale,
    the first steps would stretch the encoder to suit the link.
    """

    def __init__(self, serialization_dir: str, batches: int = 8) -> None:
        super().__init__(serialization_dir)
        self._batches = batches

    @torch.no_grad()
    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        model = trainer.model
        link = getattr(getattr(model, "head", None), "link", None)
        if not isinstance(link, LogisticLink):
            raise ConfigurationError("fit_link needs a head with link: 'logistic'")
        # A recovered run has its link already.
        if trainer._total_batches_completed:
            return
        model.eval()
        distances, labels = [], []
        for batch in islice(trainer.data_loader, self._batches):
            # Without its labels a batch stays out of the model's metrics.
            labels += batch["label"].tolist()
            distances += model(**{**batch, "label": None})["distance"].tolist()
        link.assign(*fit_link(np.array(distances), np.array(labels), np.ones(len(labels))))
        if is_distributed():
            for parameter in link.parameters():
                torch.distributed.broadcast(parameter.data, src=0)

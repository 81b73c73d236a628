"""Training GAPX's parts one after another, so that only one has an optimiser in memory."""

import json
import logging
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Optional

import torch
from allennlp.common import Lazy, Tqdm
from allennlp.common.checks import ConfigurationError
from allennlp.data import DataLoader
from allennlp.models import Model
from allennlp.models.archival import CONFIG_NAME
from allennlp.training import Trainer
from more_itertools import chunked

from allennlp_dgot._files import write_json
from allennlp_dgot.gapx._distance_measures import MEASURES
from allennlp_dgot.gapx._ensemble import PARTS, part_config
from allennlp_dgot.gapx.model import Gapx, as_pairs
from allennlp_dgot.inputs import read_pairs
from allennlp_dgot.statistics import metrics_by_domain
from allennlp_dgot.training import FittingTrainer, train_once

logger = logging.getLogger(__name__)


@Trainer.register("gapx")
class GapxTrainer(FittingTrainer):
    """Trains each part in `parts/NAME`, then fits C and the Weibull distributions on validation.

    `generator` and `discriminator` are the parts' own trainers, and `--recover` keeps finished
    parts. With `target_labels`, C is fitted on that many first pairs of `target_data_path`.
    """

    def __init__(
        self,
        serialization_dir: str,
        model: Model,
        validation_data_loader: DataLoader,
        generator: Lazy[Trainer],
        discriminator: Optional[Lazy[Trainer]] = None,
        target_labels: int = 0,
        target_data_path: Optional[str] = None,
        cuda_device: Optional[int] = None,
    ) -> None:
        super().__init__(serialization_dir, model, validation_data_loader, cuda_device)
        self._config = json.loads(Path(serialization_dir, CONFIG_NAME).read_text(encoding="utf-8"))
        if not isinstance(model, Gapx) or "distributed" in self._config:
            raise ConfigurationError("the gapx trainer needs a gapx model and one device")
        if bool(target_labels) != bool(target_data_path):
            raise ConfigurationError("target_labels and target_data_path go together")
        target = read_pairs(target_data_path) if target_data_path else ()
        self._target = list(islice(target, target_labels))

    def fit(self) -> dict[str, float]:
        model: Gapx = self.model
        device = -1 if self.cuda_device.type == "cpu" else self.cuda_device.index
        for name, part in model.parts.items():
            folder = Path(self._serialization_dir, "parts", name)
            logger.info("Training the %s model; its log is in %s", name, folder)
            train_once(part_config(self._config, name), folder, device)
            part.load_state_dict(torch.load(folder / "best.th", map_location="cpu"))

        # Every part and measure is fitted, so that the archive serves any rule.
        ensemble = model.to(self.cuda_device).eval().ensemble(PARTS)
        validation = [as_pairs(**batch) for batch in self._validation_data_loader]
        fit = ensemble.fit(Tqdm.tqdm(validation), MEASURES)
        for measure, cause in fit.failures.items():
            logger.warning("The Weibull fit of %s failed: %s", measure, cause)
        if self._target:
            fit = replace(fit, constant=ensemble.target_constant(fit, chunked(self._target, 32)))
        domains = [pair.domain for batch in validation for pair in batch]
        # This fails if the model's own measure has no fit.
        scores = model.detector.scores(fit, fit.numbers, domains)
        model.set_fit(fit)
        write_json(Path(self._serialization_dir, "fit.json"), fit.summary())
        metrics = metrics_by_domain(scores, fit.labels, domains, model.threshold)
        return {**metrics, "threshold": model.threshold, "constant": fit.constant}

"""Whatever a run scores pairs with: an untrained function, a trained model, or GAPX's parts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot.corpora import Pair
from allennlp_dgot.experiments._budget import in_fastest_precision, within_cpu_budget
from allennlp_dgot.experiments._data import fingerprint
from allennlp_dgot.experiments._kept import NOT_KEPT, KeptPart
from allennlp_dgot.experiments._model_configs import (
    Config,
    load_config,
    validation_reader,
    with_seed,
)
from allennlp_dgot.experiments._score_cache import cached_scores
from allennlp_dgot.experiments._setting import Setting
from allennlp_dgot.experiments._shortcut import cued_data, with_cue
from allennlp_dgot.experiments._untrained import UNTRAINED
from allennlp_dgot.scoring._detector import Detector
from allennlp_dgot.scoring._distance_measures import MEASURES
from allennlp_dgot.scoring._source_fit import SourceFit

# The shipped variant whose discriminator is an archive, and what a grid trains in its place.
_TRAINED_DISCRIMINATORS = {"gapx_dg_ot": "decatt_ot"}


@dataclass(frozen=True)
class System:
    score: Callable[[Sequence[Pair]], list[float]]
    """Of pairs from one domain."""
    threshold: Optional[float]
    training: Optional[dict[str, Any]] = None
    fitted_threshold: Optional[float] = None
    """For a detector, which by the paper decides at 0."""
    target_labels: int = 0
    """How many labels of each target's validation split it uses."""


@dataclass(frozen=True)
class Workshop:
    """Builds the systems of one fold and seed. Equal configs share one training."""

    setting: Setting
    sources: list[str]
    seed: int
    device: int

    def system(self, name: str, config: Optional[Config]) -> System:
        if config is None:
            return self._untrained(name)
        if config["model"].get("type") == "gapx":
            return self._detector(name, config)
        if self.setting.protocol != "gapx":
            model = self._trained(config)
            return System(model.scorer.score, model.threshold, model.summary)
        # The same model may be a detector's discriminator, and then scores each pair only once.
        model = self._part(config)
        return System(
            lambda pairs: model.numbers(pairs)["score"].tolist(), model.threshold, model.summary
        )

    def _untrained(self, name: str) -> System:
        def score(pairs: Sequence[Pair]) -> list[float]:
            texts = [(pair.text1, pair.text2) for pair in pairs]
            device = "cpu" if self.device < 0 else f"cuda:{self.device}"
            return cached_scores(name, texts, device, self.setting.work / "scores")

        return System(score, UNTRAINED[name].threshold)

    def _key(self, config: Config) -> str:
        data = self.setting.data
        checksums = [data.checksums[domain] for domain in self.sources]
        seeded = with_seed(config, self.seed)
        return fingerprint([self.setting.protocol, seeded, checksums, data.vectors])[:16]

    def _placed(self, config: Config) -> tuple[Config, Path]:
        """The config as it is trained, and the folder for that."""
        if self.setting.budget == "cpu":
            config = in_fastest_precision(config, self.device)
        return with_seed(config, self.seed), self.setting.work / "training" / self._key(config)

    def _part(self, config: Config, needs_weights: bool = False) -> Any:
        if self.setting.protocol != "gapx":
            return self._trained(config)
        # Named without the precision, so that the numbers serve on any processor.
        kept = self.setting.out / "parts" / self._key(config)
        if needs_weights or self._placed(config)[1].exists() or not KeptPart.is_in(kept):
            return KeptPart(kept, self._trained(config))
        return KeptPart(kept)

    def _trained(self, config: Config) -> Any:
        from allennlp_dgot.experiments._training import TrainedModel

        setting, data = self.setting, self.setting.data
        config, work = self._placed(config)
        folder = cued_data(data, setting.work) if setting.protocol == "shortcut" else data.directory
        model = TrainedModel(config, folder, work, self.device, setting.packages)
        if "precision" in config["model"]:
            model.summary["precision"] = config["model"]["precision"]
        return model

    def _validation(self, domains: Sequence[str], count: Optional[int]) -> list[Pair]:
        pairs = [p for d in domains for p in self.setting.data.pairs(d, "validation")[:count]]
        is_cued = self.setting.protocol == "shortcut"
        return [with_cue(pair, "kept") for pair in pairs] if is_cued else pairs

    def _stand_in(self, name: str, archive: str) -> Callable[[Sequence[Pair]], np.ndarray]:
        from allennlp_dgot.inference import load
        from allennlp_dgot.models.gapx import centred

        if name in _TRAINED_DISCRIMINATORS:
            folder = self.setting.data.subfolder
            config = load_config(_TRAINED_DISCRIMINATORS[name], "", self.sources, folder)
            is_small = self.setting.budget == "cpu"
            scorer = self._trained(within_cpu_budget(config) if is_small else config).scorer
        else:
            scorer = load(archive, device=self.device)
        return lambda pairs: centred(np.array(scorer.score(pairs)), scorer.threshold)

    def _detector(self, name: str, config: Config) -> System:
        from allennlp_dgot.models.gapx import part_numbers
        from allennlp_dgot.models.gapx_trainer import part_config

        model = config["model"]
        detector = Detector(**{f.name: model[f.name] for f in fields(Detector) if f.name in model})
        own = [part for part in detector.parts if part in model["parts"]]
        measured = {MEASURES[measure] for measure in detector.measures}
        parts = {
            part: self._part(part_config(config, part), f"{part}.{NOT_KEPT}" in measured)
            for part in own
        }
        archive = "discriminator" in detector.parts and model.get("discriminator_archive")
        stand_in = self._stand_in(name, archive) if archive else None

        def numbers(pairs: Sequence[Pair]) -> dict[str, np.ndarray]:
            found = {}
            for part, trained in parts.items():
                found.update(part_numbers(part, trained.numbers(pairs)))
            return {**found, "discriminator.score": stand_in(pairs)} if stand_in else found

        def labelled(pairs: Sequence[Pair]) -> tuple[dict[str, np.ndarray], np.ndarray]:
            return numbers(pairs), np.array([pair.label for pair in pairs])

        limit = validation_reader(config).get("pairs_per_file")
        fit = SourceFit.of(*labelled(self._validation(self.sources, limit)), detector.measures)
        target_labels = config["trainer"].get("target_labels", 0)

        def score(pairs: Sequence[Pair]) -> list[float]:
            rule = detector
            if target_labels:
                few = labelled(self._validation([pairs[0].domain], target_labels))
                rule = replace(detector, constant=detector.best_constant(fit, *few))
            return rule.scores(fit, numbers(pairs), [pair.domain for pair in pairs]).tolist()

        training = {
            "parts": {part: trained.summary for part, trained in parts.items()},
            "source_constant": fit.constant,
            "weibulls": {measure: vars(weibull) for measure, weibull in fit.weibulls.items()},
        }
        thresholds = detector.threshold(fit), detector.best_threshold(fit)
        return System(score, thresholds[0], training, thresholds[1], target_labels)

"""Whatever a run scores pairs with: an untrained function, a trained model, or GAPX's parts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Optional, Union

from filelock import FileLock

from allennlp_dgot._cache import through_cache
from allennlp_dgot._configs import Config, fingerprint, type_of
from allennlp_dgot.experiments._finished import FINISHED
from allennlp_dgot.experiments._learning import has_learned
from allennlp_dgot.experiments._model_configs import load_config, validation_reader, with_seed
from allennlp_dgot.experiments._setting import Setting
from allennlp_dgot.experiments._untrained import UNTRAINED
from allennlp_dgot.gapx import Detector, Ensemble, KeptPart, pairs_key, part_config
from allennlp_dgot.inference import Scorer, load
from allennlp_dgot.inputs import Pair

if TYPE_CHECKING:
    from allennlp_dgot.experiments._training import TrainedModel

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
    learned_source: Optional[bool] = None
    """Whether the classifier, or a detector's discriminator, beats a constant answer there."""


@dataclass(frozen=True)
class SystemBuilder:
    """Builds the systems of one fold and seed. Equal configs share one training."""

    setting: Setting
    sources: list[str]
    seed: int
    device: int

    def build(self, name: str, config: Optional[Config]) -> System:
        if config is None:
            return System(partial(self._untrained_scores, name), UNTRAINED[name].threshold)
        if type_of(config["model"]) == FINISHED:
            return System(self._finished(config["model"]["path"]).score, threshold=None)
        if type_of(config["model"]) == "gapx":
            return self._detector(name, config)
        model = self._part(config)
        learned = self._has_learned(model.summary, config)
        system = partial(
            System, threshold=model.threshold, training=model.summary, learned_source=learned
        )
        if not isinstance(model, KeptPart):
            return system(model.scorer.score)
        # The same model may be a detector's discriminator, and then scores each pair only once.
        # A detector is fitted on the validation pairs, perhaps after these weights are gone.
        if self._placed(config)[1].exists():
            model.numbers(self._source_validation(config))
        return system(lambda pairs: model.numbers(pairs)["score"].tolist())

    def _has_learned(self, training: Optional[dict[str, Any]], config: Config) -> Optional[bool]:
        return has_learned(training, [pair.label == 1 for pair in self._source_validation(config)])

    def _finished(self, path: str) -> Scorer:
        for package in self.setting.packages:
            from allennlp.common.util import import_module_and_submodules

            import_module_and_submodules(package)
        return load(path, device=-1 if Path(path).is_dir() else self.device)

    def _untrained_scores(self, name: str, pairs: Sequence[Pair]) -> list[float]:
        system, device = UNTRAINED[name], self.device
        texts = [(pair.text1, pair.text2) for pair in pairs]
        # All folds score the same pairs, so one computes them while the others wait.
        with FileLock(self.setting.work / "locks" / fingerprint([name, pairs_key(pairs)])):
            key = f"scores of {name} at {system.revision}"
            return list(map(float, through_cache(key, texts, lambda t: system.score(t, device))))

    def _key(self, config: Config) -> str:
        data, seeded = self.setting.data, with_seed(config, self.seed)
        checksums = [data.checksums[domain] for domain in self.sources]
        return fingerprint([self.setting.protocol.name, seeded, checksums, data.vectors])[:16]

    def _placed(self, config: Config) -> tuple[Config, Path]:
        """The config as it is trained, and the folder for that."""
        config = self.setting.budget.on_device(config, self.device)
        return with_seed(config, self.seed), self.setting.work / "training" / self._key(config)

    def _part(self, config: Config, needs_weights: bool = False) -> Union["TrainedModel", KeptPart]:
        if not self.setting.protocol.keeps_parts:
            return self._trained(config)
        # Named without the precision, so that the numbers serve on any processor.
        kept = self.setting.out / "parts" / self._key(config)
        if needs_weights or self._placed(config)[1].exists() or not KeptPart.is_in(kept):
            return KeptPart(kept, self._trained(config))
        return KeptPart(kept)

    def _trained(self, config: Config) -> "TrainedModel":
        from allennlp_dgot.experiments._training import TrainedModel

        setting, (config, folder) = self.setting, self._placed(config)
        data = setting.protocol.training_data(setting.data, setting.work)
        return TrainedModel(config, data, folder, self.device, setting.packages)

    def _validation(self, domains: Sequence[str], count: Optional[int]) -> list[Pair]:
        cue = self.setting.protocol.cues[0]
        return [pair for d in domains for pair in self.setting.pairs(d, "validation", count, cue)]

    def _source_validation(self, config: Config) -> list[Pair]:
        return self._validation(self.sources, validation_reader(config).get("pairs_per_file"))

    def _discriminator(self, name: str, archive: str) -> Scorer:
        if name not in _TRAINED_DISCRIMINATORS:
            return load(archive, device=self.device)
        folder = self.setting.data.subfolder
        config = load_config(_TRAINED_DISCRIMINATORS[name], "", self.sources, folder)
        return self._trained(self.setting.budget.limited(config)).scorer

    def _detector(self, name: str, config: Config) -> System:
        model, detector = config["model"], Detector.of(config["model"])
        trained = {
            part: self._part(part_config(config, part), KeptPart.lacks(part, detector))
            for part in detector.parts
            if part in model["parts"]
        }
        archive = "discriminator" in detector.parts and model.get("discriminator_archive")
        stand_in = self._discriminator(name, archive) if archive else None
        ensemble = Ensemble(detector, {p: each.numbers for p, each in trained.items()}, stand_in)
        fit = ensemble.fit([self._source_validation(config)], detector.measures)
        target_labels = config["trainer"].get("target_labels", 0)

        def score(pairs: Sequence[Pair]) -> list[float]:
            rule, domains = detector, [pair.domain for pair in pairs]
            if target_labels:
                few = self._validation(domains[:1], target_labels)
                rule = replace(detector, constant=ensemble.target_constant(fit, [few]))
            return rule.scores(fit, ensemble.run(pairs)[0], domains).tolist()

        summaries = {part: each.summary for part, each in trained.items()}
        training = {
            "parts": summaries,
            "source_constant": fit.constant,
            "weibulls": fit.summary()["weibulls"],
        }
        thresholds = detector.threshold(fit), detector.best_threshold(fit)
        learned = self._has_learned(summaries.get("discriminator"), config)
        return System(score, thresholds[0], training, thresholds[1], target_labels, learned)

"""One cell of the grid: train on the sources, then score every domain."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Optional, cast

from allennlp_dgot import __version__
from allennlp_dgot._cache import cached_outputs
from allennlp_dgot._configs import Config, fingerprint
from allennlp_dgot.experiments._protocols import Fold
from allennlp_dgot.experiments._records import (
    Prediction,
    Record,
    Result,
    predictions_path,
    record_path,
    write_predictions,
)
from allennlp_dgot.experiments._setting import Setting
from allennlp_dgot.experiments._systems import System, SystemBuilder
from allennlp_dgot.inputs import Pair
from allennlp_dgot.statistics import classification_metrics, fit_threshold, metrics_by_domain


@dataclass(frozen=True)
class Run:
    setting: Setting
    model: str
    fold: Fold
    seed: int
    config: Optional[Config]
    """None for an untrained system."""

    def __str__(self) -> str:
        return f"{self.model}, {self.fold.title}, seed {self.seed}"

    @property
    def path(self) -> Path:
        return record_path(self.setting.out, self.model, self.fold.name, self.seed)

    @property
    def config_sha256(self) -> str:
        return fingerprint([self.config, self.fold.sources])

    def is_finished(self) -> bool:
        if not self.path.exists():
            return False
        record = Record.load(self.path)
        return self.setting.matches(record) and record.config_sha256 == self.config_sha256

    def execute(self, device: int) -> None:
        with cached_outputs(self.setting.work / "outputs.sqlite"):
            builder = SystemBuilder(self.setting, self.fold.sources, self.seed, device)
            self._execute(builder.build(self.model, self.config), device)

    def _execute(self, system: System, device: int) -> None:
        setting, sources, cues = self.setting, self.fold.sources, self.setting.protocol.cues
        threshold = system.threshold
        if threshold is None:
            pairs, scores = self._score(system, sources, "validation", cues[0])
            threshold = fit_threshold(scores, [pair.label == 1 for pair in pairs])

        needed = {setting.split, *(["validation"] if system.target_labels else [])}
        heldout = [[d] for d in self.fold.heldout if needed <= setting.data.checksums[d].keys()]
        results: list[Result] = []
        predictions: list[Prediction] = []
        for cue in cues:
            state = {"cue": cue} if cue else {}
            for targets in (sources, *heldout):
                pairs, scores = self._score(system, targets, setting.split, cue)
                names = {"source": "+".join(sources), "target": "+".join(targets)}
                metrics = _metrics(system, pairs, scores, threshold)
                results.append({**names, "held_out": targets != sources, **state, **metrics})
                for pair, score in zip(pairs, scores, strict=True):
                    row: dict = {"id": pair.id, "domain": pair.domain, "label": pair.label}
                    row.update(score=score, **state, paraphrase=score >= threshold)
                    predictions.append(cast(Prediction, row))
        write_predictions(predictions_path(self.path), predictions)
        # The record comes last, since it marks the run as finished.
        Record(
            protocol=setting.protocol.name,
            split=setting.split,
            model=self.model,
            heldout=self.fold.name,
            seed=self.seed,
            config_sha256=self.config_sha256,
            data=setting.data_identity(),
            threshold=threshold,
            results=results,
            training=system.training,
            environment={
                "allennlp_dgot": __version__,
                "python": platform.python_version(),
                "torch": version("torch"),
                "device": platform.machine() if device < 0 else "cuda",
            },
        ).save(setting.out)

    def _score(
        self, system: System, domains: Sequence[str], split: str, cue: Optional[str]
    ) -> tuple[list[Pair], list[float]]:
        budget, is_source = self.setting.budget, domains == self.fold.sources
        most = budget.source_pairs(len(domains)) if is_source else budget.test_pairs
        by_domain = [self.setting.pairs(domain, split, most, cue) for domain in domains]
        return sum(by_domain, []), sum(map(system.score, by_domain), [])


def _metrics(
    system: System, pairs: list[Pair], scores: list[float], threshold: float
) -> dict[str, float]:
    labels, domains = [pair.label == 1 for pair in pairs], [pair.domain for pair in pairs]
    metrics = classification_metrics(scores, labels, threshold)
    if len(set(domains)) > 1:
        metrics = metrics_by_domain(scores, labels, domains, threshold)
    if system.target_labels:
        metrics["target_labels"] = system.target_labels
    if system.learned_source is not None:
        metrics["learned_source"] = system.learned_source
    if system.fitted_threshold is not None:
        fitted = classification_metrics(scores, labels, system.fitted_threshold)
        metrics.update({f"fitted_{name}": fitted[name] for name in ("accuracy", "macro_f1")})
    return metrics

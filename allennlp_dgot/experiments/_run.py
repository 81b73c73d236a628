"""One cell of the grid: train on the sources, then score every domain."""

import platform
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot import __version__
from allennlp_dgot.experiments._budget import CPU_TEST_PAIRS
from allennlp_dgot.experiments._data import fingerprint
from allennlp_dgot.experiments._model_configs import Config
from allennlp_dgot.experiments._records import (
    Record,
    predictions_path,
    record_path,
    write_predictions,
)
from allennlp_dgot.experiments._setting import Setting
from allennlp_dgot.experiments._shortcut import CUE_STATES, with_cue
from allennlp_dgot.experiments._systems import System, Workshop
from allennlp_dgot.scoring import classification_metrics, fit_threshold, metrics_by_domain


@dataclass(frozen=True)
class Run:
    setting: Setting
    model: str
    heldout: str
    """The fold's name. Under the GAPX protocol that is its source, and all others are held out."""
    sources: list[str]
    seed: int
    config: Optional[Config]
    """None for an untrained system."""

    def __str__(self) -> str:
        role = "as the source" if self.setting.protocol == "gapx" else "held out"
        return f"{self.model}, {self.heldout} {role}, seed {self.seed}"

    @property
    def path(self) -> Path:
        return record_path(self.setting.out, self.model, self.heldout, self.seed)

    @property
    def config_sha256(self) -> str:
        return fingerprint([self.config, self.sources])

    def is_finished(self) -> bool:
        if not self.path.exists():
            return False
        record = Record.load(self.path)
        return self.setting.matches(record) and record.config_sha256 == self.config_sha256

    def execute(self, device: int) -> Record:
        cache: Any = nullcontext()
        if self.config is not None:
            from allennlp_dgot._cache import cached_outputs

            cache = cached_outputs(self.setting.work / "outputs.sqlite")
        with cache:
            workshop = Workshop(self.setting, self.sources, self.seed, device)
            return self._execute(workshop.system(self.model, self.config), device)

    def _targets(self, system: System) -> list[list[str]]:
        if self.setting.protocol != "gapx":
            return [self.sources, [self.heldout]]
        needed = {self.setting.split, *(["validation"] if system.target_labels else [])}
        files = self.setting.data.checksums
        others = [name for name in files if name != self.heldout and needed <= files[name].keys()]
        return [self.sources, *([name] for name in others)]

    def _execute(self, system: System, device: int) -> Record:
        setting = self.setting
        cues = CUE_STATES if setting.protocol == "shortcut" else (None,)
        threshold = system.threshold
        if threshold is None:
            validation = self._predict(system, self.sources, "validation", cues[0])
            threshold = fit_threshold(_column(validation, "score"), _column(validation, "label"))

        results, predictions = [], []
        for cue in cues:
            for targets in self._targets(system):
                scored = self._predict(system, targets, setting.split, cue)
                results.append(
                    {**self._result(scored, targets, threshold, cue), **_apart(system, scored)}
                )
                predictions += [{**row, "paraphrase": row["score"] >= threshold} for row in scored]
        record = Record(
            protocol=setting.protocol,
            split=setting.split,
            model=self.model,
            heldout=self.heldout,
            seed=self.seed,
            config_sha256=self.config_sha256,
            data=setting.data_identity(),
            threshold=threshold,
            results=results,
            training=system.training,
            environment=_environment(device),
        )
        # The record comes last, since it marks the run as finished.
        write_predictions(predictions_path(self.path), predictions)
        record.save(setting.out)
        return record

    def _predict(
        self, system: System, domains: Sequence[str], split: str, cue: Optional[str]
    ) -> list[dict[str, Any]]:
        rows, most = [], CPU_TEST_PAIRS if self.setting.budget == "cpu" else None
        for domain in domains:
            pairs = self.setting.data.pairs(domain, split)[:most]
            scores = system.score([with_cue(pair, cue) for pair in pairs] if cue else pairs)
            rows += [
                {"id": pair.id, "domain": domain, "label": pair.label, "score": score, **_cue(cue)}
                for pair, score in zip(pairs, scores, strict=True)
            ]
        return rows

    def _result(
        self, scored: list[dict[str, Any]], targets: list[str], threshold: float, cue: Optional[str]
    ) -> dict[str, Any]:
        scores, labels = _column(scored, "score"), _column(scored, "label")
        return {
            "source": "+".join(self.sources),
            "target": "+".join(targets),
            "held_out": targets != self.sources,
            **_cue(cue),
            **(
                metrics_by_domain(scores, labels, _column(scored, "domain"), threshold)
                if len(targets) > 1
                else classification_metrics(scores, labels, threshold)
            ),
        }


def _apart(system: System, scored: list[dict[str, Any]]) -> dict[str, Any]:
    """What is reported beside a detector's own decisions."""
    fields: dict[str, Any] = {"target_labels": system.target_labels} if system.target_labels else {}
    if system.fitted_threshold is not None:
        scores, labels = _column(scored, "score"), _column(scored, "label")
        metrics = classification_metrics(scores, labels, system.fitted_threshold)
        fields.update({f"fitted_{name}": metrics[name] for name in ("accuracy", "macro_f1")})
    return fields


def _cue(cue: Optional[str]) -> dict[str, str]:
    return {"cue": cue} if cue else {}


def _column(rows: list[dict[str, Any]], name: str) -> list[Any]:
    return [row[name] for row in rows]


def _environment(device: int) -> dict[str, Any]:
    return {
        "allennlp_dgot": __version__,
        "python": platform.python_version(),
        "torch": version("torch"),
        "device": platform.machine() if device < 0 else "cuda",
    }

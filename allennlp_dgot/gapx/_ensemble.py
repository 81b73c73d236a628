"""How the parts are trained, read and fitted together, for an archive and a benchmark alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Optional

import numpy as np

from allennlp_dgot._configs import Config
from allennlp_dgot.gapx._detector import Detector
from allennlp_dgot.gapx._distance_measures import Numbers
from allennlp_dgot.gapx._source_fit import SourceFit
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Pair
from allennlp_dgot.statistics import hard_labels

PARTS = ("positive", "negative", "distribution", "discriminator")
PART_OUTPUTS = ("nll", "total_nll", "score", "logits", "features")

Part = Callable[[Sequence[Pair]], Mapping[str, Any]]
"""From pairs to a trained model's outputs, with a row for each pair."""
Batches = Iterable[Sequence[Pair]]

_LABELS = {"positive": 1, "negative": 0}


def part_config(config: Config, name: str) -> Config:
    """The ordinary config that trains one part of a `gapx` config."""
    is_generator = name != "discriminator"
    trainer = config["trainer"]["generator" if is_generator else "discriminator"]
    part = {**config, "model": config["model"]["parts"][name], "trainer": trainer}
    part.pop("include_in_archive", None)
    if name in _LABELS:
        for key in {"dataset_reader", "validation_dataset_reader"} & config.keys():
            part[key] = {**config[key], "only_label": _LABELS[name]}
    if is_generator and trainer.get("num_epochs") == 1:
        # With no epoch to choose, validation would only cost time.
        del part["validation_data_path"]
    return part


def part_numbers(part: str, outputs: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """A part's outputs, which may be tensors, as the rules name them."""
    present = (key for key in PART_OUTPUTS if key in outputs)
    return {f"{part}.{key}": _array(outputs[key], key != "features") for key in present}


def _array(values: Any, is_precise: bool) -> np.ndarray:
    values = values.cpu().numpy() if hasattr(values, "cpu") else values
    return np.array(values, np.float64 if is_precise else np.float32)


def centred(scores: np.ndarray, threshold: float) -> np.ndarray:
    """Scores with their odds scaled, so that `threshold` moves to 0.5."""
    threshold = min(max(threshold, 1e-6), 1 - 1e-6)
    accepted = scores * (1 - threshold)
    return accepted / (accepted + (1 - scores) * threshold)


@dataclass(frozen=True)
class Ensemble:
    """A detector with the trained parts that it reads."""

    detector: Detector
    parts: Mapping[str, Part]
    stand_in: Optional[Scorer] = None
    """Any model, whose scores replace the discriminator's."""

    def run(self, pairs: Sequence[Pair]) -> tuple[Numbers, dict[str, Any]]:
        """The parts' numbers, and the generators' values for each word."""
        numbers, by_word = {}, {}
        for name, part in self.parts.items():
            outputs = part(pairs)
            numbers.update(part_numbers(name, outputs))
            by_word[name] = outputs.get("by_word")
        if self.stand_in:
            scores = np.array(self.stand_in.score(pairs))
            numbers["discriminator.score"] = centred(scores, self.stand_in.threshold)
        return numbers, by_word

    def fit(self, validation: Batches, measures: Iterable[str]) -> SourceFit:
        return SourceFit.of(*self._labelled(validation), measures)

    def target_constant(self, fit: SourceFit, labelled: Batches) -> float:
        """C from a few labelled pairs of a target."""
        return self.detector.best_constant(fit, *self._labelled(labelled))

    def _labelled(self, batches: Batches) -> tuple[Numbers, np.ndarray]:
        found, labels = [], []
        for pairs in batches:
            found.append(self.run(pairs)[0])
            labels += [pair.label or 0 for pair in pairs]
        numbers = {key: np.concatenate([each[key] for each in found]) for key in found[0]}
        return numbers, hard_labels(labels).astype(int)

"""GAPX and its relatives (Zhou et al. 2022): rules over three generators and a discriminator."""

import shutil
from pathlib import Path
from typing import Any, Optional, Union

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model, load_archive

from allennlp_dgot.errors import InputError
from allennlp_dgot.modules.metrics import PairMetrics
from allennlp_dgot.scoring._detector import Combination, Detector, score_of
from allennlp_dgot.scoring._source_fit import SourceFit

PARTS = ("positive", "negative", "distribution", "discriminator")
PART_OUTPUTS = ("nll", "total_nll", "score", "logits", "features")

_STORED_DISCRIMINATOR = "discriminator.tar.gz"


def part_numbers(part: str, outputs: dict[str, Any]) -> dict[str, np.ndarray]:
    """A part's outputs, as the rules name them."""
    present = (key for key in PART_OUTPUTS if key in outputs)
    return {f"{part}.{key}": _array(outputs[key], key != "features") for key in present}


def _array(values: Any, is_precise: bool) -> np.ndarray:
    return torch.as_tensor(values).cpu().numpy().astype(np.float64 if is_precise else np.float32)


def centred(scores: np.ndarray, threshold: float) -> np.ndarray:
    """Scores with their odds scaled, so that `threshold` moves to 0.5."""
    threshold = min(max(threshold, 1e-6), 1 - 1e-6)
    accepted = scores * (1 - threshold)
    return accepted / (accepted + (1 - scores) * threshold)


@Model.register("gapx")
class Gapx(Model):
    """`parts` holds the `positive`, `negative` and `distribution` generators and a `discriminator`.

    The `gapx` trainer trains them. `rule`, `measure`, `constant` and `fitted_threshold` need no
    training, so `--overrides` can change them in `evaluate` and `predict`. So can
    `discriminator_archive`, a trained model of any kind whose scores replace the discriminator's.
    """

    default_predictor = "paraphrase"

    def __init__(
        self,
        vocab: Vocabulary,
        parts: dict[str, Lazy[Model]],
        rule: str = "gapx",
        measure: str = "perplexity",
        constant: Union[float, dict[str, float], None] = None,
        fitted_threshold: bool = False,
        discriminator_archive: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.detector = Detector(rule, measure, constant, fitted_threshold)
        supplied = {*parts, *(["discriminator"] if discriminator_archive else [])}
        if not set(self.detector.parts) <= supplied <= set(PARTS):
            raise ConfigurationError(f"{rule} needs the parts {self.detector.parts}, of {PARTS}")
        self.parts = torch.nn.ModuleDict(
            {name: parts[name].construct(vocab=vocab) for name in parts}
        )
        # An Archive is no module, so its weights are not saved twice.
        self._archive = self._open(discriminator_archive) if discriminator_archive else None
        self._metrics = PairMetrics()
        self.fit: Optional[SourceFit] = None

    def _open(self, path: str) -> Any:
        stored = Path(self.serialization_dir or "", _STORED_DISCRIMINATOR)
        if not (self.serialization_dir and stored.exists()):
            if not Path(path).is_file():
                raise InputError("no such archive to be the discriminator; train one first", path)
            is_training = self.serialization_dir and not any(stored.parent.glob("*.th"))
            stored = shutil.copyfile(path, stored) if is_training else Path(path)
        return load_archive(stored)

    @property
    def threshold(self) -> float:
        return self._metrics.threshold.item()

    def set_fit(self, fit: SourceFit) -> None:
        self.fit = fit
        self._metrics.threshold.fill_(self.detector.threshold(fit))

    def get_extra_state(self) -> torch.Tensor:
        content = self.fit.to_bytes() if self.fit else b""
        return torch.from_numpy(np.frombuffer(content, np.uint8).copy())

    def set_extra_state(self, state: torch.Tensor) -> None:
        self.fit = SourceFit.from_bytes(state.cpu().numpy().tobytes()) if len(state) else None

    def load_state_dict(self, *args: Any, **kwargs: Any) -> Any:
        result = super().load_state_dict(*args, **kwargs)
        if self.fit:
            # The saved threshold belongs to the rule that the archive was trained under.
            self.set_fit(self.fit)
        return result

    @torch.no_grad()
    def run_parts(
        self, names: list[str], premise: list[str], hypothesis: list[str], metadata: list[Any]
    ) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The numbers of those parts, and the generators' values for each word."""
        numbers, by_word = {}, {}
        for name in names:
            if name in self.parts:
                outputs = self.parts[name](premise, hypothesis, metadata)
                numbers.update(part_numbers(name, outputs))
                by_word[name] = outputs.get("by_word")
        if self._archive and "discriminator" in names:
            reader, model = self._archive.validation_dataset_reader, self._archive.model
            instances = list(map(reader.text_to_instance, premise, hypothesis))
            for instance in instances:
                reader.apply_token_indexers(instance)
            answers = model.to(self._metrics.threshold.device).forward_on_instances(instances)
            scores = np.array([answer["score"] for answer in answers])
            numbers["discriminator.score"] = centred(scores, model.threshold)
        return numbers, by_word

    def forward(
        self,
        premise: list[str],
        hypothesis: list[str],
        metadata: list[dict[str, Any]],
        label: Optional[torch.Tensor] = None,
    ) -> dict[str, Any]:
        if self.fit is None:
            raise ConfigurationError("A gapx model is trained by the trainer of type gapx.")
        numbers, by_word = self.run_parts(self.detector.parts, premise, hypothesis, metadata)
        domains = [pair["domain"] for pair in metadata]
        combination = self.detector.combination(self.fit, numbers, domains)
        values = combination.values(numbers)
        score = torch.tensor(score_of(values), device=self._metrics.threshold.device)
        if label is not None:
            self._metrics(score, label, domains)
        return {
            "score": score,
            "paraphrase": self._metrics.decide(score),
            "value": torch.tensor(values),
            "metadata": metadata,
            "explanations": [_explanation(row, combination, by_word) for row in range(len(values))],
        }

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self._metrics.get_metrics(reset)

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        rows = output_dict["explanations"]
        return {
            "id": [pair["id"] for pair in output_dict["metadata"]],
            **{key: output_dict[key].tolist() for key in ("score", "paraphrase", "value")},
            **{key: [row[key] for row in rows] for key in rows[0]},
        }


def _explanation(row: int, combination: Combination, by_word: dict[str, Any]) -> dict[str, Any]:
    """Section C.2: the words' contributions and the discriminator's term add up to the value."""
    fields: dict[str, Any] = {"truncated": False}
    for side, positive in enumerate(by_word["positive"][row]):
        values = combination.positive[row] * positive["nll"]
        values -= combination.offset[row] * positive["share"]
        if "negative" in by_word:
            values -= combination.negative[row] * by_word["negative"][row][side]["nll"]
        fields["truncated"] |= positive["words"].truncated
        fields[f"tokens{side + 1}"] = positive["words"].words
        fields[f"contributions{side + 1}"] = (values / 2).tolist()
    fields["terms"] = {
        "words": sum(fields["contributions1"]) + sum(fields["contributions2"]),
        "discriminator": float(combination.verdict[row]),
    }
    if combination.weight is not None:
        fields["lambda"] = float(combination.weight[row])
    return fields

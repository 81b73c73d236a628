"""GAPX and its relatives as one AllenNLP model."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Optional, Union

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model

from allennlp_dgot.errors import InputError
from allennlp_dgot.gapx._detector import Combination, Detector, score_of
from allennlp_dgot.gapx._distance_measures import Numbers
from allennlp_dgot.gapx._ensemble import PARTS, Ensemble
from allennlp_dgot.gapx._source_fit import SourceFit
from allennlp_dgot.inference import Scorer, load
from allennlp_dgot.inputs import Pair
from allennlp_dgot.modules.metrics import PairMetrics
from allennlp_dgot.text import tidy

_STORED_DISCRIMINATOR = "discriminator.tar.gz"


def as_pairs(
    premise: list[str], hypothesis: list[str], metadata: list[Any], label: Any = None
) -> list[Pair]:
    """A batch of raw texts as the pairs that it was made of."""
    labels = [None] * len(premise) if label is None else label.tolist()
    rows = zip(metadata, premise, hypothesis, labels, strict=True)
    return [Pair("", one, other, label, row["domain"]) for row, one, other, label in rows]


@torch.no_grad()
def _run_part(part: Model, pairs: Sequence[Pair]) -> dict[str, Any]:
    metadata = [{"id": "", "domain": pair.domain} for pair in pairs]
    return part([tidy(p.text1) for p in pairs], [tidy(p.text2) for p in pairs], metadata)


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
        # A Scorer is no module, so its weights are not saved twice.
        self._stand_in = self._open(discriminator_archive) if discriminator_archive else None
        self._metrics = PairMetrics()
        self.fit: Optional[SourceFit] = None

    def _open(self, path: str) -> Scorer:
        stored = Path(self.serialization_dir or "", _STORED_DISCRIMINATOR)
        if not (self.serialization_dir and stored.exists()):
            if not Path(path).is_file():
                raise InputError("no such archive to be the discriminator; train one first", path)
            is_training = self.serialization_dir and not any(stored.parent.glob("*.th"))
            stored = shutil.copyfile(path, stored) if is_training else Path(path)
        return load(stored)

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

    def ensemble(self, names: Sequence[str]) -> Ensemble:
        """Those of the parts `names` that this model has."""
        parts = {name: partial(_run_part, self.parts[name]) for name in names if name in self.parts}
        stand_in = self._stand_in if "discriminator" in names else None
        if stand_in:
            stand_in.model.to(self._metrics.threshold.device)
        return Ensemble(self.detector, parts, stand_in)

    def run_parts(
        self, names: list[str], premise: list[str], hypothesis: list[str], metadata: list[Any]
    ) -> tuple[Numbers, dict[str, Any]]:
        return self.ensemble(names).run(as_pairs(premise, hypothesis, metadata))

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
        values = combination.positive[row] * positive.nll
        values -= combination.offset[row] * positive.share
        if "negative" in by_word:
            values -= combination.negative[row] * by_word["negative"][row][side].nll
        fields["truncated"] |= positive.words.truncated
        fields[f"tokens{side + 1}"] = positive.words.words
        fields[f"contributions{side + 1}"] = (values / 2).tolist()
    fields["terms"] = {
        "words": sum(fields["contributions1"]) + sum(fields["contributions2"]),
        "discriminator": float(combination.verdict[row]),
    }
    if combination.weight is not None:
        fields["lambda"] = float(combination.weight[row])
    return fields

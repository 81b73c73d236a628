"""GAPX's scoring rules (Zhou et al. 2022), on the numbers that its trained parts give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Optional, Union

import numpy as np

from allennlp_dgot._configs import Config
from allennlp_dgot.errors import InputError
from allennlp_dgot.gapx._distance_measures import MEASURES, Numbers
from allennlp_dgot.gapx._source_fit import SourceFit, odds_against
from allennlp_dgot.statistics import fit_threshold

# The parts that each rule reads, apart from that of its measure.
_RULES = {
    "oodp": ("positive",),
    "idp": ("positive", "negative"),
    "gap": ("positive", "negative"),
    "thresholded_gap": ("positive", "negative"),
    "gapx": ("positive", "negative", "discriminator"),
    "blend": ("positive", "discriminator"),
    "mixture": ("positive", "negative", "discriminator"),
}
_NEAR_BELOW = 0.9
_DISCRIMINATOR_SCALE = 1000.0
# The blend's weight is lambda to this power, and so reaches one half near the paper's switch.
_BLEND_POWER = 6
# Lambda calls many shifted pairs near, so the mixture never gives OODP less than this share.
_LEAST_SHARE = 0.3
_CONSTANTS = np.arange(201) / 20

AT_ZERO = float(np.nextafter(0.5, 1))
"""The threshold on scores that accepts the values below 0."""


def score_of(values: np.ndarray) -> np.ndarray:
    """Strictly decreasing, and 0.5 at 0. Unlike a sigmoid it tells 499 from 500."""
    return 0.5 - 0.5 * values / (1 + np.abs(values))


@dataclass(frozen=True)
class Combination:
    """Each pair's value is `positive` L+ - `negative` L- - `offset` + `verdict`."""

    positive: np.ndarray
    negative: np.ndarray
    offset: np.ndarray
    verdict: np.ndarray
    """The discriminator's part."""
    weight: Optional[np.ndarray]
    """Lambda, where the rule uses it."""

    def generative(self, numbers: Numbers) -> np.ndarray:
        against = self.negative * numbers.get("negative.nll", 0.0)
        return self.positive * numbers["positive.nll"] - against - self.offset

    def values(self, numbers: Numbers) -> np.ndarray:
        return self.generative(numbers) + self.verdict


@dataclass(frozen=True)
class Detector:
    """A rule with its settings. docs/gapx.md has the formulas.

    `constant` is C, or C for each domain; without it C comes from the source. With
    `fitted_threshold` the source's best threshold replaces the paper's 0.
    """

    rule: str = "gapx"
    measure: str = "perplexity"
    constant: Union[float, Mapping[str, float], None] = None
    fitted_threshold: bool = False

    def __post_init__(self) -> None:
        if self.rule not in _RULES or self.measure not in MEASURES:
            raise InputError(
                f"the rules are {', '.join(_RULES)}, and the measures {', '.join(MEASURES)}"
            )

    @classmethod
    def of(cls, model: Config) -> "Detector":
        """From the `model` block of a config."""
        return cls(**{key.name: model[key.name] for key in fields(cls) if key.name in model})

    @property
    def measures(self) -> list[str]:
        return [] if self.rule in ("oodp", "idp") else [self.measure]

    @property
    def parts(self) -> list[str]:
        measured = (MEASURES[measure].partition(".")[0] for measure in self.measures)
        return list(dict.fromkeys([*_RULES[self.rule], *measured]))

    def combination(self, fit: SourceFit, numbers: Numbers, domains: Sequence[str]) -> Combination:
        weight = fit.weight(self.measure, numbers) if self.measures else None
        return self._combination(fit, numbers, weight, self._constants(fit, domains))

    def scores(self, fit: SourceFit, numbers: Numbers, domains: Sequence[str]) -> np.ndarray:
        return score_of(self.combination(fit, numbers, domains).values(numbers))

    def best_threshold(self, fit: SourceFit) -> float:
        return fit_threshold(self.scores(fit, fit.numbers, [""] * len(fit.labels)), fit.labels)

    def threshold(self, fit: SourceFit) -> float:
        return self.best_threshold(fit) if self.fitted_threshold else AT_ZERO

    def best_constant(self, fit: SourceFit, numbers: Numbers, labels: np.ndarray) -> float:
        """The smallest C, up to 10, of those that are most accurate on some labelled pairs."""
        weight = fit.weight(self.measure, numbers) if self.measures else None
        correct = [
            ((self._combination(fit, numbers, weight, c).values(numbers) < 0) == labels).sum()
            for c in _CONSTANTS
        ]
        return float(_CONSTANTS[np.argmax(correct)])

    def _constants(self, fit: SourceFit, domains: Sequence[str]) -> Union[float, np.ndarray]:
        if isinstance(self.constant, Mapping):
            return np.array([self.constant.get(domain, fit.constant) for domain in domains])
        return fit.constant if self.constant is None else self.constant

    def _combination(
        self,
        fit: SourceFit,
        numbers: Numbers,
        weight: Optional[np.ndarray],
        constant: Union[float, np.ndarray],
    ) -> Combination:
        one = np.ones(len(numbers["positive.nll"]))
        if weight is None:
            far = one * (self.rule == "oodp")
            return Combination(one, 1 - far, far * constant, 0 * one, None)
        if self.rule == "blend":
            return _blend(fit, numbers, weight, constant)
        if self.rule == "mixture":
            return _mixture(fit, numbers, weight, constant)
        is_near = weight < _NEAR_BELOW
        far = weight if self.rule == "gap" else np.where(is_near, 0, weight)
        verdict = 0 * one
        if self.rule == "gapx":
            verdict = _DISCRIMINATOR_SCALE * is_near * (0.5 - numbers["discriminator.score"])
        return Combination(one, 1 - far, far * constant, verdict, weight)


def _blend(
    fit: SourceFit, numbers: Numbers, weight: np.ndarray, constant: Union[float, np.ndarray]
) -> Combination:
    """OODP and the discriminator, each as log-odds on the source, so that they share a scale."""
    slope, midpoint = fit.discriminator_link
    far = weight**_BLEND_POWER
    verdict = (1 - far) * slope * (odds_against(numbers) - midpoint)
    scale = far * fit.oodp_slope
    return Combination(scale, 0 * far, scale * constant, verdict, weight)


def _mixture(
    fit: SourceFit, numbers: Numbers, weight: np.ndarray, constant: Union[float, np.ndarray]
) -> Combination:
    """OODP, and near the source a regression on all that the parts say, both as log-odds."""
    coefficients, intercept = fit.regression
    far = _LEAST_SHARE + (1 - _LEAST_SHARE) * weight**2
    positive, negative, verdict = np.outer(coefficients, 1 - far)
    scale = far * fit.oodp_slope
    offset = scale * constant - (1 - far) * intercept
    return Combination(positive + scale, negative, offset, verdict * odds_against(numbers), weight)

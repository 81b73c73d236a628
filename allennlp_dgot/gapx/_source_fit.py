"""All that GAPX's rules take from the source's validation pairs."""

import io
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Optional

import numpy as np

from allennlp_dgot.errors import InputError
from allennlp_dgot.gapx._distance_measures import MEASURES, Numbers, Reference, distance
from allennlp_dgot.gapx._weibull import FitError, Weibull
from allennlp_dgot.statistics import fit_link, fit_threshold

_FORMAT_VERSION = 1
_FEATURES = "discriminator.features"


def odds_against(numbers: Numbers) -> np.ndarray:
    """The discriminator's log-odds against a paraphrase."""
    from scipy.special import logit

    return -logit(np.clip(numbers["discriminator.score"], 1e-7, 1 - 1e-7))


@dataclass(frozen=True)
class SourceFit:
    constant: float
    """The C at which OODP is most accurate."""
    weibulls: dict[str, Weibull]
    failures: dict[str, str]
    """Why a measure has no Weibull distribution."""
    numbers: Numbers
    labels: np.ndarray
    """The validation pairs, on which any rule's threshold can be fitted later."""
    reference: Optional[Reference]

    @classmethod
    def of(
        cls, numbers: Numbers, labels: np.ndarray, measures: Iterable[str] = MEASURES
    ) -> "SourceFit":
        """Measures on features take every other pair as their reference, and fit on the rest."""
        reference = _reference(numbers, labels)
        weibulls, failures = {}, {}
        for measure in measures:
            if MEASURES[measure] not in numbers:
                failures[measure] = f"the model has no {MEASURES[measure].replace('.', ' with ')}"
                continue
            values = distance(measure, numbers, reference)
            try:
                weibulls[measure] = Weibull.fit(
                    values[1::2] if MEASURES[measure] == _FEATURES else values
                )
            except FitError as error:
                failures[measure] = str(error)
        constant = -fit_threshold(-numbers["positive.nll"], labels)
        return cls(constant, weibulls, failures, numbers, labels, reference)

    def weight(self, measure: str, numbers: Numbers) -> np.ndarray:
        """The paper's lambda: the share of source pairs that are nearer to the source."""
        if measure not in self.weibulls:
            raise InputError(
                f"the Weibull fit of {measure} failed: {self.failures[measure]}; choose another "
                "measure, or the rule oodp or idp"
            )
        return self.weibulls[measure].cdf(distance(measure, numbers, self.reference))

    @cached_property
    def oodp_slope(self) -> float:
        """The log-odds against a paraphrase for each unit of L+."""
        return self._link(self.numbers["positive.nll"])[0]

    @cached_property
    def discriminator_link(self) -> tuple[float, float]:
        """The slope and the midpoint that calibrate `odds_against`."""
        return self._link(odds_against(self.numbers))

    @cached_property
    def regression(self) -> tuple[np.ndarray, float]:
        """Log-odds against a paraphrase: factors of L+, -L- and `odds_against`, and a constant."""
        from sklearn.linear_model import LogisticRegression

        numbers = self.numbers
        terms = [numbers["positive.nll"], -numbers["negative.nll"], odds_against(numbers)]
        # The penalty is only there for pairs that a plane separates.
        model = LogisticRegression(C=100, tol=1e-8, max_iter=1000)
        model.fit(np.column_stack(terms), self.labels == 0)
        return model.coef_[0], float(model.intercept_[0])

    def _link(self, values: np.ndarray) -> tuple[float, float]:
        return fit_link(values, self.labels, np.ones(len(values)))

    def summary(self) -> dict[str, Any]:
        """What fit.json shows."""
        weibulls = {measure: asdict(fit) for measure, fit in self.weibulls.items()}
        return {"constant": self.constant, "failures": self.failures, "weibulls": weibulls}

    def to_bytes(self) -> bytes:
        fields = {"format_version": _FORMAT_VERSION, **self.summary()}
        content = io.BytesIO()
        arrays = {"fields": np.array(json.dumps(fields)), "labels": self.labels, **self.numbers}
        np.savez(content, **arrays)  # type: ignore[arg-type]
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "SourceFit":
        numbers = dict(np.load(io.BytesIO(content)))
        fields, labels = json.loads(numbers.pop("fields").item()), numbers.pop("labels")
        if fields["format_version"] > _FORMAT_VERSION:
            raise InputError(f"GAPX format {fields['format_version']} needs a newer allennlp_dgot")
        weibulls = {measure: Weibull(**fit) for measure, fit in fields["weibulls"].items()}
        reference = _reference(numbers, labels)
        return cls(fields["constant"], weibulls, fields["failures"], numbers, labels, reference)


def _reference(numbers: Numbers, labels: np.ndarray) -> Optional[Reference]:
    return Reference(numbers[_FEATURES][::2], labels[::2]) if _FEATURES in numbers else None

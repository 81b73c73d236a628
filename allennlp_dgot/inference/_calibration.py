"""A threshold for one model in one domain, and its file."""

import copy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Optional

from allennlp_dgot._files import PathLike, read_versioned, write_json
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference._scorer import Scorer

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Calibration:
    """A threshold that `calibrate` fitted, with the model that it belongs to. Print it."""

    threshold: float
    model: str
    model_fingerprint: str
    objective: str
    precision: Optional[float]
    prevalence: Optional[float]
    labels: int
    paraphrases: int
    estimates: dict[str, dict[str, float]]
    """For accuracy, f1, precision and recall: `value`, and `low` and `high` of a 95% interval."""

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError(f"a threshold lies between 0 and 1, and {self.threshold} does not")

    def save(self, path: PathLike) -> None:
        """Write it as JSON, for `--calibration`."""
        write_json(path, {"format_version": _FORMAT_VERSION, **asdict(self)})

    @classmethod
    def load(cls, path: PathLike) -> "Calibration":
        """Read what `save` wrote. Any other file raises `InputError`."""
        if not Path(path).exists():
            raise InputError("there is no such file; `dgot calibrate` makes one", path)
        return read_versioned(
            path, _FORMAT_VERSION, cls, "calibration", "`dgot calibrate` makes one"
        )

    def applied_to(self, scorer: Scorer) -> Scorer:
        """A scorer that shares the model, and decides by this threshold."""
        if self.model_fingerprint not in scorer.backend.fingerprints:
            raise InputError(
                f"the calibration was made with another model ({self.model}); give that one "
                "with --model, or calibrate again"
            )
        calibrated = copy.copy(scorer)
        calibrated.threshold = self.threshold
        return calibrated

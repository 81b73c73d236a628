"""A threshold for one model in one domain, and its file."""

import copy
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Optional

from allennlp_dgot._files import PathLike, write_json
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference._scorer import Scorer

_FORMAT_VERSION = 1
_MAX_BYTES = 100_000


@dataclass(frozen=True)
class Calibration:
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

    def save(self, path: PathLike) -> None:
        write_json(path, {"format_version": _FORMAT_VERSION, **asdict(self)})

    @classmethod
    def load(cls, path: PathLike) -> "Calibration":
        if not Path(path).exists():
            raise InputError("there is no such file; `dgot calibrate` makes one", path)
        try:
            with open(path, "rb") as file:
                fields = json.loads(file.read(_MAX_BYTES))
            version = fields.pop("format_version")
            if version <= _FORMAT_VERSION:
                calibration = cls(**fields)
                if not 0 <= calibration.threshold <= 1:
                    raise ValueError
                return calibration
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            line = getattr(error, "lineno", None)
            raise InputError("not a calibration; `dgot calibrate` makes one", path, line) from None
        raise InputError(f"calibration format {version} needs a newer allennlp_dgot", path)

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

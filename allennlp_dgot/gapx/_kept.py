"""A model's numbers for each pair, kept beside the records, so that a new rule needs no weights."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot._configs import fingerprint
from allennlp_dgot._files import replacing, write_json
from allennlp_dgot.errors import InputError
from allennlp_dgot.gapx._detector import Detector
from allennlp_dgot.gapx._distance_measures import MEASURES
from allennlp_dgot.inputs import Pair

_FORMAT_VERSION = 1
_DESCRIPTION = "part.json"
# 3 MB for 1,000 pairs, where the rest is 12 KB.
_NOT_KEPT = "features"


def pairs_key(pairs: Sequence[Pair]) -> str:
    return fingerprint([(pair.text1, pair.text2) for pair in pairs])[:16]


class KeptPart:
    """With `model` its numbers are copied to `folder` as they pass; without, read from there."""

    def __init__(self, folder: Path, model: Any = None) -> None:
        self._folder, self._model = folder, model
        path = folder / _DESCRIPTION
        described = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        if described.get("format_version", 0) > _FORMAT_VERSION:
            raise InputError("this format needs a newer allennlp_dgot", path)
        if model is not None and described.get("training") != model.summary:
            # Two trainings of one config differ in their rounding, and must not be mixed.
            for stale in folder.glob("*.npz") if described else ():
                stale.unlink(missing_ok=True)
            described = {"training": model.summary, "threshold": model.threshold}
            write_json(path, {"format_version": _FORMAT_VERSION, **described})
        self.summary: dict[str, Any] = described["training"]
        self.threshold: Optional[float] = described["threshold"]

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / _DESCRIPTION).exists()

    @staticmethod
    def lacks(part: str, detector: Detector) -> bool:
        """Whether the detector reads numbers of `part` that are not kept."""
        return any(MEASURES[measure] == f"{part}.{_NOT_KEPT}" for measure in detector.measures)

    def numbers(self, pairs: Sequence[Pair]) -> dict[str, np.ndarray]:
        path = self._folder / f"{pairs_key(pairs)}.npz"
        if self._model is not None:
            found = self._model.numbers(pairs)
            if not path.exists():
                with replacing(path) as temporary:
                    np.savez(temporary, **{k: v for k, v in found.items() if k != _NOT_KEPT})
            return found
        if not path.exists():
            raise InputError(
                f"these numbers lack {len(pairs)} pairs of {pairs[0].domain}, and the model is not "
                "in --work; delete this folder to train it again",
                self._folder,
            )
        with np.load(path) as stored:
            return dict(stored)

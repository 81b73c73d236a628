"""From a model's name or path, and perhaps a calibration, to a `Scorer`."""

import os
from pathlib import Path
from typing import Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference._calibration import Calibration
from allennlp_dgot.inference._open import READY_MODELS, open_backend
from allennlp_dgot.inference._scorer import Scorer
from allennlp_dgot.inference.runtime import READY_DIRECTORY, Description

ModelLike = Union[PathLike, Scorer, None]
CalibrationLike = Union[PathLike, Calibration, None]


def load(
    model: ModelLike = None, *, calibration: CalibrationLike = None, device: int = -1
) -> Scorer:
    """Load a model for scoring pairs.

    No model runs code of its own or reaches other files. One that would is refused, unless the
    environment variable `DGOT_TRUST` lists it.

    Args:
        model: The name of a ready model, a model folder, an archive, a name on huggingface.co, or a
            loaded model. The default is `fast`.
        calibration: The result of `calibrate`, or its file. It replaces the threshold, and selects
            the ready model that it was fitted for.
        device: The number of a GPU, or -1 for the CPU.

    Returns:
        The loaded model.

    Raises:
        InputError: The model is missing, damaged or refused, or the calibration is of another.

    Examples:
        >>> scorer = load("fast")
        >>> [score] = scorer.score([("How do I pay?", "How can I pay?")])
        >>> score >= scorer.threshold
        True
    """
    if isinstance(calibration, (str, os.PathLike)):
        calibration = Calibration.load(calibration)
    if calibration is not None:
        model = _fitted_for(calibration, model) or model
    if model is None or isinstance(model, (str, os.PathLike)):
        model = _open(model or "fast", device)
    if not isinstance(model, Scorer):
        raise InputError(f"a model is a name, a path or a Scorer, not a {type(model).__name__}")
    return model if calibration is None else calibration.applied_to(model)


def _open(name: PathLike, device: int) -> Scorer:
    is_path = name not in READY_MODELS and (isinstance(name, os.PathLike) or os.path.exists(name))
    source = os.path.abspath(name) if is_path else str(name)
    scorer = Scorer(open_backend(source, device), Path(source).name if is_path else source)
    scorer.origin = source, device
    return scorer


def _fitted_for(calibration: Calibration, model: ModelLike) -> Optional[str]:
    """The ready model of a calibration, where `model` is none, or another version of that one."""
    if isinstance(model, Scorer) and calibration.model_fingerprint in model.backend.fingerprints:
        return None
    asked = model.name if isinstance(model, Scorer) else model
    for name, folder in READY_MODELS.items():
        is_meant = asked in (None, name.partition("@")[0])
        known = Description.load(READY_DIRECTORY / folder).fingerprints if is_meant else []
        if calibration.model_fingerprint in known:
            return name
    return None

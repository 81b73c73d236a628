"""Whether a trained classifier has learned its own source domains at all."""

from collections.abc import Mapping, Sequence
from typing import Any, Optional

# The threshold is fitted on the very pairs that give the accuracy, which flatters a useless model.
# So the margin is three standard errors, and not the usual two.
_STANDARD_ERRORS = 3


def has_learned(training: Optional[Mapping[str, Any]], labels: Sequence[bool]) -> Optional[bool]:
    """Whether the validation accuracy is clearly above that of always answering the larger class.

    `training` is the summary of a classifier's training, and `labels` are those of its validation
    pairs. The answer is None where no classifier was trained.
    """
    if not training or not training.get("epochs") or training.get("validation_accuracy") is None:
        return None
    share = sum(labels) / len(labels)
    standard_error = (share * (1 - share) / len(labels)) ** 0.5
    return (
        training["validation_accuracy"] > max(share, 1 - share) + _STANDARD_ERRORS * standard_error
    )

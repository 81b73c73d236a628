"""What a model must offer to be used."""

from collections.abc import Sequence
from typing import Any, Optional, Protocol

import numpy as np

from allennlp_dgot.inference.runtime import Arrays, EncodedTexts, Encoding
from allennlp_dgot.inputs import Pair


class Backend(Protocol):
    """What a `Scorer` needs of a model. Any object with these members can be wrapped in one.

    The scorer checks the input, and hands it on some hundreds of texts at a time.

    Examples:
        >>> from allennlp_dgot import Scorer
        >>> class SameLength:
        ...     threshold, fingerprints, rereads = 0.5, ["same length"], None
        ...     english = is_separable = False
        ...
        ...     def outputs(self, pairs, keys):
        ...         return {"score": np.array([len(p.text1) == len(p.text2) for p in pairs], float)}
        >>> Scorer(SameLength()).score([("ab", "cd"), ("ab", "c")])
        [1.0, 0.0]
    """

    threshold: float
    fingerprints: list[str]
    """The model's own, and then those that earlier releases gave it."""
    english: bool
    """Whether it was made for short English texts, so that others deserve a warning."""
    is_separable: bool
    """Whether `encode` and `compare` work."""
    rereads: Optional[float]
    """If it can score a pair without rereading it: how many to reread for each text of a list."""

    def outputs(self, pairs: Sequence[Pair], keys: Sequence[str]) -> Arrays:
        """Those of the outputs `keys` that the model has, a row a pair. Each model has `score`."""

    def align(self, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
        """For each pair its `score`, and the other fields of a prediction that the model has."""

    def encode(self, texts: Sequence[str]) -> Encoding:
        """All that `compare` needs to know of each text."""

    def compare(self, texts: EncodedTexts, pairs: np.ndarray, reread_from: float) -> np.ndarray:
        """Scores for pairs of indices. Those that score under `reread_from` unread stay so."""

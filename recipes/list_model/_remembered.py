"""A model's vectors, computed once for all the lists that share a text."""

from collections.abc import Sequence

import numpy as np

from allennlp_dgot._cache import through_cache
from allennlp_dgot.duplicates._work import Work


class RememberingWork(Work):
    """Inside `cached_outputs` it keeps each text's vector."""

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        name = f"vector {self.scorer.fingerprint}"
        encode = super().vectors
        return np.stack(through_cache(name, texts, lambda missing: list(encode(missing))))

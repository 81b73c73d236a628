"""A model's vectors and scores, computed once for all the lists that share a text."""

from collections.abc import Sequence

import numpy as np

from allennlp_dgot._cache import through_cache
from allennlp_dgot.duplicates._work import Work


class RememberingWork(Work):
    """Inside `cached_outputs` it keeps each text's vector and each pair's score."""

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        name = f"vector {self.scorer.fingerprint}"
        encode = super().vectors
        return np.stack(through_cache(name, texts, lambda missing: list(encode(missing))))

    def scores(self, texts: Sequence[str], pairs: np.ndarray) -> np.ndarray:
        name = f"score {self.scorer.fingerprint}"
        read = [tuple(sorted((texts[one], texts[other]))) for one, other in pairs.tolist()]
        return np.array(through_cache(name, read, self.scorer.score), float)

"""A model's vectors and scores, computed once for all the lists that share a text."""

from collections.abc import Sequence
from typing import Optional

import numpy as np

from allennlp_dgot._cache import through_cache
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.inference import Scorer


class RememberingWork(Work):
    """Inside `cached_outputs` it keeps each text's vector and each pair's score."""

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        name = f"vector {self.scorer.fingerprint}"
        encode = super().vectors
        return np.stack(through_cache(name, texts, lambda missing: list(encode(missing))))

    def scores(
        self, texts: Sequence[str], pairs: np.ndarray, scorer: Optional[Scorer] = None
    ) -> np.ndarray:
        scorer = scorer or self.scorer
        read = [tuple(sorted((texts[one], texts[other]))) for one, other in pairs.tolist()]
        return np.array(through_cache(f"score {scorer.fingerprint}", read, scorer.score), float)

"""Systems that are not trained here: two trivial baselines and three off-the-shelf models."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Optional

from allennlp_dgot.inference import load
from allennlp_dgot.inference.runtime import pinned_revision

Texts = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Untrained:
    """A scoring function. Only its threshold is fitted, unless `threshold` fixes it."""

    score: Callable[[Texts, int], list[float]]
    """From pairs of texts and a device's number to scores in [0, 1]."""
    threshold: Optional[float] = None
    revision: Optional[str] = None


def _overlap(texts: Texts, device: int) -> list[float]:
    """Jaccard's index of the two sets of lower-cased words."""
    scores = []
    for pair in texts:
        first, second = (set(re.findall(r"\w+", text.lower()) or text.split()) for text in pair)
        scores.append(len(first & second) / len(first | second))
    return scores


_load = lru_cache(maxsize=1)(load)


def _peer(name: str) -> Untrained:
    def score(texts: Texts, device: int) -> list[float]:
        return _load(name, device=device).score(texts)

    return Untrained(score, revision=pinned_revision(name))


UNTRAINED = {
    "always_yes": Untrained(lambda texts, device: [1.0] * len(texts), threshold=0.5),
    "overlap": Untrained(_overlap),
    "all-MiniLM-L6-v2": _peer("sentence-transformers/all-MiniLM-L6-v2"),
    "all-mpnet-base-v2": _peer("sentence-transformers/all-mpnet-base-v2"),
    "cross-encoder/stsb-roberta-base": _peer("cross-encoder/stsb-roberta-base"),
}

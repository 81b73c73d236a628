"""Systems that are not trained here: two trivial baselines and three off-the-shelf models."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Optional

from allennlp_dgot.errors import InputError

Texts = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Untrained:
    """A scoring function. Only its threshold is fitted, unless `threshold` fixes it."""

    score: Callable[[Texts, str], list[float]]
    """From pairs of texts and a torch device's name to scores in [0, 1]."""
    threshold: Optional[float] = None
    revision: Optional[str] = None


def _always_yes(texts: Texts, device: str) -> list[float]:
    return [1.0] * len(texts)


def _overlap(texts: Texts, device: str) -> list[float]:
    """Jaccard's index of the two sets of lower-cased words."""
    scores = []
    for pair in texts:
        first, second = (set(re.findall(r"\w+", text.lower()) or text.split()) for text in pair)
        scores.append(len(first & second) / len(first | second))
    return scores


@lru_cache(maxsize=1)
def _load_peer(class_name: str, model_name: str, device: str) -> Any:
    try:
        import sentence_transformers
    except ModuleNotFoundError as error:
        raise InputError(
            f'{model_name} needs sentence-transformers; in the checkout: pip install ".[peers]"'
        ) from error
    return getattr(sentence_transformers, class_name)(model_name, device=device)


def _bi_encoder(model_name: str, texts: Texts, device: str) -> list[float]:
    model = _load_peer("SentenceTransformer", model_name, device)
    distinct = list(dict.fromkeys(text for pair in texts for text in pair))
    encoded = model.encode(distinct, normalize_embeddings=True, show_progress_bar=False)
    vectors = dict(zip(distinct, encoded, strict=True))
    return [min(1.0, (1 + float(vectors[first] @ vectors[second])) / 2) for first, second in texts]


def _cross_encoder(model_name: str, texts: Texts, device: str) -> list[float]:
    model = _load_peer("CrossEncoder", model_name, device)
    # Batches of like length waste less on padding.
    ordered = sorted(set(texts), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
    scores = dict(zip(ordered, model.predict(ordered, show_progress_bar=False), strict=True))
    return [float(scores[pair]) for pair in texts]


UNTRAINED = {
    "always_yes": Untrained(_always_yes, threshold=0.5),
    "overlap": Untrained(_overlap),
    "all-MiniLM-L6-v2": Untrained(partial(_bi_encoder, "sentence-transformers/all-MiniLM-L6-v2")),
    "all-mpnet-base-v2": Untrained(partial(_bi_encoder, "sentence-transformers/all-mpnet-base-v2")),
    "cross-encoder/stsb-roberta-base": Untrained(
        partial(_cross_encoder, "cross-encoder/stsb-roberta-base")
    ),
}

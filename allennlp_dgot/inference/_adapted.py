"""The folder that `adapt` writes: a model folder, with what was learned beside it."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot._files import json_text, read_versioned, sha256, write_text
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference._backend import Backend
from allennlp_dgot.inference._domain import DOMAIN, Domain
from allennlp_dgot.inference._pair_features import pair_features
from allennlp_dgot.inference.runtime import (
    DEFAULT_LIST_MODEL,
    DESCRIPTION,
    Arrays,
    EncodedTexts,
    Encoding,
    FolderBackend,
)
from allennlp_dgot.inputs import Pair
from allennlp_dgot.statistics import Correction, Features

ADAPTED, BASE = "adapted.json", "base"

_FORMAT_VERSION = 2


@dataclass(frozen=True)
class Learned:
    threshold: float
    correction: Optional[Correction]
    """None where only the threshold changed."""
    base_fingerprint: str
    report: dict[str, Any]
    """What `adapt` returned."""
    domain: Optional[Domain] = None
    """What was learned from unlabelled texts."""

    def save(self, folder: Path) -> None:
        stored = {"format_version": _FORMAT_VERSION, **asdict(replace(self, domain=None))}
        if self.domain is not None:
            self.domain.save(folder)
            stored["domain"] = sha256(folder / DOMAIN)
        write_text(folder / ADAPTED, json_text(stored) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Learned":
        def build(
            correction: Optional[dict[str, Any]], domain: Optional[str] = None, **fields: Any
        ) -> "Learned":
            arrays = {key: np.array(each, float) for key, each in (correction or {}).items()}
            is_finite = all(np.isfinite(each).all() for each in arrays.values())
            if not (is_finite and 0 <= fields["threshold"] <= 1 and fields["report"]["model"]):
                raise ValueError
            if domain and not ((folder / DOMAIN).is_file() and sha256(folder / DOMAIN) == domain):
                raise ValueError
            return cls(
                correction=None if correction is None else Correction(**arrays),
                domain=Domain.load(folder) if domain else None,
                **fields,
            )

        return read_versioned(
            folder / ADAPTED,
            _FORMAT_VERSION,
            build,
            "whole adapted model",
            "run `dgot adapt` again",
        )


def features_of(backend: Backend, pairs: Sequence[Pair]) -> Features:
    texts, indices = _encoded(backend, pairs)
    return Features(backend.compare(texts, indices, 0.0), *pair_features(texts, indices))


def _encoded(backend: Backend, pairs: Sequence[Pair]) -> tuple[EncodedTexts, np.ndarray]:
    numbers: dict[str, int] = {}
    indices = np.array(
        [[numbers.setdefault(text, len(numbers)) for text in (p.text1, p.text2)] for p in pairs]
    )
    encoding = backend.encode(list(numbers))
    return EncodedTexts(list(numbers), [(np.arange(len(numbers)), encoding)], np.float32), indices


class AdaptedBackend:
    """Encodes and aligns as its base does, and corrects the scores."""

    is_separable = True

    def __init__(self, base: Any, learned: Learned) -> None:
        self.base, self.learned = base, learned
        self._changes_scores = learned.correction is not None or learned.domain is not None
        self.threshold, self.rereads, self.english = learned.threshold, base.rereads, base.english
        self.is_static = getattr(base, "is_static", False)
        self.is_thread_safe = getattr(base, "is_thread_safe", False)
        self.fingerprints: list[str] = base.fingerprints
        if learned.correction is not None:
            content = json_text([base.fingerprints[0], asdict(learned.correction)])
            self.fingerprints = [hashlib.sha256(content.encode()).hexdigest()]
        elif learned.domain is not None:
            content = base.fingerprints[0] + learned.domain.digest
            self.fingerprints = [hashlib.sha256(content.encode()).hexdigest()]
        # A list is better judged by itself than by a threshold, so that alone changes nothing.
        wants_precision = learned.report.get("objective") == "precision"
        self.suits_list_model = learned.correction is None and not wants_precision
        self.list_threshold = base.threshold if self.suits_list_model else self.threshold
        self.list_model = getattr(base, "list_model", DEFAULT_LIST_MODEL)

    @classmethod
    def open(cls, folder: Path) -> "AdaptedBackend":
        learned = Learned.load(folder)
        if not (folder / BASE / DESCRIPTION).is_file():
            raise InputError(
                f"its subfolder {BASE} is missing; copy the whole folder again", folder
            )
        backend = cls(base := FolderBackend(folder / BASE), learned)
        if learned.base_fingerprint not in base.fingerprints:
            raise InputError(f"{BASE} holds another model; copy the whole folder again", folder)
        try:
            backend.outputs([Pair("", "a", "b", None, "")], ["score"])
        except ValueError:
            raise InputError("it is damaged; run `dgot adapt` again", folder / ADAPTED) from None
        return backend

    def export(self, folder: Path) -> None:
        self.learned.save(folder)
        (folder / BASE).mkdir()
        self.base.export(folder / BASE)

    def encode(self, texts: Sequence[str]) -> Encoding:
        return self.base.encode(texts)

    def outputs(self, pairs: Sequence[Pair], keys: Sequence[str]) -> Arrays:
        if not self._changes_scores or "score" not in keys:
            return self.base.outputs(pairs, keys)
        others = [key for key in keys if key != "score"]
        scores = self.compare(*_encoded(self.base, pairs), 0.0)
        return {"score": scores, **(self.base.outputs(pairs, others) if others else {})}

    def align(self, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
        """With `base_score`, which is what the alignment and the terms account for."""
        predictions = self.base.align(pairs)
        if not self._changes_scores:
            return predictions
        scores = self.outputs(pairs, ["score"])["score"].tolist()
        return [
            {**fields, "score": score, "base_score": fields["score"]}
            for fields, score in zip(predictions, scores, strict=True)
        ]

    def compare(self, texts: EncodedTexts, pairs: np.ndarray, reread_from: float) -> np.ndarray:
        if not self._changes_scores:
            return self.base.compare(texts, pairs, reread_from)
        # `reread_from` is on the corrected scale, so the base cannot be left to apply it.
        own = self.base.compare(texts, pairs, np.inf if reread_from else 0.0)
        scores = self._corrected(own, texts, pairs)
        if reread_from and (wanted := scores >= reread_from).any():
            scores[wanted] = self.compare(texts, pairs[wanted], 0.0)
        return scores

    def _corrected(self, own: np.ndarray, texts: EncodedTexts, pairs: np.ndarray) -> np.ndarray:
        if self.learned.domain is not None:
            return self.learned.domain.scores(own, texts, pairs)
        assert self.learned.correction is not None
        return self.learned.correction.scores(Features(own, *pair_features(texts, pairs)))

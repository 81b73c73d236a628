"""A bi-encoder or cross-encoder of sentence-transformers, as a backend."""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Optional

import numpy as np
import torch

from allennlp_dgot._files import sha256
from allennlp_dgot._trust import check_torch, is_trusted
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime import (
    Arrays,
    EncodedTexts,
    Encoding,
    Words,
    alignment_fields,
    check_pretrained,
    cosines,
    hub_file,
    load_checked,
    pretrained_config,
)
from allennlp_dgot.inputs import Pair
from allennlp_dgot.modules.heads.solver import RelaxedSolver
from allennlp_dgot.text import tidy

_AGREEING = ("paraphrase", "duplicate", "equivalent", "entailment")
# At an epsilon below float32's rounding of a cost, each word goes to its nearest alone.
_TO_NEAREST = RelaxedSolver(epsilon=1e-9)


class HubBackend:
    """A bi-encoder's score is (1 + cosine) / 2. Its own pooling and default prompt apply."""

    english = False
    rereads: Optional[float] = None

    def __init__(self, name: str, device: int = -1) -> None:
        try:
            from sentence_transformers import CrossEncoder, SentenceTransformer
        except ModuleNotFoundError as error:
            raise InputError(f"{name} needs one more library: pip install {error.name}") from error
        if not is_trusted(name):
            check_torch(torch.__version__, name)
        check_pretrained(name)
        config = pretrained_config(name)
        self.is_separable = "SequenceClassification" not in str(config.get("architectures"))
        self._label = None if self.is_separable else _agreeing_label(name, config)
        if self.is_separable:
            try:
                hub_file(name, "modules.json", Path.stat)
            except InputError:
                raise InputError(
                    f"{name} is neither a sentence encoder nor a trained classifier of pairs; give "
                    "one of those, or train it with a `transformer` backbone"
                ) from None
        kind = SentenceTransformer if self.is_separable else CrossEncoder
        place = f"cuda:{device}" if device >= 0 else "cpu"
        self._model = load_checked(name, partial(kind, device=place, trust_remote_code=False))
        # Neither has been fitted: a cosine of 0.7 is a common rule of thumb.
        self.threshold = 0.85 if self.is_separable else 0.5
        folder = hub_file(name, "config.json", lambda path: path.parent)
        is_cached = folder.parent.name == "snapshots"
        files = (sha256(path) for path in sorted(folder.rglob("*")) if path.is_file())
        identity = folder.name if is_cached else "".join(files)
        self.fingerprints = [hashlib.sha256(identity.encode()).hexdigest()]

    def outputs(self, pairs: Sequence[Pair], keys: Sequence[str]) -> Arrays:
        texts = [(tidy(pair.text1), tidy(pair.text2)) for pair in pairs]
        if self.is_separable:
            sides = zip(*texts, strict=True)
            return {"score": _score(*(self.encode(side).by_text["summary"] for side in sides))}
        activation = torch.nn.Sigmoid() if self._label is None else torch.nn.Softmax(dim=-1)
        chances = self._model.predict(texts, activation_fn=activation, show_progress_bar=False)
        return {"score": chances if self._label is None else chances[:, self._label]}

    def encode(self, texts: Sequence[str]) -> Encoding:
        vectors = self._model.encode(list(map(tidy, texts)), show_progress_bar=False)
        return Encoding(np.ones(len(texts), np.int64), {}, {"summary": vectors})

    def compare(self, texts: EncodedTexts, pairs: np.ndarray, reread_from: float) -> np.ndarray:
        return _score(*texts.summaries[pairs.T])

    def align(self, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
        """A bi-encoder's words are linked to their nearest. That plays no part in its score."""
        scores = self.outputs(pairs, ["score"])["score"].tolist()
        return [
            {"score": score, **(self._linked(pair) if self.is_separable else {})}
            for pair, score in zip(pairs, scores, strict=True)
        ]

    def _linked(self, pair: Pair) -> dict[str, Any]:
        (one, first), (other, second) = map(self._word_states, (pair.text1, pair.text2))
        a, b = (np.linalg.norm(states, axis=1) for states in (first, second))
        cost = 1 - first @ second.T / np.outer(a, b)
        a, b = a / a.sum(), b / b.sum()
        solution = _TO_NEAREST(*(torch.from_numpy(each).unsqueeze(0) for each in (cost, a, b)))
        plan, distance = solution.plan[0].numpy(), solution.distance[0].numpy()
        outputs = {"plan": plan, "cost": cost, "distance": distance}
        return {
            "truncated": one.truncated or other.truncated,
            "tokens1": one.words,
            "tokens2": other.words,
            **alignment_fields(
                {**outputs, "weights1": a, "weights2": b}, one.words, other.words, ()
            ),
        }

    def _word_states(self, text: str) -> tuple[Words, np.ndarray]:
        text, model = tidy(text), self._model
        [encoding] = model.tokenizer(
            text, truncation=True, max_length=model.max_seq_length
        ).encodings
        states = model.encode(text, prompt="", output_value="token_embeddings")
        words = Words.of(text, encoding)
        return words, words.summed(states.float().cpu().numpy())


def _score(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return ((1 + cosines(first, second)) / 2).clip(0, 1)


def _agreeing_label(name: str, config: dict[str, Any]) -> Any:
    labels = {label.lower(): int(n) for n, label in config.get("id2label", {1: "label_1"}).items()}
    if list(labels.values()) == [0]:
        return None
    for label in (*_AGREEING, *(["label_1"] if len(labels) < 3 else [])):
        if label in labels:
            return labels[label]
    raise InputError(f"{name} has the labels {', '.join(labels)}, and none means a paraphrase")

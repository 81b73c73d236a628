"""One way to use any model: pairs in, scores out."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, Optional, Union

import numpy as np
from numpy.typing import ArrayLike

from allennlp_dgot.errors import InputError
from allennlp_dgot.inference._backend import Backend
from allennlp_dgot.inference._open import READY_MODELS, open_backend
from allennlp_dgot.inference._progress import counted
from allennlp_dgot.inference.runtime import EncodedTexts, batches_by_length, in_order, unit
from allennlp_dgot.inputs import MAX_TEXT_CHARACTERS, Pair, as_pairs
from allennlp_dgot.text import is_foreign_sentence

logger = logging.getLogger(__name__)

PairLike = Union[Sequence[str], Mapping[str, Any], Pair]

# Networks make their own batches of equal length, and so gain from many texts at a time.
_AT_A_TIME = 2048
_CHARACTERS = 160_000
# To tell the language of every text would take as long as `tiny` takes to encode it.
_TEXTS_FOR_LANGUAGE = 200


class Scorer:
    """A loaded model. `allennlp_dgot.load` makes one.

    A pair is two strings, or a record with `text1` and `text2`. A loaded model is pickled by its
    name or path, and is loaded again on the other side.

    Args:
        backend: What runs the model.
        name: What messages call the model.

    Examples:
        >>> from allennlp_dgot import load
        >>> scorer = load("fast")
        >>> encoded = scorer.encode(["How do I pay?", "How can I pay?", "It rains."])
        >>> (scorer.score_encoded(encoded, [(0, 1), (0, 2)]) >= scorer.threshold).tolist()
        [True, False]
    """

    def __init__(self, backend: Backend, name: str = "model") -> None:
        self.backend, self.name = backend, name
        self.threshold = backend.threshold
        """A pair is a paraphrase where its score is at least this."""
        self.fingerprint = backend.fingerprints[0]
        """Differs between models, so that a calibration is not used with another."""
        self.knows_standard_domains = backend.english
        self.is_separable = backend.is_separable
        """Whether `encode` and `score_encoded` work."""
        self.origin: Optional[tuple[str, int]] = None
        """What `load` was given: the model's name or path, and the device."""
        self._has_warned = False

    def __getstate__(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if key != "model"}
        return {**state, "backend": None} if self.origin else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(
            state, backend=state["backend"] or _reopened(*state["origin"], state["fingerprint"])
        )
        if self.fingerprint not in self.backend.fingerprints:
            raise InputError(f"{self.name} is another model here than where it was pickled")

    def __copy__(self) -> "Scorer":
        copied = object.__new__(type(self))
        vars(copied).update(vars(self))
        return copied

    @cached_property
    def model(self) -> Any:
        """The AllenNLP model of an archive or a ready model. It needs the full install."""
        backend: Any = self.backend
        if self.origin and self.origin[0] in READY_MODELS and not hasattr(backend, "model"):
            backend = open_backend(*self.origin, on_torch=True)
        return backend.model

    def score(self, pairs: Iterable[PairLike], show_progress: Any = False) -> list[float]:
        """Score each pair.

        Args:
            pairs: A list of pairs, or a frame with the columns `text1` and `text2`.
            show_progress: True for a bar on standard error, or a tqdm bar of your own.

        Returns:
            For each pair a number from 0 to 1, which is higher for a paraphrase.

        Raises:
            InputError: A pair cannot be read. The error's `line` is its place, from 1.
        """
        return self.arrays(pairs, ["score"], show_progress).get("score", np.empty(0)).tolist()

    def arrays(
        self, pairs: Iterable[PairLike], keys: Sequence[str], show_progress: Any = False
    ) -> dict[str, np.ndarray]:
        """Get any of the model's outputs.

        Args:
            pairs: A list of pairs, or a frame with the columns `text1` and `text2`.
            keys: The names of the outputs, such as `score` and `terms`.
            show_progress: True for a bar on standard error.

        Returns:
            Those of the outputs that the model has, each with a row for each pair.

        Raises:
            InputError: A pair cannot be read. The error's `line` is its place, from 1.
        """
        batches = self._batches(_unlabelled(pairs), show_progress, "Scoring", "pairs")
        return in_order([(indices, self.backend.outputs(some, keys)) for indices, some in batches])

    def predict(
        self, pairs: Iterable[PairLike], show_progress: Any = False
    ) -> list[dict[str, Any]]:
        """Score each pair, and align its words.

        Args:
            pairs: A list of pairs, or a frame with the columns `text1` and `text2`.
            show_progress: True for a bar on standard error.

        Returns:
            For each pair the fields that `allennlp predict` gives.

        Raises:
            InputError: A pair cannot be read. The error's `line` is its place, from 1.
        """
        checked, predictions = _unlabelled(pairs), {}
        for indices, some in self._batches(checked, show_progress, "Scoring", "pairs"):
            for index, fields in zip(indices.tolist(), self.backend.align(some), strict=True):
                decided = {"id": checked[index].id, "score": fields["score"]}
                decided["paraphrase"] = fields["score"] >= self.threshold
                predictions[index] = {**decided, **fields, **decided}
        return [predictions[index] for index in range(len(checked))]

    def encode(self, texts: Sequence[str], show_progress: bool = False) -> EncodedTexts:
        """Run the encoder once for each text, so that any two can then be compared cheaply.

        Args:
            texts: The texts.
            show_progress: True for a bar on standard error.

        Returns:
            The states of their words, for `score_encoded`.

        Raises:
            InputError: A text cannot be read, or the model reads only whole pairs.
        """
        if not self.is_separable:
            raise InputError(f"{self.name} reads both texts together, so it cannot encode one")
        if isinstance(texts, str) or not len(texts):
            raise InputError("give a list of at least one text")
        checked = _unlabelled((text, text) for text in texts)
        batches = self._batches(checked, show_progress, "Encoding", "texts")
        encodings = ((at, self.backend.encode([p.text1 for p in some])) for at, some in batches)
        return EncodedTexts([pair.text1 for pair in checked], encodings)

    def summaries(self, texts: Sequence[str], show_progress: bool = False) -> np.ndarray:
        """Get one vector for each text. They are those of `encode`, in less time and memory.

        Args:
            texts: The texts.
            show_progress: True for a bar on standard error.

        Returns:
            A matrix with a row for each text.

        Raises:
            InputError: A text cannot be read, or the model reads only whole pairs.
        """
        quick = getattr(self.backend, "summaries", None)
        is_plain = all(isinstance(t, str) and 0 < len(t) <= MAX_TEXT_CHARACTERS for t in texts)
        if quick is None or isinstance(texts, str) or not (len(texts) and is_plain):
            return self.encode(texts, show_progress).summaries
        self.warn_of_languages(texts)
        batches = batches_by_length(map(len, texts), _AT_A_TIME, _CHARACTERS)
        shown = counted(batches, show_progress, "Encoding", "texts", len(texts))
        return in_order([(at, {"all": quick([texts[i] for i in at])}) for at in shown])["all"]

    def embed(self, texts: Sequence[str], show_progress: bool = False) -> np.ndarray:
        """Get each text's unit vector, so that the product of two is their cosine.

        Args:
            texts: The texts.
            show_progress: True for a bar on standard error.

        Returns:
            A float32 matrix with a row for each text: its summary, scaled to the length 1.

        Raises:
            InputError: A text cannot be read, or the model reads only whole pairs.

        Examples:
            >>> from allennlp_dgot import load
            >>> vectors = load("fast").embed(["How do I pay?", "How can I pay?", "It rains."])
            >>> itself, paraphrase, other = (vectors @ vectors[0]).tolist()
            >>> round(itself, 3), paraphrase > other
            (1.0, True)
        """
        return unit(self.summaries(texts, show_progress).astype(np.float32))

    def score_encoded(
        self,
        texts: EncodedTexts,
        pairs: ArrayLike,
        show_progress: bool = False,
        reread_from: float = 0.0,
    ) -> np.ndarray:
        """Score pairs of texts that are encoded already.

        Args:
            texts: The result of `encode`.
            pairs: Pairs of indices in `texts`.
            show_progress: True for a bar on standard error.
            reread_from: The cross-encoder skips the pairs that score under this without it.

        Returns:
            The scores, within 0.005 of those that `score` gives.

        Raises:
            InputError: An index is out of range.
        """
        indices = np.asarray(pairs, dtype=np.int64).reshape(-1, 2)
        if indices.size and not 0 <= indices.min() <= indices.max() < len(texts):
            raise InputError(f"a pair must name two of the texts 0 to {len(texts) - 1}")
        scores = np.zeros(len(indices))
        batches = batches_by_length(texts.lengths[indices].max(axis=1), 4 * _AT_A_TIME, _CHARACTERS)
        for batch in counted(batches, show_progress, "Comparing", "pairs", len(indices)):
            scores[batch] = self.backend.compare(texts, indices[batch], reread_from)
        return scores

    def warn_of_languages(self, texts: Iterable[str]) -> None:
        """Once, if the model cannot read some of the texts. Scoring and encoding call it."""
        if self.knows_standard_domains and not self._has_warned:
            self._has_warned = any(map(is_foreign_sentence, islice(texts, _TEXTS_FOR_LANGUAGE)))
            if self._has_warned:
                logger.warning("%s", only_english("Some texts are", self.name))

    def _batches(
        self, pairs: list[Pair], show_progress: Any, title: str, noun: str
    ) -> Iterator[tuple[np.ndarray, list[Pair]]]:
        self.warn_of_languages(text for pair in pairs for text in (pair.text1, pair.text2))
        lengths = [max(len(pair.text1), len(pair.text2)) for pair in pairs]
        batches = batches_by_length(lengths, _AT_A_TIME, _CHARACTERS)
        for indices in counted(batches, show_progress, title, noun, len(pairs)):
            yield indices, [pairs[index] for index in indices]


def only_english(subject: str, model: str) -> str:
    cause = f"{subject} not in English, which is all that {model} reads"
    return f"{cause}; for those, give --model multilingual."


@lru_cache(maxsize=1)
def _reopened(source: str, device: int, _fingerprint: str) -> Backend:
    """A worker is sent the same model with each task, and loads it once."""
    return open_backend(source, device)


def _unlabelled(pairs: Iterable[PairLike]) -> list[Pair]:
    """A label would make an AllenNLP model keep its score for metrics."""
    return [pair if pair.label is None else replace(pair, label=None) for pair in as_pairs(pairs)]

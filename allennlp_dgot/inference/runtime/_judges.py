"""Other models' log-odds that two texts are paraphrases, the same in either order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Optional

import numpy as np

from allennlp_dgot.inference.runtime._passages import Texts, differences
from allennlp_dgot.inference.runtime._sentences import sentence_groups
from allennlp_dgot.inference.runtime._subwords import SubwordTokenizer

Run = Callable[[Sequence[Any]], Sequence[np.ndarray]]
"""A network: from a tokenizer's encodings to a matrix for each."""

# Less likely than this, a contradiction says nothing more in favour of a pair.
_LEAST_ODDS_AGAINST = -2.0


def shorter_first(pair: tuple[str, str]) -> tuple[str, str]:
    first, second = pair
    return pair if (len(first), first) <= (len(second), second) else (second, first)


def _log_odds(logits: np.ndarray, label: int) -> np.ndarray:
    return logits[..., label] - np.logaddexp.reduce(np.delete(logits, label, -1), axis=-1)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each vector of the last axis, scaled to length 1. A zero vector stays zero."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12)


def cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return (first * second).sum(axis=1) / lengths.clip(min=1e-8)


@dataclass(frozen=True)
class Judging:
    """How a network's outputs become log-odds. docs/models.md explains the settings."""

    cross_encoder: bool = True
    label: Optional[int] = None
    against: Optional[int] = None
    both_ways: bool = False
    settled_below: Optional[float] = None
    outputs: Sequence[str] = ()
    """The names of the network's logits, where each is a judgement of its own."""
    by_sentences: bool = False

    def names(self, judge: str) -> list[str]:
        """What the head calls the judgements of the judge of this name."""
        return list(self.outputs) or [judge]

    def __call__(
        self, tokenizer: SubwordTokenizer, run: Run, pairs: Sequence[tuple[str, str]]
    ) -> np.ndarray:
        """Shape: (pairs,), or with `outputs` (pairs, outputs)"""
        if self.cross_encoder and tokenizer.whole_texts:
            return self._by_passages(tokenizer, run, pairs)
        if self.cross_encoder:
            return self.log_odds(self.logits(tokenizer, run, pairs))
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        _, states = tokenizer.read(texts, run)
        means = {text: own.mean(axis=0) for text, own in zip(texts, states, strict=True)}
        sides = (np.stack([means[text] for text in side]) for side in zip(*pairs, strict=True))
        chance = cosines(*sides).clip(1e-6, 1 - 1e-6)
        return np.log(chance / (1 - chance))

    def _by_passages(
        self, tokenizer: SubwordTokenizer, run: Run, pairs: Sequence[tuple[str, str]]
    ) -> np.ndarray:
        """A pair is as alike as its worst difference, and that is the mean of its passages."""
        places = [list(self._places(pair, tokenizer)) for pair in pairs]
        passages = [passage for own in places for place in own for passage in place]
        odds = iter(self.log_odds(self.logits(tokenizer, run, passages)).astype(float))
        means = [[sum(islice(odds, len(place))) / len(place) for place in own] for own in places]
        return np.array([np.min(own, axis=0) for own in means], np.float32)

    def _places(self, pair: Texts, tokenizer: SubwordTokenizer) -> Iterator[list[Texts]]:
        pair = shorter_first(pair)
        for group in sentence_groups(pair) if self.by_sentences else [pair]:
            yield from differences(group, tokenizer)

    def logits(
        self, tokenizer: SubwordTokenizer, run: Run, pairs: Sequence[tuple[str, str]]
    ) -> np.ndarray:
        """Shape: (pairs, orders, labels)"""
        shorter, longer = np.array(list(map(shorter_first, pairs)), object).T
        if not self.both_ways:
            return np.stack(run(tokenizer(shorter, longer)))
        # The longer text is the likelier to entail the other, so its refusal can settle a pair.
        logits = np.stack(run(tokenizer(longer, shorter))).repeat(2, axis=1)
        is_open = np.ones(len(pairs), bool)
        if self.settled_below is not None:
            is_open = self._odds(logits[:, 0]) >= self.settled_below
        if is_open.any():
            logits[is_open, 1] = np.concatenate(run(tokenizer(shorter[is_open], longer[is_open])))
        return logits

    def _odds(self, logits: np.ndarray) -> np.ndarray:
        return logits[..., 0] if self.label is None else _log_odds(logits, self.label)

    def log_odds(self, logits: np.ndarray) -> np.ndarray:
        if self.outputs:
            return logits.mean(axis=1)
        odds = self._odds(logits).mean(axis=1)
        if self.against is not None:
            odds -= _log_odds(logits, self.against).mean(axis=1).clip(min=_LEAST_ODDS_AGAINST)
        return odds

"""The first step, blocking: from some texts to the pairs that are worth scoring."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates.blocking.neighbours import (
    distinct_pairs,
    near_copy_pairs,
    near_pairs,
    nearest_pairs,
)
from allennlp_dgot.duplicates.blocking.vocabulary import Frequencies, Vocabulary

# Texts that share a word are candidates if at most this many texts have it.
_MOST_SHARING_A_WORD = 4
_FEWEST_GRAMS = 4
_CONTEXT_NEIGHBOURS = 10


@dataclass(frozen=True)
class Side:
    """Distinct texts, with a vector of unit length for each."""

    texts: Sequence[str]
    vectors: np.ndarray
    searched: Optional[np.ndarray] = None
    """The places of the only texts that may be found. None for all."""

    def nearest_to(self, queries: np.ndarray, count: int) -> np.ndarray:
        """Pairs of a query's number and a text's."""
        among = self.vectors if self.searched is None else self.vectors[self.searched]
        if not len(among):
            return np.empty((0, 2), np.int64)
        pairs = nearest_pairs(queries, among, count)
        if self.searched is not None:
            pairs[:, 1] = self.searched[pairs[:, 1]]
        return pairs


@dataclass(frozen=True)
class Candidates:
    """Pairs of texts. The new texts come first, and then the old ones that are in some pair."""

    texts: list[str]
    vectors: np.ndarray
    new: int
    """The number of new texts."""
    old: np.ndarray
    """The place that each of the other texts has among all old ones."""
    pairs: np.ndarray
    is_within: bool
    """Whether new texts are paired with each other too, and not only with old ones."""

    def with_context(self) -> np.ndarray:
        """`pairs` and the near pairs among the old texts, which show how crowded those are."""
        if self.new == len(self.texts):
            return self.pairs
        context = near_pairs(self.vectors[self.new :], _CONTEXT_NEIGHBOURS) + self.new
        return distinct_pairs(len(self.texts), self.pairs, context)


def nearest_candidates(
    new: Side,
    old: Side,
    count: int,
    is_within: bool,
    both_ways: bool = False,
    near_copies: bool = False,
    wanted: Sequence[int] = (),
    skipped: Sequence[int] = (),
) -> Candidates:
    """About `count` pairs for each new text, by cosine.

    With `both_ways` each old text also gets some of its nearest new ones. With `near_copies` new
    texts that are nearly equal are paired beyond that count. The old texts `wanted` are among the
    result even if they are in no pair, and those `skipped` never are.
    """
    size, across = len(new.texts), old.nearest_to(new.vectors, count)
    if both_ways:
        backwards = nearest_pairs(old.vectors, new.vectors, -(-count // 4))
        across = np.concatenate([across, backwards[:, ::-1]])
    across = across[~np.isin(across[:, 1], skipped)]
    used = np.setdiff1d(np.union1d(across[:, 1], np.array(wanted, np.int64)), skipped)
    parts = [np.stack([across[:, 0], size + np.searchsorted(used, across[:, 1])], axis=1)]
    if is_within:
        parts.append(near_pairs(new.vectors, count))
    if is_within and near_copies:
        parts.append(near_copy_pairs(new.vectors))
    texts = [*new.texts, *(old.texts[place] for place in used.tolist())]
    vectors = np.vstack([new.vectors, old.vectors[used]]) if len(used) else new.vectors
    return Candidates(texts, vectors, size, used, distinct_pairs(len(texts), *parts), is_within)


def sharing_a_rare_word(vocabulary: Vocabulary, frequencies: Frequencies) -> np.ndarray:
    """Pairs of texts with the same rare word or code, which an encoder may hardly see."""
    is_rare = frequencies.counts(vocabulary.buckets) <= _MOST_SHARING_A_WORD
    is_long = np.diff(vocabulary.gram_starts) >= _FEWEST_GRAMS
    places = np.flatnonzero((is_rare & is_long)[vocabulary.words])
    places = places[np.argsort(vocabulary.words[places], kind="stable")]
    words, texts = vocabulary.words[places], np.searchsorted(vocabulary.starts, places, "right") - 1
    parts = []
    for step in range(1, _MOST_SHARING_A_WORD):
        is_same_word = words[:-step] == words[step:]
        parts.append(np.stack([texts[:-step], texts[step:]], axis=1)[is_same_word])
    return np.concatenate(parts)

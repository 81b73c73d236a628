"""Blocking and scoring at the levels exact and near, which go by spelling and need no model."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Optional

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.candidates import Candidates
from allennlp_dgot.duplicates.blocking.minhash import similar_pairs
from allennlp_dgot.duplicates.scoring.graph import Linkage
from allennlp_dgot.duplicates.scoring.scores import PairScores
from allennlp_dgot.duplicates.scoring.word_edits import edit_similarity
from allennlp_dgot.text import Kind, copy_key, kind_of, wording_of, words_of

_TELLING_KINDS = (Kind.NUMBER, Kind.CODE, Kind.LETTER, Kind.NEGATION)
# Texts with fewer letters in common, in their order, hardly ever reach the cut-off. The test takes
# quadratic time, and so long texts pass without it.
_SHARED_LETTERS, _LONGEST_BY_LETTERS = 0.82, 2000


@dataclass(frozen=True)
class Spelled:
    """What the two levels know of each text."""

    keys: np.ndarray
    """Equal for exact copies."""
    words: Optional[list[str]]
    """With a space between them. None at the level exact."""

    @classmethod
    def of(cls, texts: Sequence[str], is_near: bool) -> "Spelled":
        keys = _numbered(map(copy_key, texts))
        # The case of a code or a unit counts. That takes longer to see, so only copies are asked.
        is_shared = (np.bincount(keys)[keys] > 1).tolist()
        keys = _numbered(
            (key, wording_of(text).key) if shared else key
            for text, key, shared in zip(texts, keys.tolist(), is_shared, strict=True)
        )
        return cls(keys, [" ".join(words_of(text)) for text in texts] if is_near else None)

    def candidate_pairs(self, new: int, is_within: bool) -> np.ndarray:
        """Each of the first `new` texts with one exact copy, and with its likely near copies."""
        targets = np.arange(new) if is_within else np.arange(new, len(self.keys))
        holders = np.full(len(self.keys), -1)
        holders[self.keys[targets[::-1]]] = targets[::-1]
        copies = np.stack([np.arange(new), holders[self.keys[:new]]], axis=1)
        copies = copies[copies[:, 1] >= 0]
        if self.words is None:
            return copies
        # Only texts with the same numbers, codes and negations meet. Since that holds along any
        # chain of near copies too, no group ever has two texts that differ in one.
        blocks = _numbered(tuple(filter(_is_telling, text.split())) for text in self.words)
        similar = similar_pairs(self.words, blocks, new, is_within)
        return np.concatenate([copies, similar[_share_most_letters(self.words, similar)]])


class CopyScores(PairScores):
    """1 for exact copies, and for other pairs the share of their words that no edit touches."""

    threshold = 0.85
    _linkage = Linkage.SINGLE

    def __init__(self, work: Work, candidates: Candidates, spelled: Spelled) -> None:
        first, second = spelled.keys[candidates.pairs.T]
        super().__init__(work, candidates, first == second)
        self._scores_of_copies[:], self._is_checked[:] = 1, True
        words = spelled.words or []
        for place in np.flatnonzero(first != second).tolist():
            one, other = (words[text].split() for text in candidates.pairs[place].tolist())
            self._scores[place], self._is_apart[place] = edit_similarity(one, other)


def _share_most_letters(texts: Sequence[str], pairs: np.ndarray) -> np.ndarray:
    """A quick test in compiled code, which spares most pairs the count of their word edits."""
    short = np.array([text if len(text) <= _LONGEST_BY_LETTERS else "" for text in texts], object)
    first, second = short[pairs.T]
    alike = cpdist(first, second, scorer=Indel.normalized_similarity, score_cutoff=_SHARED_LETTERS)
    return (alike > 0) | (first == "") | (second == "")


def _numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, keys), np.int64)


@lru_cache(maxsize=1 << 18)
def _is_telling(word: str) -> bool:
    return kind_of(word) in _TELLING_KINDS

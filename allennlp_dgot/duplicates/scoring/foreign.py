"""Sentences in another language, on which an English model is not trusted.

To such a model a sentence and its negation look alike. So only their spelling joins two of them.
"""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import OSA

from allennlp_dgot.text import wording_of

# One letter makes another word of a short one, as it does at the start of any: eine, keine.
_FEWEST_LETTERS = 5
# Each slip costs a quarter of a word, as it does at the level near.
_SLIP = 0.25


def spelling_scores(texts: Sequence[str], pairs: np.ndarray) -> np.ndarray:
    """Nearly 1 for texts that differ only by slips of spelling, and 0 for all others."""
    return np.array([_spelling_score(texts[one], texts[other]) for one, other in pairs.tolist()])


def _spelling_score(one: str, other: str) -> float:
    ours, theirs = wording_of(one).tokens, wording_of(other).tokens
    if len(ours) != len(theirs):
        return 0.0
    slips = 0
    for word, twin in zip(ours, theirs, strict=True):
        if word != twin and not _is_slip(word, twin):
            return 0.0
        slips += word != twin
    return 1 - _SLIP * slips / len(ours)


def _is_slip(word: str, twin: str) -> bool:
    # Chinese has no spaces, so there a token is a clause and a character is a word.
    is_alphabetic = (word + twin).isalpha() and word.upper() != word
    is_long = min(len(word), len(twin)) >= _FEWEST_LETTERS
    return is_alphabetic and is_long and word[0] == twin[0] and OSA.distance(word, twin) == 1

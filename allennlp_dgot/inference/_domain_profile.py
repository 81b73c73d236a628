"""Whether texts look unlike those that the English models learned from, by letters and length.

This finds other languages, code, identifiers and long documents. A new topic in plain English is
what the models are for, and passes.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from allennlp_dgot._files import replacing
from allennlp_dgot.inference.runtime import READY_DIRECTORY

PROFILE = READY_DIRECTORY / "domains.npz"

_SYMBOLS = 32
_CODES = np.full(256, _SYMBOLS - 1, np.int64)  # Bytes that are not ASCII.
_CODES[:128] = 29
for _code, _characters in enumerate([*"abcdefghijklmnopqrstuvwxyz", " ", "0123456789", ".,'\"?!-"]):
    _CODES[list(_characters.encode())] = _code
_STEPS_A_BIT = 8
_USUAL = 0.995


def _trigrams(text: str) -> np.ndarray:
    plain = re.sub("[‘’“”–—]", "'", f"  {' '.join(text[:2000].lower().split())} ")
    codes = _CODES[np.frombuffer(plain.encode(errors="replace"), np.uint8)]
    return (codes[:-2] * _SYMBOLS + codes[1:-1]) * _SYMBOLS + codes[2:]


@dataclass(frozen=True)
class Profile:
    surprisal: np.ndarray
    """Of each letter after each two, in eighths of a bit."""
    most_surprisal: float
    most_characters: float

    def _mean_surprisal(self, text: str) -> float:
        return float(self.surprisal[_trigrams(text)].mean())

    def is_far(self, text: str) -> bool:
        """True of about one in a hundred texts of the training domains."""
        return len(text) > self.most_characters or self._mean_surprisal(text) > self.most_surprisal

    @classmethod
    def fit(cls, train: Iterable[str], validation: Sequence[str]) -> "Profile":
        counts = np.bincount(np.concatenate(list(map(_trigrams, train))), minlength=_SYMBOLS**3)
        smoothed = counts.reshape(-1, _SYMBOLS) + 0.1
        bits = -np.log2(smoothed / smoothed.sum(axis=1, keepdims=True)).ravel()
        table = (bits * _STEPS_A_BIT).round().clip(max=255).astype(np.uint8)
        means = [table[_trigrams(text)].mean() for text in validation]
        lengths = [len(text) for text in validation]
        return cls(
            table, float(np.quantile(means, _USUAL)), 1.5 * float(np.quantile(lengths, _USUAL))
        )

    def save(self, path: Path) -> None:
        with replacing(path) as temporary:
            np.savez_compressed(temporary, **vars(self))


@cache
def shipped_profile() -> Profile:
    with np.load(PROFILE) as stored:
        return Profile(**stored)

"""The spelling of a batch of texts, as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Optional

import numpy as np
import torch

from allennlp_dgot.text.format1 import WordKind, key_of, signs, spelled

__all__ = ["Spelling", "WordKind"]


@dataclass(frozen=True)
class Spelling:
    """One side of a batch, as `runtime.spelled` reads it. Padding is all 0."""

    keys: torch.Tensor
    kinds: torch.Tensor
    """Both of shape (batch, tokens)."""
    text_keys: torch.Tensor
    """Equal for identical texts. Shape: (batch,)"""
    shapes: Optional[torch.Tensor] = None
    """Shape: (batch, tokens)"""
    signs: Optional[torch.Tensor] = None
    """From `runtime.signs`, in no relation to the words' places. Shape: (batch, tokens, 2)"""

    @classmethod
    def of(
        cls, texts: Sequence[str], words: Sequence[list[str]], device: torch.device
    ) -> "Spelling":
        table = np.zeros((len(words), max(map(len, words)), 3), np.int64)
        for row, of_text in zip(table, words, strict=True):
            row[: len(of_text)] = spelled(of_text)
        keys, kinds, shapes = torch.from_numpy(table).to(device).unbind(-1)
        settled = np.zeros((*table.shape[:2], 2), np.int64)
        for row, text, of_text in zip(settled, texts, words, strict=True):
            row[: len(of_text)] = signs(text, len(of_text))
        text_keys = torch.tensor(list(map(key_of, texts)), device=device)
        return cls(keys, kinds, text_keys, shapes, torch.from_numpy(settled).to(device))

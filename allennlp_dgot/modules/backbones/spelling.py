"""The spelling of a batch of texts, as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Optional

import numpy as np
import torch

from allennlp_dgot.text.frozen import spelling_keys


@dataclass(frozen=True)
class Spelling:
    """One side of a batch, as `spelling_keys` reads it. Padding is all 0."""

    keys: torch.Tensor
    kinds: torch.Tensor
    """Both of shape (batch, tokens)."""
    text_keys: torch.Tensor
    """Equal for identical texts. Shape: (batch,)"""
    shapes: torch.Tensor
    """Shape: (batch, tokens)"""
    signs: Optional[torch.Tensor] = None
    """In no relation to the words' places. Shape: (batch, tokens, 2)"""

    @classmethod
    def of(
        cls, texts: Sequence[str], words: Sequence[list[str]], device: torch.device
    ) -> "Spelling":
        table = np.zeros((len(words), max(map(len, words)), 3), np.int64)
        signs = np.zeros((*table.shape[:2], 2), np.int64)
        read = list(map(spelling_keys, texts, words))
        for number, own in enumerate(read):
            table[number, : len(own.words)] = own.words
            signs[number, : len(own.words)] = own.signs
        keys, kinds, shapes = torch.from_numpy(table).to(device).unbind(-1)
        text_keys = torch.tensor([own.text for own in read], device=device)
        return cls(keys, kinds, text_keys, shapes, torch.from_numpy(signs).to(device))

"""What every backbone offers to a head."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Optional

import numpy as np
import torch
from allennlp.common import Registrable
from allennlp.data import TextFieldTensors

from allennlp_dgot.modules.backbones.spelling import Spelling


@dataclass(frozen=True)
class TokenStates:
    """One side of a batch of pairs. Values at padded positions mean nothing."""

    vectors: torch.Tensor
    """Shape: (batch, tokens, `Backbone.get_output_dim()`)"""
    mask: torch.Tensor
    """Shape: (batch, tokens); true for a real token."""
    word_vectors: Optional[torch.Tensor] = None
    """The embeddings before any context. Shape: (batch, tokens, `Backbone.get_word_dim()`)"""
    summary: Optional[torch.Tensor] = None
    """The whole text as the backbone's own classifier pools it.

    Shape: (batch, `Backbone.get_summary_dim()`)
    """
    spelling: Optional[Spelling] = None
    words: Optional[list[list[str]]] = None
    truncated: Optional[list[bool]] = None
    """These three come from a backbone that splits raw text itself."""
    judgements: Mapping[str, torch.Tensor] = field(default_factory=dict)
    """Other models' log-odds for the whole pair, the same on both sides. Shape: (batch,)"""

    def get_word_vectors(self) -> torch.Tensor:
        """`word_vectors`, or `vectors` from a backbone that has nothing else."""
        return self.vectors if self.word_vectors is None else self.word_vectors

    def as_arrays(self) -> dict[str, np.ndarray]:
        """The tensors, under the names that encoded texts and exported heads have for them."""
        tensors = {"vectors": self.vectors, "mask": self.mask, "summary": self.summary}
        if self.word_vectors is not self.vectors:
            tensors["word_vectors"] = self.word_vectors
        if (spelling := self.spelling) is not None:
            tensors["spelling"] = torch.stack([spelling.keys, spelling.kinds, spelling.shapes], -1)
            tensors |= {"text_keys": spelling.text_keys, "signs": spelling.signs}
        return {name: each.cpu().numpy() for name, each in tensors.items() if each is not None}

    @classmethod
    def of(cls, tensors: Mapping[str, torch.Tensor]) -> "TokenStates":
        """From tensors with the names of `as_arrays`."""
        spelling = None
        if "spelling" in tensors:
            keys, kinds, shapes = (tensors["spelling"][..., column] for column in range(3))
            spelling = Spelling(keys, kinds, tensors["text_keys"], shapes, tensors.get("signs"))
        optional = tensors.get("word_vectors"), tensors.get("summary")
        return cls(tensors["vectors"], tensors["mask"], *optional, spelling)


class Backbone(torch.nn.Module, Registrable):
    """Turns two texts into token states."""

    def forward(
        self, first: TextFieldTensors, second: TextFieldTensors
    ) -> tuple[TokenStates, TokenStates]:
        """Encode a batch of pairs.

        Args:
            first: The tensors of the first texts, or the texts themselves under `raw_text`.
            second: Those of the second texts.

        Returns:
            The states of each side.
        """
        raise NotImplementedError

    def get_output_dim(self) -> int:
        """The width of `TokenStates.vectors`."""
        raise NotImplementedError

    def get_word_dim(self) -> int:
        """The width of `TokenStates.word_vectors`."""
        return self.get_output_dim()

    def get_summary_dim(self) -> int:
        """The width of `TokenStates.summary`."""
        return self.get_output_dim()


class SeparableBackbone(Backbone):
    """A backbone whose states for one text do not depend on the other, so they can be cached."""

    def encode(self, text: TextFieldTensors) -> TokenStates:
        """The states of one side of a batch."""
        raise NotImplementedError

    def forward(
        self, first: TextFieldTensors, second: TextFieldTensors
    ) -> tuple[TokenStates, TokenStates]:
        return self.encode(first), self.encode(second)

"""Frozen word vectors that travel with the archive."""

import os
import shutil
from pathlib import Path
from typing import Optional

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import TokenEmbedder

from allennlp_dgot._files import replacing
from allennlp_dgot.corpora.vectors import VectorTable, word_key
from allennlp_dgot.errors import InputError

_UNKNOWN_KEY = word_key("@@UNKNOWN@@")


@TokenEmbedder.register("word_vectors")
class WordVectorEmbedder(TokenEmbedder):
    """Looks up the keys of the `word_keys` indexer in a table made by `dgot prepare`.

    A word that the table lacks gets a hashed vector of its own. The table is no part of the
    weights, so checkpoints do not repeat it: it is stored once in the serialization directory as
    `stored_as`, and the config lists that name in `include_in_archive`.

    `length` scales every vector to one length. `embedding_dim` pads a narrower table with zeros.

    With `share_unknown`, all words that the table lacks get one vector, as AllenNLP's own embedder
    gives them. The `special_tokens`, such as a token that ends each text, still get their own.
    """

    def __init__(
        self,
        pretrained_file: Optional[str] = None,
        length: Optional[float] = None,
        embedding_dim: Optional[int] = None,
        stored_as: str = "word_vectors.npz",
        serialization_dir: Optional[str] = None,
        share_unknown: bool = False,
        special_tokens: Optional[list[str]] = None,
    ) -> None:
        super().__init__()
        stored = Path(serialization_dir, stored_as) if serialization_dir else None
        self._table = VectorTable.load(_locate(pretrained_file, stored))
        self._length = length
        self._share_unknown = share_unknown
        self._special_keys = {word_key(token) for token in special_tokens or ()}
        self._output_dim = embedding_dim or self._table.dimensions
        if self._output_dim < self._table.dimensions:
            raise ConfigurationError(
                f"{self._table.name} has {self._table.dimensions} dimensions but embedding_dim is "
                f"{embedding_dim}; set word_dim in the config to {self._table.dimensions}"
            )

    def get_output_dim(self) -> int:
        return self._output_dim

    def forward(self, tokens: torch.Tensor, fallback: torch.Tensor) -> torch.Tensor:
        # Each distinct word of the batch is looked up once.
        both = torch.stack([tokens, fallback]).flatten(1).cpu().numpy()
        keys, places = np.unique(both, return_inverse=True)
        preferred, other = places.reshape(both.shape)
        rows = self._table.find(keys)
        places = np.where((rows[preferred] < 0) & (rows[other] >= 0), other, preferred)

        # Shape: (distinct words, dimensions)
        vectors = torch.from_numpy(self._table.vectors[rows]).float()
        for place in np.unique(places[rows[places] < 0]):
            key = keys[place]
            vectors[place] = self._unknown_vector(key) if key else 0
        if self._length is not None:
            vectors = torch.nn.functional.normalize(vectors, dim=-1) * self._length
        vectors = torch.nn.functional.pad(vectors, (0, self._output_dim - vectors.size(1)))
        indices = torch.from_numpy(places).view(tokens.shape).to(tokens.device)
        return torch.nn.functional.embedding(indices, vectors.to(tokens.device))

    def _unknown_vector(self, key: int) -> torch.Tensor:
        if self._share_unknown and key not in self._special_keys:
            key = _UNKNOWN_KEY
        return torch.from_numpy(self._table.hashed_vector(key))


def _locate(pretrained_file: Optional[str], stored: Optional[Path]) -> Path:
    """The table to load. AllenNLP removes `pretrained_file` when it loads an archive."""
    source = Path(pretrained_file) if pretrained_file else None
    if stored and stored.exists():
        if (
            source
            and source.exists()
            and VectorTable.describe(source) != VectorTable.describe(stored)
        ):
            raise InputError(f"differs from the vectors that this run began with, {stored}", source)
        return stored
    if source is None:
        raise ConfigurationError(
            "no word vectors: to train, set pretrained_file; an archive holds them only if "
            "include_in_archive named the embedder's stored_as file"
        )
    if not source.exists():
        raise InputError("no such file; make it with `dgot prepare` (`make data`)", source)
    if stored:
        with replacing(stored) as temporary:
            try:
                os.link(source.resolve(), temporary)
            except OSError:
                shutil.copyfile(source, temporary)
    return source

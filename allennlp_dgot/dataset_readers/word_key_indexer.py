"""Indexing words without a vocabulary."""

import numpy as np
import torch
from allennlp.common.util import pad_sequence_to_length
from allennlp.data import Token, TokenIndexer, Vocabulary

from allennlp_dgot.corpora.vectors import word_key


@TokenIndexer.register("word_keys")
class WordKeyIndexer(TokenIndexer):
    """Gives each word its `word_key`, for the `word_vectors` embedder.

    Nothing depends on the training data, so a word first met in `predict` is as good as any other.
    The embedder tries the word as written and then in lower case; `lowercase_tokens` reverses that.
    """

    def __init__(self, lowercase_tokens: bool = False, token_min_padding_length: int = 0) -> None:
        super().__init__(token_min_padding_length)
        self.lowercase_tokens = lowercase_tokens

    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        pass

    def tokens_to_indices(
        self, tokens: list[Token], vocabulary: Vocabulary
    ) -> dict[str, list[int]]:
        written = [word_key(token.text) for token in tokens]
        lowered = [word_key(token.text.lower()) for token in tokens]
        if self.lowercase_tokens:
            return {"tokens": lowered, "fallback": written}
        return {"tokens": written, "fallback": lowered}

    def get_empty_token_list(self) -> dict[str, list[int]]:
        return {"tokens": [], "fallback": []}

    def as_padded_tensor_dict(
        self, tokens: dict[str, list[int]], padding_lengths: dict[str, int]
    ) -> dict[str, torch.Tensor]:
        # torch reads lists several times more slowly than numpy does.
        return {
            name: torch.from_numpy(
                np.array(pad_sequence_to_length(keys, padding_lengths[name]), np.int64)
            )
            for name, keys in tokens.items()
        }

"""A character encoder that reads each distinct word of a batch once."""

from typing import Any

import numpy
import torch
from allennlp.modules.seq2vec_encoders import PytorchSeq2VecWrapper
from allennlp.modules.token_embedders import TokenCharactersEncoder

from allennlp_dgot.modules._fast.packing import Packing
from allennlp_dgot.modules._fast.recurrent import final_states, run_recurrent


class _DistinctWordsEncoder(TokenCharactersEncoder):
    def forward(self, token_characters: torch.Tensor) -> torch.Tensor:
        # Shape: (tokens, characters)
        spellings = token_characters.flatten(0, -2).contiguous()
        # One opaque value a row sorts many times faster than `unique(dim=0)` does.
        rows = spellings.cpu().numpy()
        keys = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
        examples, inverse = (
            torch.from_numpy(indices).to(spellings.device)
            for indices in numpy.unique(keys, return_index=True, return_inverse=True)[1:]
        )
        words = spellings[examples]
        packing = Packing(words != 0)
        rnn = self._encoder._module._module
        states = run_recurrent(rnn, self._embedding._module(packing.pack(words)), packing)
        encoded = final_states(rnn, states, packing).index_select(0, inverse)
        return self._dropout(encoded.unflatten(0, token_characters.shape[:-1]))


def encode_words_once(module: Any) -> None:
    """Swap, in place, the recurrent character encoders that always give a word the same vector."""
    for layer in module.modules():
        if type(layer) is TokenCharactersEncoder:
            encoder = layer._encoder._module
            rnn = encoder._module if isinstance(encoder, PytorchSeq2VecWrapper) else None
            if isinstance(rnn, torch.nn.RNNBase) and not rnn.dropout:
                layer.__class__ = _DistinctWordsEncoder

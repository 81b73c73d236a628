"""The bilateral multi-perspective matching encoder (Wang et al. 2017)."""

import math
from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError, check_dimensions_match
from allennlp.data import TextFieldTensors
from allennlp.modules import Seq2SeqEncoder, Seq2VecEncoder, TextFieldEmbedder
from allennlp.modules.bimpm_matching import BiMpmMatching
from allennlp.modules.seq2seq_encoders import PytorchSeq2SeqWrapper
from allennlp.modules.seq2vec_encoders import PytorchSeq2VecWrapper
from allennlp.nn import InitializerApplicator
from allennlp.nn.util import get_text_field_mask
from torch.utils.checkpoint import checkpoint

from allennlp_dgot.modules._fast import accelerate
from allennlp_dgot.modules._fast.characters import encode_words_once
from allennlp_dgot.modules._fast.matching import match
from allennlp_dgot.modules._fast.packing import Packing
from allennlp_dgot.modules._fast.recurrent import final_states, run_recurrent
from allennlp_dgot.modules._feature_slice import FeatureSlice
from allennlp_dgot.modules.backbones.backbone import Backbone, TokenStates

# Training takes about 100 kB a token. A larger batch goes in chunks of half this size, which the
# backward pass computes again one by one.
_TOKENS_AT_ONCE = 3200

_TAPS = ("aggregator", "encoder", "joined")


@Backbone.register("bimpm")
class BiMpmBackbone(Backbone):
    """allennlp-models' `bimpm` up to its classifier, with the same parts and parameter names.

    `tap` chooses the token states: the `aggregator`'s, which sees only match features; the context
    `encoder`'s, with its two layers side by side; or those `joined` with the aggregator's, which
    come last. The summary is the aggregator's final states, so that must be an `lstm`, `gru` or
    `rnn`. Under `encoder` nothing would read the matchers and the aggregator: they are dropped,
    and the summary is the mean state.

    With `word_features` [start, stop], heads see only that slice of each embedding as the word's
    vector. It lets them read the frozen vectors without the learned encoding of the characters.

    On a CPU the recurrent and matching layers run as compiled kernels.
    """

    def __init__(
        self,
        text_field_embedder: TextFieldEmbedder,
        matcher_word: BiMpmMatching,
        encoder1: Seq2SeqEncoder,
        matcher_forward1: BiMpmMatching,
        matcher_backward1: BiMpmMatching,
        encoder2: Seq2SeqEncoder,
        matcher_forward2: BiMpmMatching,
        matcher_backward2: BiMpmMatching,
        aggregator: Seq2VecEncoder,
        dropout: float = 0.1,
        initializer: Optional[InitializerApplicator] = None,
        tap: str = "aggregator",
        word_features: Optional[list[int]] = None,
    ) -> None:
        super().__init__()
        if tap not in _TAPS:
            raise ConfigurationError(f"tap must be one of {_TAPS}, not {tap!r}")
        self._tap = tap
        self._word_slice = FeatureSlice(text_field_embedder.get_output_dim(), word_features)
        self.text_field_embedder = text_field_embedder
        self.matcher_word = matcher_word
        self.encoder1 = encoder1
        self.matcher_forward1 = matcher_forward1
        self.matcher_backward1 = matcher_backward1
        self.encoder2 = encoder2
        self.matcher_forward2 = matcher_forward2
        self.matcher_backward2 = matcher_backward2
        self.aggregator = aggregator
        self.dropout = torch.nn.Dropout(dropout)
        self._check_parts()
        if tap == "encoder":
            for name, _ in list(self.named_children()):
                if name.startswith(("matcher_", "aggregator")):
                    delattr(self, name)
        encode_words_once(accelerate(self))
        if initializer is not None:
            initializer(self)

    def _check_parts(self) -> None:
        if not _wraps_rnn(self.aggregator):
            raise ConfigurationError("the aggregator must be an lstm, gru or rnn")
        word_dim = self.text_field_embedder.get_output_dim()
        dim1, dim2 = self.encoder1.get_output_dim(), self.encoder2.get_output_dim()
        check_dimensions_match(
            word_dim, self.encoder1.get_input_dim(), "word dim", "encoder1 input"
        )
        check_dimensions_match(dim1, self.encoder2.get_input_dim(), "encoder1", "encoder2 input")
        matched_dims = {
            "matcher_word": word_dim,
            "matcher_forward1": dim1 // 2,
            "matcher_backward1": dim1 - dim1 // 2,
            "matcher_forward2": dim2 // 2,
            "matcher_backward2": dim2 - dim2 // 2,
        }
        for name, dim in matched_dims.items():
            check_dimensions_match(dim, getattr(self, name).hidden_dim, "its input", name)
        features = sum(getattr(self, name).get_output_dim() for name in matched_dims)
        check_dimensions_match(
            features, self.aggregator.get_input_dim(), "matching features", "aggregator input"
        )

    def get_output_dim(self) -> int:
        encoders = [] if self._tap == "aggregator" else [self.encoder1, self.encoder2]
        aggregators = [] if self._tap == "encoder" else [self.aggregator]
        return sum(part.get_output_dim() for part in encoders + aggregators)

    def get_summary_dim(self) -> int:
        return (self if self._tap == "encoder" else self.aggregator).get_output_dim()

    def get_word_dim(self) -> int:
        return self._word_slice.width

    def forward(
        self, first: TextFieldTensors, second: TextFieldTensors
    ) -> tuple[TokenStates, TokenStates]:
        both = _one_batch(first, second)
        # Shape: (2, batch, tokens)
        mask = get_text_field_mask(both).unflatten(0, (2, -1))
        # Shape: (2, batch, tokens, word dim)
        words = self.text_field_embedder(both).unflatten(0, (2, -1))

        tokens = int(mask.sum())
        if tokens > _TOKENS_AT_ONCE and torch.is_grad_enabled():
            chunks = math.ceil(2 * tokens / _TOKENS_AT_ONCE)
            parts = [
                checkpoint(self._aggregate, *chunk, use_reentrant=False)
                for chunk in zip(words.chunk(chunks, 1), mask.chunk(chunks, 1), strict=True)
            ]
            vectors, summaries = (torch.cat(each, dim=1) for each in zip(*parts, strict=True))
        else:
            vectors, summaries = self._aggregate(words, mask)

        def states(side: int, text: TextFieldTensors) -> TokenStates:
            own_mask = get_text_field_mask(text)
            own = side, slice(None), slice(own_mask.size(1))
            word_vectors = self._word_slice.of(words[own])
            return TokenStates(vectors[own], own_mask, word_vectors, summaries[side])

        return states(0, first), states(1, second)

    def _aggregate(self, words: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """The token states and the summaries. Here too, the first axis is the side."""
        # Both texts go through every layer together, as one matrix of their real tokens.
        packing = Packing(mask.flatten(0, 1))
        # Shape: (real tokens, word dim)
        embedded = self.dropout(packing.pack(words.flatten(0, 1)))
        encoded1 = self.dropout(_encode(self.encoder1, embedded, packing))
        encoded2 = self.dropout(_encode(self.encoder2, encoded1, packing))
        if self._tap == "encoder":
            states = packing.unpack(torch.cat([encoded1, encoded2], dim=1)).unflatten(0, (2, -1))
            return states, states.sum(dim=2) / mask.sum(dim=2, keepdim=True).clamp(min=1)
        forward1, backward1 = _halves(encoded1)
        forward2, backward2 = _halves(encoded2)
        features = [
            match(self.matcher_word, embedded, packing),
            match(self.matcher_forward1, forward1, packing),
            match(self.matcher_backward1, backward1, packing),
            match(self.matcher_forward2, forward2, packing),
            match(self.matcher_backward2, backward2, packing),
        ]
        matched = self.dropout(torch.cat(features, dim=1))
        aggregated = self.dropout(_encode(self.aggregator, matched, packing))
        summaries = final_states(self.aggregator._module, aggregated, packing)
        if self._tap == "joined":
            aggregated = torch.cat([encoded1, encoded2, aggregated], dim=1)
        return packing.unpack(aggregated).unflatten(0, (2, -1)), summaries.unflatten(0, (2, -1))


def _one_batch(first: TextFieldTensors, second: TextFieldTensors) -> TextFieldTensors:
    def stacked(top: torch.Tensor, bottom: torch.Tensor) -> torch.Tensor:
        both = top.new_zeros(2, *map(max, top.shape, bottom.shape))
        for half, tensor in zip(both, (top, bottom), strict=True):
            half[tuple(map(slice, tensor.shape))] = tensor
        return both.flatten(0, 1)

    return {
        indexer: {name: stacked(tensor, second[indexer][name]) for name, tensor in tensors.items()}
        for indexer, tensors in first.items()
    }


def _wraps_rnn(encoder: torch.nn.Module) -> bool:
    is_wrapper = isinstance(encoder, (PytorchSeq2SeqWrapper, PytorchSeq2VecWrapper))
    return is_wrapper and isinstance(encoder._module, torch.nn.RNNBase) and not encoder.stateful


def _encode(encoder: Any, tokens: torch.Tensor, packing: Packing) -> torch.Tensor:
    if _wraps_rnn(encoder):
        return run_recurrent(encoder._module, tokens, packing)
    return packing.pack(encoder(packing.unpack(tokens), packing.mask))


def _halves(states: torch.Tensor) -> tuple[torch.Tensor, ...]:
    half = states.size(1) // 2
    return states.split([half, states.size(1) - half], dim=1)

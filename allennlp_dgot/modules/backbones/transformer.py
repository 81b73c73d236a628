"""Pretrained transformers as backbones. They take raw text, and give one state for each word."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError

from allennlp_dgot.inference.runtime import Words, shorter_first
from allennlp_dgot.modules._pretrained import (
    Network,
    load_tokenizer,
    pools_by_first_subword,
    raw_texts,
)
from allennlp_dgot.modules.backbones.backbone import Backbone, SeparableBackbone, TokenStates
from allennlp_dgot.modules.backbones.spelling import Spelling

_POOLINGS = ("mean", "first", "published")


class _Transformer(Backbone):
    def __init__(
        self,
        model_name: str,
        tuning: str = "frozen",
        int8: bool = False,
        adapter_rank: int = 8,
        max_pieces: int = 256,
        split_unspaced: bool = False,
        whole_texts: bool = False,
        dropout: bool = True,
        bfloat16: bool = False,
    ) -> None:
        super().__init__()
        self.split_unspaced = split_unspaced
        self.tokenizer = load_tokenizer(model_name, max_pieces, whole_texts)
        self._network = Network(
            model_name, tuning, int8, adapter_rank, dropout=dropout, bfloat16=bfloat16
        )

    def get_output_dim(self) -> int:
        return self._network.config.hidden_size


@Backbone.register("transformer")
class TransformerBackbone(_Transformer, SeparableBackbone):
    """Encodes each text alone.

    The summary is by `pooling` the `mean` state, that of the `first` subword, or whichever of these
    the model was `published` with.

    `tuning` is `frozen`, `adapters` (of rank `adapter_rank`), `layers` (all but the embeddings of
    the subwords) or `full`. `int8` speeds up a frozen network on a CPU. With
    `split_unspaced`, each subword of Chinese, Japanese or Thai counts as a word. With
    `whole_texts`, a text longer than `max_pieces` is read in several windows. Without `dropout` the
    network trains with none. `bfloat16` lowers its precision in training and in scoring.
    """

    def __init__(self, model_name: str, pooling: str = "mean", **kwargs: Any) -> None:
        if pooling not in _POOLINGS:
            raise ConfigurationError(f"pooling must be one of {_POOLINGS}, not {pooling!r}")
        super().__init__(model_name, **kwargs)
        self.pools_by_first = pooling == "first" or (
            pooling == "published" and pools_by_first_subword(model_name)
        )

    def _encoded(self, texts: Sequence[str]) -> dict[str, tuple[torch.Tensor, Words]]:
        distinct = list(dict.fromkeys(texts))
        encodings, states = self.tokenizer.read(distinct, self._network, torch.cat)
        as_words = partial(Words.of, split_unspaced=self.split_unspaced)
        encoded = zip(states, map(as_words, distinct, encodings), strict=True)
        return dict(zip(distinct, encoded, strict=True))

    def _states(self, texts: Sequence[str], encoded: dict[str, Any]) -> TokenStates:
        subwords, words = zip(*(encoded[text] for text in texts), strict=True)
        summaries = [each[0] if self.pools_by_first else each.mean(dim=0) for each in subwords]
        return _word_states(texts, subwords, words, summaries)

    def encode(self, text: Any) -> TokenStates:
        return self._states(text, self._encoded(raw_texts(text)))

    def forward(self, first: Any, second: Any) -> tuple[TokenStates, TokenStates]:
        encoded = self._encoded([*raw_texts(first), *raw_texts(second)])
        return self._states(first, encoded), self._states(second, encoded)


@Backbone.register("joint_transformer")
class JointTransformerBackbone(_Transformer):
    """Reads both texts as one sequence. Both summaries are the state that a classifier would read.

    With `symmetric` the shorter text always comes first, so swapping the texts changes nothing.
    """

    def __init__(self, symmetric: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if self.split_unspaced or self.tokenizer.whole_texts:
            raise ConfigurationError("split_unspaced and whole_texts are for transformer only")
        self._symmetric = symmetric

    def forward(self, first: Any, second: Any) -> tuple[TokenStates, TokenStates]:
        pairs = list(zip(raw_texts(first), raw_texts(second), strict=True))
        ordered = [shorter_first(pair) for pair in pairs] if self._symmetric else pairs
        encodings = self.tokenizer(*zip(*ordered, strict=True))
        subwords = self._network(encodings)
        # A decoder has read everything only at its last subword.
        index = -1 if self._network.config.is_encoder_decoder else 0
        summaries = [states[index] for states in subwords]

        def side(number: int, texts: Sequence[str]) -> TokenStates:
            words = [
                Words.of(pair[number], encoding, number if pair == order else 1 - number)
                for pair, order, encoding in zip(pairs, ordered, encodings, strict=True)
            ]
            return _word_states(texts, subwords, words, summaries)

        return side(0, first), side(1, second)


def _word_states(
    texts: Sequence[str],
    subwords: Sequence[torch.Tensor],
    words: Sequence[Words],
    summaries: list[torch.Tensor],
) -> TokenStates:
    """A word's state is the sum of its subwords' states, so a rare word is a long vector."""
    device, width = subwords[0].device, max(len(each.words) for each in words)
    rows, slots, start = [], [], 0
    for number, (states, each) in enumerate(zip(subwords, words, strict=True)):
        rows += [start + subword for subword in each.subwords]
        slots += [number * width + owner for owner in each.owners]
        start += len(states)
    # Shape: (subwords of all texts, state dim)
    chosen = torch.cat(list(subwords))[torch.tensor(rows, device=device)].float()
    vectors = chosen.new_zeros(len(words) * width, chosen.shape[1])
    vectors.index_add_(0, torch.tensor(slots, device=device), chosen)
    lengths = torch.tensor([len(each.words) for each in words], device=device)
    tokens = [each.words for each in words]
    return TokenStates(
        vectors.view(len(words), width, -1),
        torch.arange(width, device=device) < lengths.unsqueeze(1),
        summary=torch.stack(summaries).float(),
        spelling=Spelling.of(texts, tokens, device),
        words=tokens,
        truncated=[each.truncated for each in words],
    )

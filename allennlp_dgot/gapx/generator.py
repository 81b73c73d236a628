"""A sequence-to-sequence model that says how likely a text is: one part of GAPX."""

from typing import Any, NamedTuple, Optional

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from more_itertools import chunked
from torch.nn.utils.rnn import pad_sequence

from allennlp_dgot.inference.runtime import Words
from allennlp_dgot.modules import FastDropout, load_pretrained, load_tokenizer, raw_texts
from allennlp_dgot.modules.precision import TrainingPrecision

_IGNORED = -100
_SEQUENCES_AT_A_TIME = 32


@Model.register("generator")
class Generator(Model):
    """Learns to write the second text from the first, or with `joined` both from nothing.

    `nll` is the mean negative log-likelihood of a subword; without `joined`, its mean over both
    directions. A text is cut after `max_pieces`. `precision` applies to training only.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        model_name: str = "facebook/bart-base",
        joined: bool = False,
        max_pieces: int = 40,
        precision: str = "float32",
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if not load_pretrained("AutoConfig", model_name).is_encoder_decoder:
            raise ConfigurationError(f"{model_name} is not a sequence-to-sequence model")
        self._precision = TrainingPrecision(precision)
        self._joined = joined
        # Each text has a start and an end mark besides.
        self._tokenizer = load_tokenizer(model_name, (max_pieces + 2) * (2 if joined else 1))
        self._network = load_pretrained("AutoModelForSeq2SeqLM", model_name).train()

    def forward(
        self,
        premise: list[str],
        hypothesis: list[str],
        metadata: Optional[list[dict[str, Any]]] = None,
        label: Optional[torch.Tensor] = None,
    ) -> dict[str, Any]:
        first, second = raw_texts(premise), raw_texts(hypothesis)
        if self._joined:
            sources, targets = self._tokenizer([""] * len(first)), self._tokenizer(first, second)
        elif self.training:
            sources, targets = self._tokenizer(first), self._tokenizer(second)
        else:
            sources = self._tokenizer(second + first)
            targets = sources[len(first) :] + sources[: len(first)]
        losses = self._losses(sources, targets)
        # Shape: (directions, batch)
        means = torch.stack([each.mean() for each in losses]).view(-1, len(first))
        totals = torch.stack([each.sum() for each in losses]).view(-1, len(first))
        outputs: dict[str, Any] = {
            "loss": torch.cat(losses).mean(),
            "nll": means.mean(dim=0),
            "total_nll": totals.mean(dim=0),
        }
        if not (self._joined or self.training):
            by_word = list(map(_by_word, first + second, targets, losses))
            outputs["by_word"] = list(
                zip(by_word[: len(first)], by_word[len(first) :], strict=True)
            )
        return outputs

    def _losses(self, sources: list[Any], targets: list[Any]) -> list[torch.Tensor]:
        """For each target, the negative log-likelihood of each of its subwords."""
        losses: dict[int, torch.Tensor] = {}
        order = sorted(range(len(targets)), key=lambda n: (len(targets[n]), len(sources[n])))
        for indices in chunked(order, _SEQUENCES_AT_A_TIME):
            wanted = [targets[index].ids for index in indices]
            flat = self._flat_losses([sources[index].ids for index in indices], wanted)
            losses.update(zip(indices, flat.split(list(map(len, wanted))), strict=True))
        return [losses[index] for index in range(len(targets))]

    def _flat_losses(self, sources: list[list[int]], targets: list[list[int]]) -> torch.Tensor:
        network = self._network

        def padded(rows: list[list[int]], value: int) -> torch.Tensor:
            return pad_sequence(list(map(torch.tensor, rows)), True, value).to(network.device)

        labels = padded(targets, _IGNORED)
        is_subword = labels != _IGNORED
        # Logits are the largest tensors by far, so none are made for padding.
        unpadded = network.get_output_embeddings().register_forward_pre_hook(
            lambda _, states: states[0][is_subword]
        )
        with unpadded, self._precision.applied_to(self), FastDropout():
            logits = network(
                input_ids=padded(sources, network.config.pad_token_id),
                attention_mask=padded([[1] * len(row) for row in sources], 0),
                decoder_input_ids=network.prepare_decoder_input_ids_from_labels(labels),
                use_cache=False,
            ).logits
        return torch.nn.functional.cross_entropy(
            logits.float(), labels[is_subword], reduction="none"
        )


class _WordLosses(NamedTuple):
    words: Words
    nll: np.ndarray
    """Each word's part of the text's mean."""
    share: np.ndarray
    """Its share of the subwords."""


def _by_word(text: str, encoding: Any, losses: torch.Tensor) -> _WordLosses:
    """The start mark counts with the first word, and the end mark with the last."""
    words = Words.of(text, encoding)
    owners = torch.zeros(len(losses), dtype=torch.long)
    owners[words.subwords] = torch.tensor(words.owners)
    owners = owners.cummax(dim=0).values
    totals = torch.bincount(owners, losses.detach().cpu().double()), torch.bincount(owners)
    return _WordLosses(words, *(each.numpy() / len(losses) for each in totals))

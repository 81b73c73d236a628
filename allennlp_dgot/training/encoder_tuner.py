"""Tuning the encoder of a model folder on a user's labels, for `dgot adapt --tune`."""

import copy
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from more_itertools import chunked
from torch.nn.functional import binary_cross_entropy_with_logits, cosine_similarity
from torch.nn.utils.rnn import pad_sequence

from allennlp_dgot._trust import is_trusted, refusal
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime import (
    ENCODER,
    PACKAGED,
    FolderBackend,
    convert,
    is_pinned,
    load_checked,
)
from allennlp_dgot.inputs import Pair

_EPOCHS, _PAIRS_A_STEP, _LEARNING_RATE = 3, 16, 3e-5
# About what a change in the cosine does to an adapted model's log-odds.
_LOG_ODDS_A_COSINE = 8.0


class EncoderTuner:
    """Trains the upper half of the layers, so that the cosine explains what a model gets wrong."""

    def __init__(self, backend: FolderBackend) -> None:
        from transformers import AutoModel

        self._backend, self._part = backend, backend.description.parts[ENCODER]
        # The package has its encoder in 8 bits only.
        source = self._part.source.replace(PACKAGED, "sentence-transformers/")
        if not (is_pinned(source) or is_trusted(source)):
            raise refusal("--tune would open this encoder, which lies outside the model", source)
        load = partial(AutoModel.from_pretrained, trust_remote_code=False)
        self._model = load_checked(source, load).eval().requires_grad_(False)
        probe = ["Is this the encoder that the folder holds?", "Parcel 17 was lost."]
        held = torch.as_tensor(backend.encode(probe).by_text["summary"])
        published = self._summaries(self._model, probe)
        if held.shape != published.shape or cosine_similarity(held, published).min() < 0.98:
            raise InputError(f"the model's encoder is no longer {source}; leave out --tune")

    def tuned(self, pairs: Sequence[Pair], log_odds: np.ndarray, weights: np.ndarray) -> bytes:
        """The graph of a tuned copy. `log_odds` are those of the pairs before the tuning."""
        model, draw = copy.deepcopy(self._model), np.random.default_rng(0)
        layers = model.encoder.layer[len(model.encoder.layer) // 2 :].requires_grad_()
        # Pairs of like length share a batch, to spare padding.
        order = np.argsort([max(len(pair.text1), len(pair.text2)) for pair in pairs], kind="stable")
        batches = list(chunked(order.tolist(), _PAIRS_A_STEP))

        def cosines(batch: list[int]) -> torch.Tensor:
            texts = [text for row in batch for text in (pairs[row].text1, pairs[row].text2)]
            summaries = self._summaries(model, texts)
            return cosine_similarity(summaries[::2], summaries[1::2])

        with torch.no_grad():
            before = list(map(cosines, batches))
        columns = np.array([log_odds, [pair.label for pair in pairs], weights], np.float32)
        optimizer = torch.optim.Adam(layers.parameters(), _LEARNING_RATE)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, _EPOCHS * len(batches))
        for index in np.concatenate([draw.permutation(len(batches)) for _ in range(_EPOCHS)]):
            offsets, labels, counts = torch.as_tensor(columns[:, batches[index]])
            change = _LOG_ODDS_A_COSINE * (cosines(batches[index]) - before[index])
            optimizer.zero_grad()
            binary_cross_entropy_with_logits(offsets + change, labels, counts).backward()
            optimizer.step()
            schedule.step()
        weights_by_name = {name: values.numpy() for name, values in model.state_dict().items()}
        return convert(model.config.to_dict(), weights_by_name, False, self._part.int8)

    def _summaries(self, model: Any, texts: Sequence[str]) -> torch.Tensor:
        encodings = self._backend.networks[ENCODER][0](list(map(self._backend.prepared, texts)))
        rows = [torch.tensor(encoding.ids) for encoding in encodings]
        ids = pad_sequence(rows, True, model.config.pad_token_id or 0)
        mask = pad_sequence(list(map(torch.ones_like, rows)), True)
        states = model(input_ids=ids, attention_mask=mask)[0]
        return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)

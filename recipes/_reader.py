"""The network that `fast`'s rereader starts from: a small entailment model, cut down further."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from allennlp_dgot.inference.runtime import deberta_buckets, from_hub, pretrained_tokenizer

_SOURCE = "cross-encoder/nli-deberta-v3-xsmall"
# The commonest of its 128,000 subwords; rarer words are spelled in these.
_SUBWORDS = 40_000
# Of its 256, so that distances up to 32 subwords stay exact.
_BUCKETS = 64


def write_starting_reader(
    folder: Path, outputs: Sequence[str], layers: Sequence[int] = range(12)
) -> None:
    from tokenizers import Tokenizer
    from transformers import AutoModelForSequenceClassification, PreTrainedTokenizerFast

    model = from_hub(_SOURCE, AutoModelForSequenceClassification.from_pretrained)
    config, encoder = model.config, model.deberta.encoder
    encoder.layer = torch.nn.ModuleList(encoder.layer[number] for number in layers)
    model.resize_token_embeddings(_SUBWORDS)

    longest = config.max_position_embeddings
    distances = np.arange(1 - longest, longest)
    old, new = (deberta_buckets(distances, n, longest) for n in (config.position_buckets, _BUCKETS))
    rows = old[np.searchsorted(new, np.arange(2 * _BUCKETS))]
    encoder.rel_embeddings.weight.data = encoder.rel_embeddings.weight.data[rows]

    # Each output starts as entailment against the other two.
    shares = torch.full((len(outputs), 3), -0.5)
    shares[:, config.label2id["entailment"]] = 1
    for values in (model.classifier.weight, model.classifier.bias):
        values.data = shares @ values.data
    config.update({"num_hidden_layers": len(layers), "position_buckets": _BUCKETS})
    config.id2label = dict(enumerate(outputs))
    config.label2id = {name: number for number, name in enumerate(outputs)}
    # One pass over the pairs leaves nothing to overfit.
    config.update({"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0})
    model.save_pretrained(folder)

    described = json.loads(pretrained_tokenizer(_SOURCE))
    del described["model"]["vocab"][_SUBWORDS:]
    described["added_tokens"] = [t for t in described["added_tokens"] if t["id"] < _SUBWORDS]
    tokenizer = Tokenizer.from_str(json.dumps(described))
    wrapped = PreTrainedTokenizerFast(tokenizer_object=tokenizer, model_max_length=longest)
    wrapped.save_pretrained(folder)

"""Teaching the reader: one pass over its lessons, which an interruption does not lose."""

import logging
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import torch
from more_itertools import chunked

from allennlp_dgot._files import replacing
from allennlp_dgot.inference.runtime import SubwordTokenizer, pretrained_tokenizer, shorter_first
from recipes._lessons import Lesson

logger = logging.getLogger(__name__)

_MOST_SUBWORDS = 128
_WARM_UP_SHARE = 0.05
_SECONDS_BETWEEN_SAVES = 120

# The subwords of each pair, and its targets.
_Batch = list[tuple[list[int], list[float]]]


def _batches(
    lessons: Sequence[Lesson], outputs: Sequence[str], start: Path, batch_size: int
) -> list[_Batch]:
    """Pairs of about one length, so that little of a batch is padding, in a seeded order."""
    tokenizer = SubwordTokenizer(pretrained_tokenizer(str(start)), _MOST_SUBWORDS)
    rows = []
    for some in chunked(lessons, 5000):
        texts = [shorter_first(each.texts) for each in some]
        encodings = tokenizer(*zip(*texts, strict=True))
        rows += [(e.ids, each.targets(outputs)) for e, each in zip(encodings, some, strict=True)]
    batches = list(chunked(sorted(rows, key=lambda row: len(row[0])), batch_size))
    Random(0).shuffle(batches)
    return batches


def _losses(model: Any, batch: _Batch) -> torch.Tensor:
    """Each output's cross-entropy, summed over the pairs that have a target for it."""
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids, _ in batch], batch_first=True)
    targets = torch.tensor([targets for _, targets in batch])
    with torch.autocast("cpu", torch.bfloat16):
        logits = model(input_ids=ids, attention_mask=ids != 0).logits
    losses = torch.nn.functional.binary_cross_entropy_with_logits(
        logits.float(), targets.nan_to_num(), weight=targets.isfinite().float(), reduction="none"
    )
    return losses.sum(dim=0)


def _position_scores(
    attention: Any,
    queries: torch.Tensor,
    keys: torch.Tensor,
    distances: torch.Tensor,
    embeddings: torch.Tensor,
    terms: int,
) -> torch.Tensor:
    """DeBERTa's scores of words against relative positions, of shape (batch x heads, n, n).

    transformers copies every position's projection for each pair of a batch. This looks them up
    once, and gives the same scores.
    """
    heads, span = attention.num_attention_heads, attention.pos_ebd_size
    length, width = queries.shape[1:]
    buckets = (distances[0] + span).clamp(0, 2 * span - 1)

    def by_position(projection: torch.nn.Module) -> torch.Tensor:
        return projection(embeddings)[buckets].view(length, length, heads, width)

    queries, keys = (each.view(-1, heads, length, width) for each in (queries, keys))
    of_queries = torch.einsum("bhid,ijhd->bhij", queries, by_position(attention.key_proj))
    of_keys = torch.einsum("bhjd,ijhd->bhij", keys, by_position(attention.query_proj))
    return (of_queries + of_keys).flatten(0, 1) / (width * terms) ** 0.5


def _quicken(model: Any) -> None:
    for layer in model.deberta.encoder.layer:
        attention = layer.attention.self
        attention.disentangled_attention_bias = partial(_position_scores, attention)


def taught_reader(
    start: Path, lessons: Sequence[Lesson], checkpoint: Path, learning_rate: float, batch_size: int
) -> Any:
    """The network in the folder `start`, after one pass. Its subwords' embeddings are frozen."""
    from transformers import AutoModelForSequenceClassification, get_linear_schedule_with_warmup

    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_pretrained(start).train()
    model.get_input_embeddings().requires_grad_(False)
    _quicken(model)
    parameters = [each for each in model.parameters() if each.requires_grad]
    outputs = sorted(model.config.label2id, key=model.config.label2id.get)
    batches = _batches(lessons, outputs, start, batch_size)
    optimizer = torch.optim.Adam(parameters, learning_rate, fused=True)
    warm_up = round(_WARM_UP_SHARE * len(batches))
    schedule = get_linear_schedule_with_warmup(optimizer, warm_up, len(batches))
    parts = {"model": model, "optimizer": optimizer, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint, weights_only=True).items():
            parts[name].load_state_dict(state)

    saved_at, recent = time.monotonic(), []
    for step in range(schedule.last_epoch, len(batches)):
        losses = _losses(model, batches[step]) / batch_size
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        recent.append(losses.detach())
        if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES or step + 1 == len(batches):
            mean = torch.stack(recent).mean(dim=0).numpy().round(3)
            logger.info("Batch %d of %d; the losses are %s.", step + 1, len(batches), mean)
            with replacing(checkpoint) as temporary:
                torch.save({name: part.state_dict() for name, part in parts.items()}, temporary)
            saved_at, recent = time.monotonic(), []
    return model.eval()

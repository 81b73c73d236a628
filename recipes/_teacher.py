"""Large models' judgements of pairs. Each model's logits are kept by the hash of each pair."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from more_itertools import chunked

from allennlp_dgot._files import replacing
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime import (
    FolderBackend,
    Judging,
    OnnxNetwork,
    SubwordTokenizer,
    pinned_revision,
    pretrained_graph,
    pretrained_tokenizer,
)
from allennlp_dgot.inputs import Pair
from allennlp_dgot.text import plain_form

logger = logging.getLogger(__name__)

_FORMAT_VERSION = 2
_AT_A_TIME = 3000
_MOST_SUBWORDS = 512


def _key(pair: Pair) -> int:
    both = json.dumps(sorted((pair.text1, pair.text2))).encode()
    return int.from_bytes(hashlib.blake2b(both, digest_size=8).digest(), "little")


def teacher_logits(name: str, judging: Judging, pairs: Sequence[Pair], folder: Path) -> np.ndarray:
    """The logits of the cross-encoder `name`, of shape (pairs, orders, labels).

    The model reads only the pairs that its file in `folder` lacks. That file holds no text, and
    outlasts an interruption.
    """
    repository = name.partition("@")[0]
    store = folder / f"{Path(repository).name}.npz"
    identity = f"{repository}@{pinned_revision(name)} {judging.both_ways} {judging.settled_below}"
    known = _read_store(store, identity)
    if missing := [pair for pair in pairs if _key(pair) not in known]:
        tokenizer = SubwordTokenizer(pretrained_tokenizer(name), _MOST_SUBWORDS)
        network = OnnxNetwork(pretrained_graph(name, classifier=True, int8=True))
        for number, some in enumerate(chunked(missing, _AT_A_TIME)):
            logger.info("%s has %d pairs to read.", repository, len(missing) - number * _AT_A_TIME)
            texts = [(plain_form(pair.text1), plain_form(pair.text2)) for pair in some]
            logits = judging.logits(tokenizer, network, texts).astype(np.float16)
            known.update(zip(map(_key, some), logits, strict=True))
            _write_store(store, identity, known)
    return np.stack([known[_key(pair)] for pair in pairs]).astype(np.float32)


def _read_store(store: Path, identity: str) -> dict[int, np.ndarray]:
    if not store.exists():
        return {}
    with np.load(store) as kept:
        if kept["format_version"] != _FORMAT_VERSION or kept["judge"] != identity:
            raise InputError("these logits are of another judge or format; delete the file", store)
        return dict(zip(kept["keys"].tolist(), kept["logits"], strict=True))


def _write_store(store: Path, identity: str, known: dict[int, np.ndarray]) -> None:
    with replacing(store) as temporary:
        np.savez_compressed(
            temporary,
            format_version=_FORMAT_VERSION,
            judge=identity,
            keys=np.array(list(known), np.uint64),
            logits=np.stack(list(known.values())),
        )


def labelled_by(model: FolderBackend, pairs: Sequence[Pair], folder: Path) -> list[Pair]:
    """The pairs, each with the probability that `model` gives it as its label."""
    odds = {
        name: part.judging.log_odds(teacher_logits(part.source, part.judging, pairs, folder))
        for name, part in model.description.parts.items()
        if part.judging
    }
    scores = []
    for start in range(0, len(pairs), _AT_A_TIME):
        some = slice(start, start + _AT_A_TIME)
        known = {name: values[some] for name, values in odds.items()}
        scores += model.outputs(pairs[some], ["score"], known)["score"].tolist()
    return [replace(pair, label=score) for pair, score in zip(pairs, scores, strict=True)]

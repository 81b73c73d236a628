"""Labelling pairs with the teacher. Its judges' logits are kept by the hash of each pair."""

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
from allennlp_dgot.inputs import Pair
from allennlp_dgot.runtime import Arrays, FolderBackend

logger = logging.getLogger(__name__)

_FORMAT_VERSION = 1
_AT_A_TIME = 3000


def _key(pair: Pair) -> int:
    both = json.dumps(sorted((pair.text1, pair.text2))).encode()
    return int.from_bytes(hashlib.blake2b(both, digest_size=8).digest(), "little")


class Teacher:
    """The file `store` holds no text. It outlasts any change to the head, and an interruption."""

    def __init__(self, model: FolderBackend, store: Path) -> None:
        self._model, self._store = model, store
        parts = model.description.parts
        self._judges = {name: part.judging for name, part in parts.items() if part.judging}
        self._identity = np.array(
            [
                f"{name} {parts[name].source} {judging.both_ways} {judging.settled_below}"
                for name, judging in sorted(self._judges.items())
            ]
        )
        self._kept: Arrays = dict(np.load(store)) if store.exists() else {}
        if self._kept.pop("format_version", 0) > _FORMAT_VERSION:
            raise InputError("this format needs a newer allennlp_dgot", store)
        if not np.array_equal(self._kept.pop("judges", self._identity), self._identity):
            raise InputError("these scores are of other judges; delete the file", store)

    def _rows(self) -> dict[int, int]:
        return {key: row for row, key in enumerate(self._kept.get("keys", np.empty(0)).tolist())}

    def read(self, pairs: Sequence[Pair]) -> None:
        """Have the judges read those of `pairs` that they have not."""
        rows = self._rows()
        missing = [pair for pair in pairs if _key(pair) not in rows]
        for number, some in enumerate(chunked(missing, _AT_A_TIME)):
            logger.info("The teacher has %d pairs to read.", len(missing) - number * _AT_A_TIME)
            texts = [(self._model.prepared(p.text1), self._model.prepared(p.text2)) for p in some]
            new = {"keys": np.array(list(map(_key, some)), np.uint64)}
            for name, judging in self._judges.items():
                new[name] = judging.logits(*self._model.networks[name], texts).astype(np.float16)
            self._kept = {k: np.concatenate([self._kept.get(k, v[:0]), v]) for k, v in new.items()}
            self._save()

    def _save(self) -> None:
        arrays = {"format_version": np.array(_FORMAT_VERSION), "judges": self._identity}
        with replacing(self._store) as temporary:
            np.savez_compressed(temporary, **arrays, **self._kept)  # type: ignore[arg-type]

    def labelled(self, pairs: Sequence[Pair]) -> list[Pair]:
        """The pairs, each with the teacher's probability as its label."""
        self.read(pairs)
        rows, labelled = self._rows(), []
        for some in chunked(pairs, _AT_A_TIME):
            chosen = [rows[_key(pair)] for pair in some]
            odds = {
                name: judging.log_odds(self._kept[name][chosen].astype(np.float32))
                for name, judging in self._judges.items()
            }
            scores = self._model.outputs(some, ["score"], odds)["score"].tolist()
            labelled += [replace(p, label=score) for p, score in zip(some, scores, strict=True)]
        return labelled

"""A table of word vectors in which every word has a vector."""

import hashlib
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from allennlp_dgot._files import PathLike, replacing
from allennlp_dgot.errors import InputError

_FORMAT_VERSION = 1


@lru_cache(maxsize=1 << 16)
def word_key(word: str) -> int:
    """A positive 63-bit number for a word, the same on every machine. 0 is left for padding."""
    digest = hashlib.blake2b(word.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return (int.from_bytes(digest, "little") >> 1) or 1


@dataclass(frozen=True, eq=False)
class VectorTable:
    """Words are found by `word_key`, so loading builds no dictionary of strings."""

    name: str
    keys: np.ndarray
    """Sorted. Shape: (words,)"""
    rows: np.ndarray
    """The row of each key; words may share one. Shape: (words,)"""
    vectors: np.ndarray
    """float16. Shape: (rows, dimensions)"""

    @classmethod
    def from_words(cls, name: str, rows: Mapping[str, int], vectors: np.ndarray) -> "VectorTable":
        keys = np.array([word_key(word) for word in rows], dtype=np.int64)
        order = keys.argsort(kind="stable")
        row_numbers = np.array(list(rows.values()), dtype=np.int32)
        return cls(name, keys[order], row_numbers[order], vectors.astype(np.float16, copy=False))

    @property
    def dimensions(self) -> int:
        return self.vectors.shape[1]

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The row of each key, or -1."""
        indices = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[indices] == keys, self.rows[indices], -1)

    def hashed_vector(self, key: int) -> np.ndarray:
        """A vector of ordinary length for a word that the table lacks, fixed by its key."""
        noise = hashlib.shake_128(int(key).to_bytes(8, "little")).digest(self.dimensions)
        vector = np.frombuffer(noise, dtype=np.uint8) - 127.5
        return vector * (self._ordinary_length / np.linalg.norm(vector))

    @cached_property
    def _ordinary_length(self) -> float:
        spread = self.vectors[:: max(1, len(self.vectors) // 1000)].astype(np.float64)
        return float(np.median(np.linalg.norm(spread, axis=1))) or 1.0

    def save(self, path: PathLike) -> dict[str, Any]:
        """Write the table and return its description: name, rows, dimensions and sha256."""
        digest = hashlib.sha256()
        for array in (self.keys, self.rows, self.vectors):
            digest.update(np.ascontiguousarray(array).data)
        description = {
            "name": self.name,
            "rows": len(self.vectors),
            "dimensions": self.dimensions,
            "sha256": digest.hexdigest(),
        }
        with replacing(path) as temporary, open(temporary, "wb") as file:
            np.savez(
                file,
                format_version=_FORMAT_VERSION,
                description=json.dumps(description),
                keys=self.keys,
                rows=self.rows,
                vectors=self.vectors,
            )
        return description

    @classmethod
    def load(cls, path: PathLike) -> "VectorTable":
        with _opened(path) as stored:
            name = json.loads(str(stored["description"]))["name"]
            return cls(name, stored["keys"], stored["rows"], stored["vectors"])

    @staticmethod
    def describe(path: PathLike) -> dict[str, Any]:
        """What `save` returned, without reading the vectors."""
        with _opened(path) as stored:
            return json.loads(str(stored["description"]))


@contextmanager
def _opened(path: PathLike) -> Iterator[Any]:
    try:
        with np.load(path, allow_pickle=False) as stored:
            version = int(stored["format_version"])
            if version <= _FORMAT_VERSION:
                yield stored
                return
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            "not a vector table, or a damaged one; make it with `dgot prepare --vectors FILE`", path
        ) from error
    raise InputError(f"vector table format {version} needs a newer allennlp_dgot", path)

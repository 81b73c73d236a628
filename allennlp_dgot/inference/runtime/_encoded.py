"""Token states of many texts, stored without padding."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Encoding:
    """What a backend makes of some texts. `by_text` has at least their `summary` vectors."""

    lengths: np.ndarray
    by_token: Arrays
    """A row for each token, text after text."""
    by_text: Arrays


class EncodedTexts:
    """What `Scorer.encode` returns. It keeps states in float16: about 1 KB a word for `fast`."""

    def __init__(
        self,
        texts: Sequence[str],
        batches: Iterable[tuple[np.ndarray, Encoding]],
        precision: type = np.float16,
    ) -> None:
        """`batches` hold indices in `texts` with their encoding, in any order."""
        self.texts = texts
        self.lengths = np.zeros(len(texts), np.int64)
        """Each text's number of tokens."""
        self._starts = np.zeros(len(texts), np.int64)
        self._by_text: Arrays = {}
        # These grow in place; joining arrays would take twice the memory.
        buffers: dict[str, bytearray] = defaultdict(bytearray)
        samples: Arrays = {}
        stored = 0
        for indices, batch in batches:
            self.lengths[indices] = batch.lengths
            self._starts[indices] = stored + batch.lengths.cumsum() - batch.lengths
            stored += int(batch.lengths.sum())
            for name, rows in batch.by_text.items():
                if name not in self._by_text:
                    self._by_text[name] = np.zeros((len(texts), *rows.shape[1:]), rows.dtype)
                self._by_text[name][indices] = rows
            for name, rows in batch.by_token.items():
                samples[name] = rows.astype(precision) if rows.dtype.kind == "f" else rows
                buffers[name] += samples[name].tobytes()
        self._by_token = {
            name: np.frombuffer(buffers[name], rows.dtype).reshape(-1, *rows.shape[1:])
            for name, rows in samples.items()
        }

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def summaries(self) -> np.ndarray:
        """One float32 vector for each text, for a nearest-neighbour index."""
        return self._by_text["summary"]

    @property
    def tokens(self) -> Arrays:
        """The arrays that have a row for each token of all the texts, in no particular order."""
        return self._by_token

    def padded(self, indices: np.ndarray) -> Arrays:
        """The arrays of those texts as one batch, with its `mask`. Padding is zero."""
        lengths = self.lengths[indices][:, None]
        mask = np.arange(lengths.max()) < lengths
        rows = (self._starts[indices][:, None] + np.arange(lengths.max()))[mask]
        batch = {"mask": mask, **{name: all[indices] for name, all in self._by_text.items()}}
        for name, values in self._by_token.items():
            kind = np.float32 if values.dtype.kind == "f" else values.dtype
            batch[name] = np.zeros((*mask.shape, *values.shape[1:]), kind)
            batch[name][mask] = values[rows]
        return batch

    def pair_batches(self, pairs: np.ndarray) -> Iterable[np.ndarray]:
        """Indices in `pairs`, grouped so that little of a batch is padding."""
        lengths = self.lengths[pairs]
        order = np.argsort(lengths[:, 0], kind="stable")
        return (order[batch] for batch in batches_by_length(lengths.max(axis=1)[order], 256, 2000))


def batches_by_length(lengths: Iterable[int], most: int, budget: int) -> Iterable[np.ndarray]:
    """Indices in `lengths`, longest first: at most `most` at a time, and `budget` when padded."""
    sizes = np.fromiter(lengths, np.int64)
    order, start = np.argsort(-sizes, kind="stable"), 0
    while start < len(order):
        size = int(np.clip(budget // max(1, sizes[order[start]]), 1, most))
        yield order[start : start + size]
        start += size

"""Running a transformer on ONNX Runtime."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from threading import Semaphore
from typing import Any, TypeVar

import numpy as np
from more_itertools import chunked

from allennlp_dgot._files import replacing, write_json, write_text
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime._checksums import DAMAGED
from allennlp_dgot.inference.runtime._convert import convert
from allennlp_dgot.inference.runtime._hub import PACKAGED, hub_file
from allennlp_dgot.inference.runtime._session import open_session
from allennlp_dgot.inference.runtime._shared_table import graph_with_table, shares_table

# Enough for full-speed matrix products, and few enough to stay in the processor's cache.
_SUBWORDS_AT_A_TIME = 512
_GRAPH, _GRAPH_VERSION = "network.onnx", 1

Result = TypeVar("Result")


def in_threads(work: Callable[[Any], Result], batches: Iterable[Any]) -> list[Result]:
    """A batch on each core, which is quicker than sharing out the small steps of one batch."""
    batches = list(batches)
    # Dask asks each of a worker's threads to keep to one core, and they must not share one pool.
    if len(batches) == 1 or (threads := _threads()) == 1:
        return list(map(work, batches))
    # Only a few batches wait in the pool, so that another thread's do not wait behind them all.
    pool, places, futures = _pool(threads, os.getpid()), Semaphore(threads + 1), []
    for batch in batches:
        places.acquire()
        futures.append(pool.submit(work, batch))
        futures[-1].add_done_callback(lambda _: places.release())
    return [future.result() for future in futures]


def _threads() -> int:
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return int(allowed) if allowed.isdecimal() and int(allowed) else _cores()


@cache
def _cores() -> int:
    """Those that this process may use, within the limit of its container."""
    from loky import cpu_count

    return cpu_count()


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Starting threads takes as long as a short text does. A forked process has lost the old."""
    return ThreadPoolExecutor(threads)


class OnnxNetwork:
    """Gives each of a tokenizer's encodings its last layer's states, or one row of logits."""

    def __init__(self, graph: bytes) -> None:
        self._session = open_session(graph)

    def __call__(self, encodings: Sequence[Any]) -> list[np.ndarray]:
        return self.run([(encoding.ids, encoding.type_ids) for encoding in encodings])

    def run(self, inputs: Sequence[tuple[list[int], list[int]]]) -> list[np.ndarray]:
        def run_batch(indices: list[int]) -> Iterable[tuple[int, np.ndarray]]:
            both = np.array([inputs[index] for index in indices], np.int64)
            [outputs] = self._session.run(None, {"ids": both[:, 0], "types": both[:, 1]})
            return zip(indices, outputs, strict=True)

        batches = equal_length_batches([len(ids) for ids, _ in inputs], _SUBWORDS_AT_A_TIME)
        outputs = dict(row for rows in in_threads(run_batch, batches) for row in rows)
        return [outputs[index] for index in range(len(inputs))]


def equal_length_batches(lengths: Iterable[int], budget: int) -> Iterator[list[int]]:
    """Indices in `lengths`, longest first, whose lengths add up to at most `budget`."""
    by_length = defaultdict(list)
    for index, length in enumerate(lengths):
        by_length[length].append(index)
    for length in sorted(by_length, reverse=True):
        yield from chunked(by_length[length], max(1, budget // length))


def pretrained_config(name: str) -> dict[str, Any]:
    return hub_file(name, "config.json", lambda file: json.loads(file.read_bytes()))


def pretrained_tokenizer(name: str) -> str:
    def read(file: Path) -> str:
        text = file.read_text(encoding="utf-8")
        # Parsing shows a download that was cut short. The package's own files are spared it.
        if not name.startswith(PACKAGED):
            json.loads(text)
        return text

    return hub_file(name, "tokenizer.json", read)


def pretrained_graph(name: str, classifier: bool, int8: bool) -> bytes:
    """A pretrained model as ONNX. What comes from the hub is converted once, and kept."""
    folder = hub_file(name, "config.json", Path.absolute).parent
    # The hub's cache has a folder for each commit, and removes our file along with it.
    is_cached = folder.parent.name == "snapshots"
    kept = folder / (f"dgot{_GRAPH_VERSION}-{classifier:d}{int8:d}.onnx" if is_cached else _GRAPH)
    config = pretrained_config(name)
    is_cut = name.startswith(PACKAGED) and shares_table(folder)
    if is_cut or (kept.exists() and (not is_cached or _is_whole(kept))):
        graph = graph_with_table(folder) if is_cut else kept.read_bytes()
        if "checksum" in config and hashlib.sha256(graph).hexdigest() != config["checksum"]:
            raise InputError(DAMAGED.format(f"{kept.name} does not have its checksum"), folder)
        return graph
    from safetensors.numpy import load_file

    graph = convert(config, hub_file(name, "model.safetensors", load_file), classifier, int8)
    if is_cached and os.access(folder, os.W_OK):
        with replacing(kept) as temporary:
            temporary.write_bytes(graph)
        write_text(kept.with_suffix(".size"), str(len(graph)))
    return graph


def _is_whole(graph: Path) -> bool:
    """A crash or a full disk can leave a converted graph short, and it is then made again."""
    size = graph.with_suffix(".size")
    return size.exists() and size.read_text() == str(graph.stat().st_size)


def write_network(folder: Path, config: Mapping[str, Any], tokenizer: str, graph: bytes) -> None:
    """A folder that can then stand for a pretrained model's name."""
    folder.mkdir(parents=True, exist_ok=True)
    public = {key: value for key, value in config.items() if not key.startswith("_")}
    write_json(folder / "config.json", {**public, "checksum": hashlib.sha256(graph).hexdigest()})
    write_text(folder / "tokenizer.json", tokenizer)
    (folder / _GRAPH).write_bytes(graph)

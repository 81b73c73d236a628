"""The one cache: results of slow, pure functions, kept on disk so that runs compute them once."""

import hashlib
import io
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Optional

import numpy as np
from more_itertools import chunked

_database: ContextVar[Optional[sqlite3.Connection]] = ContextVar("cache", default=None)


@contextmanager
def cached_outputs(path: Path) -> Iterator[None]:
    """Within the block, `through_cache` reads and fills the file `path`. Processes may share it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=600)) as database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute("CREATE TABLE IF NOT EXISTS arrays (key PRIMARY KEY, npy)")
        token = _database.set(database)
        try:
            yield
        finally:
            _database.reset(token)


def through_cache(
    name: str, inputs: Sequence[Any], compute: Callable[[Sequence[Any]], Sequence[Any]]
) -> Sequence[np.ndarray]:
    """`compute(inputs)`, an array for each. `name` must say all else that they depend on."""
    database = _database.get()
    if database is None:
        return compute(inputs)
    keys = [hashlib.sha256(repr((name, each)).encode()).digest() for each in inputs]
    found = {}
    for some in chunked(keys, 500):
        query = f"SELECT * FROM arrays WHERE key IN ({','.join('?' * len(some))})"
        found.update({key: np.load(io.BytesIO(npy)) for key, npy in database.execute(query, some)})
    missing = {key: each for key, each in zip(keys, inputs, strict=True) if key not in found}
    if missing:
        found.update(zip(missing, map(np.asarray, compute(list(missing.values()))), strict=True))
        with database:
            rows = ((key, _npy(found[key])) for key in missing)
            database.executemany("INSERT OR IGNORE INTO arrays VALUES (?, ?)", rows)
    return [found[key] for key in keys]


def _npy(array: np.ndarray) -> bytes:
    np.save(content := io.BytesIO(), array)
    return content.getvalue()

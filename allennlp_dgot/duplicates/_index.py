"""Texts and their groups, kept for searching."""

import sqlite3
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._dedupe import dedupe
from allennlp_dgot.duplicates._list import TextList, Texts
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import ModelLike, Scorer, load


@dataclass(frozen=True)
class Match:
    id: str
    text: str
    score: float
    group: int


class Entry(dict[str, Any]):
    """A row that `Index.add` gives, whose fields are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Index:
    def __init__(self, scorer: Scorer, file: PathLike = ":memory:") -> None:
        self.scorer, self._lock = scorer, threading.RLock()
        self._database = sqlite3.connect(file, check_same_thread=False)
        self._database.execute("CREATE TABLE IF NOT EXISTS rows (id UNIQUE, text, grp, vector)")

    @classmethod
    def build(cls, texts: Texts, model: ModelLike = None) -> "Index":
        index = cls(load(model))
        for row in dedupe(texts, index.scorer).groups:
            if "group" in row:
                index._insert(row["id"], row["text"], row["group"])
        return index

    @classmethod
    def load(cls, folder: PathLike, model: ModelLike = None) -> "Index":
        if not Path(folder, "index.sqlite").is_file():
            raise InputError("there is no index here; `dgot dedupe --index` makes one", folder)
        return cls(load(model), Path(folder, "index.sqlite"))

    def save(self, folder: PathLike) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        with self._lock, closing(self._database) as old:
            self._database = sqlite3.connect(Path(folder, "index.sqlite"), check_same_thread=False)
            old.backup(self._database)

    def __len__(self) -> int:
        with self._lock:
            return self._database.execute("SELECT count(*) FROM rows").fetchone()[0]

    def search(self, texts: Sequence[str], k: int = 10) -> list[list[Match]]:
        with self._lock:
            rows = self._database.execute("SELECT * FROM rows").fetchall()
        results = []
        for text in texts:
            vector = self._vector(text)
            near = sorted(rows, key=lambda row: -np.frombuffer(row[3], np.float32) @ vector)[:k]
            scores = self.scorer.score([(text, row[1]) for row in near])
            found = [Match(r[0], r[1], s, r[2]) for r, s in zip(near, scores, strict=True)]
            results.append(sorted(found, key=lambda match: -match.score))
        return results

    def add(self, texts: Texts) -> list[Entry]:
        entries = []
        with self._lock:
            for row in TextList(texts).good:
                [found] = self.search([row.text], 3)
                [last] = self._database.execute("SELECT max(grp) FROM rows").fetchone()
                is_known = found and found[0].score >= self.scorer.threshold
                name = row.id if isinstance(texts, Mapping) else str(len(self))
                entries.append(
                    Entry(id=name, group=found[0].group if is_known else (last or 0) + 1)
                )
                self._insert(name, row.text, entries[-1].group)
        return entries

    def remove(self, ids: Iterable[Any]) -> int:
        with self._lock, self._database as database:
            named = [(str(each),) for each in ids]
            return database.executemany("DELETE FROM rows WHERE id = ?", named).rowcount

    def _vector(self, text: str) -> np.ndarray:
        [vector] = self.scorer.encode([text]).summaries
        return vector / np.linalg.norm(vector)

    def _insert(self, *row: Any) -> None:
        with self._database as database:
            values = (*row, self._vector(row[1]).tobytes())
            database.execute("INSERT OR REPLACE INTO rows VALUES (?, ?, ?, ?)", values)

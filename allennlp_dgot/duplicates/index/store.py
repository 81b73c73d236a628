"""An index's rows in SQLite, and their mirror in memory."""

import errno
import json
import os
import sqlite3
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple, Optional

import numpy as np
from filelock import FileLock

from allennlp_dgot.duplicates.blocking.statistics import ListStatistics
from allennlp_dgot.duplicates.index.readers import Readers
from allennlp_dgot.errors import InputError
from allennlp_dgot.text import tidy

FILE = "index.sqlite"
_FORMAT_VERSION = 2
_SCHEMA = f"""
PRAGMA user_version = {_FORMAT_VERSION};
CREATE TABLE settings (json TEXT);
CREATE TABLE texts (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, text TEXT, grp INTEGER, vector BLOB,
    metadata TEXT
);
"""
# Format 1 has no metadata. It is read as it is, and migrated within its first change.
_FROM_FORMAT_1 = ("ALTER TABLE texts ADD metadata TEXT", "PRAGMA user_version = 2")
_DELETE = "DELETE FROM texts WHERE number = ?"

NewRow = tuple[str, str, int, np.ndarray, Optional[str]]
"""An id, a text, a group, a vector and metadata."""


class Row(NamedTuple):
    number: int
    id: str
    text: str
    group: int
    metadata: Optional[str] = None
    """As JSON."""


class Mirror:
    """Each distinct text has a place, which it keeps when its last row is removed."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.rows: list[tuple[Row, ...]] = []
        self.places: dict[str, int] = {}
        self.by_id: dict[str, Row] = {}
        self.members: dict[int, dict[str, None]] = defaultdict(dict)
        self.statistics, self.last = ListStatistics(), 0
        self.emptied: set[int] = set()
        """The places without rows."""
        self.grouped = 0
        """How many distinct texts share their group with another."""
        self._texts_of_group: Counter[int] = Counter()
        self.vectors = np.empty((0, 0), np.float32)
        """With room to grow. Those of places without rows are zero."""

    def add(self, stored: Sequence[tuple]) -> None:
        counted = []
        for number, name, written, group, blob, *metadata in stored:
            row, vector = Row(number, name, written, group, *metadata), np.frombuffer(blob, "<f2")
            place = self.places.setdefault(text := tidy(row.text), len(self.texts))
            if place >= len(self.vectors):
                grown = np.zeros((2 * place + 64, len(vector)), np.float32)
                if place:
                    grown[:place] = self.vectors
                self.vectors = grown
            if place == len(self.texts):
                self.texts.append(text)
                self.rows.append(())
            if not self.rows[place]:
                counted.append(text)
                self.emptied.discard(place)
                self._count_text(row.group, 1)
            self.vectors[place], self.by_id[row.id], self.last = vector, row, row.number
            self.rows[place] += (row,)
            self.members[row.group][row.id] = None
        self.statistics.update(counted)

    def remove(self, rows: Sequence[Row]) -> None:
        gone = []
        for row in rows:
            del self.by_id[row.id], self.members[row.group][row.id]
            place = self.places[tidy(row.text)]
            self.rows[place] = tuple(other for other in self.rows[place] if other != row)
            if not self.rows[place]:
                self.vectors[place] = 0
                gone.append(self.texts[place])
                self.emptied.add(place)
                self._count_text(row.group, -1)
        self.statistics.update(gone, -1)

    def _count_text(self, group: int, sign: int) -> None:
        before = self._texts_of_group[group]
        after = self._texts_of_group[group] = before + sign
        self.grouped += (after if after > 1 else 0) - (before if before > 1 else 0)


class Store:
    """Without a `folder` it is in memory. Other processes may write to the same folder."""

    def __init__(self, folder: Optional[Path], settings: Optional[dict[str, Any]] = None) -> None:
        self.folder, self.mirror, self.settings = folder, Mirror(), settings or {}
        self._lock, self._writer = threading.RLock(), threading.RLock()
        self._version: Optional[int] = None
        self._readers = Readers()
        with self._guarded():
            file = folder / FILE if folder else ":memory:"
            self._database = sqlite3.connect(file, timeout=600, check_same_thread=False)
            # Without this, the text of a removed row could stay in the file.
            self._database.execute("PRAGMA secure_delete = ON")
            if folder is None:
                self._database.executescript(_SCHEMA)
                with self._database:
                    self._database.execute(
                        "INSERT INTO settings VALUES (?)", [json.dumps(settings)]
                    )
            [version] = self._database.execute("PRAGMA user_version").fetchone()
            if version > _FORMAT_VERSION:
                raise InputError(f"index format {version} needs a newer allennlp_dgot", folder)
            self.settings = self._stored_settings()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            if "disk is full" in str(error):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.folder)) from None
            cause = f"the index cannot be used ({error}); check the disk, or restore a copy"
            raise InputError(cause, self.folder) from None

    def _stored_settings(self) -> dict[str, Any]:
        [stored] = self._database.execute("SELECT max(json) FROM settings").fetchone()
        if stored is None:
            raise sqlite3.DatabaseError("its settings are missing")
        return json.loads(stored)

    @property
    def last_number(self) -> int:
        """That of the latest row, even if that row has been removed."""
        with self._guarded():
            return self._database.execute("SELECT max(seq) FROM sqlite_sequence").fetchone()[0] or 0

    @contextmanager
    def reading(self) -> Iterator[Mirror]:
        """The mirror, up to date, and still until the block ends. Readers do not wait in turn."""
        if self._data_version() != self._version:
            with self._readers.kept_out(), self._guarded():
                version = self._data_version()
                with self._database:
                    self._database.execute("BEGIN")
                    self._catch_up(others_wrote=True)
                self._version = version
        with self._readers.joined():
            yield self.mirror

    def _data_version(self) -> int:
        """It changes when another connection writes."""
        with self._guarded():
            return self._database.execute("PRAGMA data_version").fetchone()[0]

    def _catch_up(self, others_wrote: bool) -> None:
        settings, run = self._stored_settings(), self._database.execute
        if settings["fingerprint"] != self.settings["fingerprint"]:
            raise InputError("an index of another model has replaced this one", self.folder)
        if settings["token"] != self.settings["token"]:
            self.mirror = Mirror()
        self.settings, mirror = settings, self.mirror
        cursor = run("SELECT * FROM texts WHERE number > ? ORDER BY number", [mirror.last])
        if others_wrote and mirror.by_id:
            left = {number for [number] in run("SELECT number FROM texts")}
            mirror.remove([row for row in mirror.by_id.values() if row.number not in left])
        while stored := cursor.fetchmany(20_000):
            mirror.add(stored)

    @contextmanager
    def writing(self) -> Iterator[Mirror]:
        """One writer at a time, among threads and processes. Searches go on meanwhile."""
        with self._writer, locked(self.folder):
            with self.reading() as mirror:
                pass
            yield mirror

    def insert(self, rows: Sequence[NewRow], replaced: Sequence[Row] = (), **settings: Any) -> None:
        with self._readers.kept_out(), self._guarded():
            with self._database as database:
                database.execute("BEGIN IMMEDIATE")
                if database.execute("PRAGMA user_version").fetchone() == (1,):
                    for statement in _FROM_FORMAT_1:
                        database.execute(statement)
                database.executemany(_DELETE, [row[:1] for row in replaced])
                database.executemany(
                    "INSERT INTO texts VALUES (NULL, ?, ?, ?, ?, ?)",
                    ((*row[:3], row[3].astype("<f2").tobytes(), row[4]) for row in rows),
                )
                database.execute(
                    "UPDATE settings SET json = ?", [json.dumps(self.settings | settings)]
                )
            self.mirror.remove(replaced)
            self._catch_up(others_wrote=False)

    def delete(self, rows: Sequence[Row]) -> None:
        with self._readers.kept_out(), self._guarded():
            with self._database as database:
                database.executemany(_DELETE, [row[:1] for row in rows])
            self.mirror.remove(rows)

    def move_to(self, folder: Path) -> None:
        """In one transaction, so that a kill leaves what was there."""
        with self._writer, locked(folder), self._guarded():
            database = sqlite3.connect(folder / FILE, timeout=600, check_same_thread=False)
            database.execute("PRAGMA secure_delete = ON")
            with closing(self._database):
                self._database.backup(database)
            self._database, self.folder, self._version = database, folder, None

    def dump(self) -> list[NewRow]:
        with self.reading() as mirror:
            rows = sorted(mirror.by_id.values())
            vectors = mirror.vectors[[mirror.places[tidy(row.text)] for row in rows]]
            return [
                (row.id, row.text, row.group, vector, row.metadata)
                for row, vector in zip(rows, vectors, strict=True)
            ]


def holds_index(folder: Path) -> bool:
    """A first save that was killed leaves a file that SQLite rolls back to nothing."""
    if (folder / f"{FILE}-journal").exists():
        with closing(sqlite3.connect(folder / FILE, timeout=600)) as database:
            database.execute("PRAGMA user_version")
    return (folder / FILE).is_file() and (folder / FILE).stat().st_size > 0


def locked(folder: Optional[Path]) -> Any:
    return FileLock(folder.resolve() / "lock", is_singleton=True) if folder else nullcontext()

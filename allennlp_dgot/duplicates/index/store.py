"""An index's rows in SQLite, and their mirror in memory."""

import errno
import json
import os
import sqlite3
import stat
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple, Optional

import numpy as np
from fasteners import ReaderWriterLock
from filelock import FileLock

from allennlp_dgot._files import errors_naming
from allennlp_dgot.duplicates.blocking.statistics import ListStatistics
from allennlp_dgot.errors import InputError
from allennlp_dgot.text import tidy

FILE = "index.sqlite"
_LOCK_FILE = "lock"
# An index holds whole rows, of tables that may be private. SQLite gives its journal the same mode.
_FILE_MODE, _FOLDER_MODE = 0o600, 0o700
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

    def set_metadata(self, metadata: Iterable[tuple[str, Optional[str]]]) -> None:
        """For ids of rows. Those keep their places and their age."""
        for name, own in metadata:
            if (old := self.by_id.get(name)) and old.metadata != own:
                new = self.by_id[name] = old._replace(metadata=own)
                place = self.places[tidy(old.text)]
                self.rows[place] = tuple(new if row == old else row for row in self.rows[place])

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
        self._mirror_lock = ReaderWriterLock()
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
    def _guarded(self, folder: Optional[Path] = None) -> Iterator[None]:
        """An error names `folder`, or else the store's own."""
        folder = folder or self.folder
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            if "disk is full" in str(error):
                with errors_naming(str(folder)):
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from None
            cause = f"the index cannot be used ({error}); check the disk, or restore a copy"
            raise InputError(cause, folder) from None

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
            with self._mirror_lock.write_lock(), self._guarded():
                version = self._data_version()
                with self._database:
                    self._database.execute("BEGIN")
                    self._catch_up(others_wrote=True)
                self._version = version
        with self._mirror_lock.read_lock():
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
        has_new_metadata = settings.get("revision") != self.settings.get("revision")
        self.settings, mirror = settings, self.mirror
        cursor = run("SELECT * FROM texts WHERE number > ? ORDER BY number", [mirror.last])
        if others_wrote and mirror.by_id:
            left = {number for [number] in run("SELECT number FROM texts")}
            mirror.remove([row for row in mirror.by_id.values() if row.number not in left])
        while stored := cursor.fetchmany(20_000):
            mirror.add(stored)
        if others_wrote and has_new_metadata:
            mirror.set_metadata(run("SELECT id, metadata FROM texts"))

    @contextmanager
    def writing(self) -> Iterator[Mirror]:
        """One writer at a time, among threads and processes. Searches go on meanwhile."""
        with self._writer, locked(self.folder):
            with self.reading() as mirror:
                pass
            yield mirror

    @contextmanager
    def leaving_out(self, rows: Sequence[Row]) -> Iterator[None]:
        """Take rows out of the mirror, for a block whose `insert` replaces them on disk."""
        if not rows:
            yield
            return
        with self._mirror_lock.write_lock():
            self.mirror.remove(rows)
        try:
            yield
        except BaseException:
            # The next reader fills it again from the disk.
            with self._mirror_lock.write_lock():
                self.mirror, self._version = Mirror(), None
            raise

    def insert(
        self,
        rows: Sequence[NewRow],
        replaced: Sequence[Row] = (),
        metadata: Optional[Mapping[str, Optional[str]]] = None,
        **settings: Any,
    ) -> None:
        """In one transaction. `metadata` is that of rows that are there, under their ids."""
        metadata = metadata or {}
        if metadata:
            # This tells other processes to read the metadata again.
            settings["revision"] = self.settings.get("revision", 0) + 1
        with self._mirror_lock.write_lock(), self._guarded():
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
                database.executemany(
                    "UPDATE texts SET metadata = ? WHERE id = ?",
                    [(own, name) for name, own in metadata.items()],
                )
                database.execute(
                    "UPDATE settings SET json = ?", [json.dumps(self.settings | settings)]
                )
            self.mirror.remove([row for row in replaced if row.id in self.mirror.by_id])
            self.mirror.set_metadata(metadata.items())
            self._catch_up(others_wrote=False)

    def delete(self, rows: Sequence[Row]) -> None:
        with self._mirror_lock.write_lock(), self._guarded():
            with self._database as database:
                database.executemany(_DELETE, [row[:1] for row in rows])
            self.mirror.remove(rows)

    def move_to(self, folder: Path, replace: bool) -> None:
        """In one transaction, so that a kill leaves what was there."""
        with self._writer, locked(folder), self._guarded(folder):
            if holds_index(folder) and not replace:
                cause = "an index is here already; choose another folder, or give replace=True"
                raise InputError(cause, folder)
            # A folder that holds other things is the user's to protect.
            if {file.name for file in folder.iterdir()} <= {_LOCK_FILE}:
                with suppress(PermissionError):
                    folder.chmod(_FOLDER_MODE)
            (folder / FILE).touch(_FILE_MODE)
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
    """The writers' lock. Whoever the owner lets use the index may take it."""
    if folder is None:
        return nullcontext()
    file = folder.resolve() / FILE
    mode = stat.S_IMODE(file.stat().st_mode) if file.exists() else _FILE_MODE
    return FileLock(file.with_name(_LOCK_FILE), mode=mode, is_singleton=True)

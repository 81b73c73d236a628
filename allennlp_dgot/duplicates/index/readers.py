"""A readers-writer lock, which the standard library lacks."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Readers:
    """Many threads may read at once. One that changes something waits until they have left."""

    def __init__(self) -> None:
        self._count, self._count_changed = 0, threading.Condition()
        # A waiting writer holds the door, so that a stream of new readers cannot starve it.
        self._door = threading.Lock()

    @contextmanager
    def joined(self) -> Iterator[None]:
        with self._door, self._count_changed:
            self._count += 1
        try:
            yield
        finally:
            with self._count_changed:
                self._count -= 1
                self._count_changed.notify_all()

    @contextmanager
    def kept_out(self) -> Iterator[None]:
        with self._door:
            with self._count_changed:
                self._count_changed.wait_for(lambda: not self._count)
            yield

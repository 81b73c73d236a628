"""Reading ahead in a stream without holding it in memory."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

_BYTES_IN_MEMORY = 1 << 22

Item = TypeVar("Item")
Finding = TypeVar("Finding")


def look_ahead(
    items: Iterable[Item], inspect: Callable[[Iterator[Item]], Finding]
) -> tuple[Finding, Iterator[Item]]:
    """What `inspect` finds, reading as far as it needs, and all the items from the start."""
    rest = iter(items)
    spool = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115

    def recorded() -> Iterator[Item]:
        for item in rest:
            pickle.dump(item, spool)
            yield item

    def replayed(end: int) -> Iterator[Item]:
        with spool:
            spool.seek(0)
            while spool.tell() < end:
                yield pickle.load(spool)

    finding = inspect(recorded())
    return finding, chain(replayed(spool.tell()), rest)

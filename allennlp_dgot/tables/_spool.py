"""Reading ahead in a stream without holding it in memory."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import TypeVar

from allennlp_dgot._files import blaming_temporary_folder

_BYTES_IN_MEMORY = 1 << 22
# Pickling a few rows together is three times as quick as pickling each.
_ITEMS_AT_A_TIME = 32

Item = TypeVar("Item")
Finding = TypeVar("Finding")


def look_ahead(
    items: Iterable[Item], inspect: Callable[[Iterator[Item]], Finding]
) -> tuple[Finding, Iterator[Item]]:
    """What `inspect` finds, reading as far as it needs, and all the items from the start."""
    rest, waiting = iter(items), list[Item]()
    spool = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115

    def recorded() -> Iterator[Item]:
        for item in rest:
            waiting.append(item)
            if len(waiting) == _ITEMS_AT_A_TIME:
                with blaming_temporary_folder():
                    pickle.dump(waiting, spool)
                waiting.clear()
            yield item

    def replayed(end: int) -> Iterator[Item]:
        with spool:
            spool.seek(0)
            while spool.tell() < end:
                yield from pickle.load(spool)

    try:
        finding = inspect(recorded())
        with blaming_temporary_folder():
            spool.flush()
    except BaseException:
        # Closing tries once more to write what did not fit.
        with suppress(OSError):
            spool.close()
        raise
    return finding, chain(replayed(spool.tell()), waiting, rest)

"""From a path or standard input to bytes, in constant memory."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from allennlp_dgot._files import PathLike, blaming_temporary_folder, temporary_folder
from allennlp_dgot.errors import InputError

_BLOCK_BYTES = 1 << 17


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start = io.BytesIO(start)
        self._rest = rest

    def read(self, size: int = -1) -> bytes:
        return self._start.read(size) or self._rest.read(size)


class _Copy(str):
    """The path of a temporary copy. Messages name the original."""

    original: PathLike


def shown_name(path: PathLike) -> PathLike:
    path = path.original if isinstance(path, _Copy) else path
    return "standard input" if os.fspath(path) == "-" else path


@contextmanager
def rereadable(path: PathLike) -> Iterator[PathLike]:
    """`path`, or a temporary copy of what can be read only once, such as standard input."""
    if os.fspath(path) != "-" and os.path.isfile(path):
        yield path
        return
    with open_blocks(path) as blocks, temporary_copy(blocks) as file:
        copy = _Copy(file)
        copy.original = path
        yield copy


@contextmanager
def temporary_copy(blocks: Iterable[bytes]) -> Iterator[Path]:
    with temporary_folder() as folder:
        with blaming_temporary_folder(), open(folder / "input", "wb") as file:
            file.writelines(blocks)
        yield folder / "input"


@contextmanager
def open_blocks(path: PathLike) -> Iterator[Iterator[bytes]]:
    """Yield the bytes of a file or of standard input ("-") in blocks, gunzipped if need be."""
    with ExitStack() as stack:
        try:
            stream = (
                sys.stdin.buffer
                if os.fspath(path) == "-"
                else stack.enter_context(open(path, "rb"))
            )
        except FileNotFoundError:
            raise InputError("there is no such file; check the path", path) from None
        except IsADirectoryError:
            raise InputError("this is a folder; give one of the files in it", path) from None
        except OSError as error:
            raise InputError(f"the file cannot be opened ({error.strerror})", path) from None
        yield _blocks(stream, shown_name(path))


def _blocks(stream: Any, name: PathLike) -> Iterator[bytes]:
    try:
        block = stream.read(_BLOCK_BYTES)
        if block.startswith(b"\x1f\x8b"):
            stream = gzip.GzipFile(fileobj=_Rewound(block, stream))
            block = stream.read(_BLOCK_BYTES)
        while block:
            yield block
            block = stream.read(_BLOCK_BYTES)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError("the gzip file is damaged or cut short; copy it again", name) from None
    except OSError as error:
        raise InputError(f"the file cannot be read ({error.strerror})", name) from None

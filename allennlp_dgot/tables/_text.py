"""From a path to bytes, from bytes to text, and from text to lines, in constant memory."""

import codecs
import gzip
import io
import json
import logging
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import IO, Any, NamedTuple, Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables._rows import MAX_LINE_CHARACTERS

logger = logging.getLogger(__name__)

_BLOCK_BYTES = 1 << 17
_WITH_BYTE_ORDER_MARK = ("utf-8-sig", "utf-16", "utf-32")

# Bytes that cannot be decoded become a lone surrogate, which no decoded text holds. Their row is
# then refused, and the other rows are not.
UNDECODABLE = "\udcff"
UNDECODABLE_ERROR = "the row has bytes that do not fit the file's encoding; give --encoding"
TOO_LONG_ERROR = f"the row is longer than {MAX_LINE_CHARACTERS:,} characters; shorten or remove it"
_NOT_UTF8 = "%s is not UTF-8; reading it as Windows-1252. If that is wrong, give --encoding."
_MARK_UNDECODABLE = "allennlp_dgot.mark"
codecs.register_error(_MARK_UNDECODABLE, lambda error: (UNDECODABLE, error.end))


class Line(NamedTuple):
    """A line without its end. With an `error`, `text` must not be used as data."""

    number: int
    text: str
    error: Optional[str] = None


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
    with tempfile.TemporaryDirectory() as folder:
        copy = _Copy(os.path.join(folder, "input"))
        copy.original = path
        with open_blocks(path) as blocks, open(copy, "wb") as file:
            file.writelines(blocks)
        yield copy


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


def check_encoding(encoding: Optional[str]) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), "utf-8" if encoding is None else encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"{encoding!r} is not a known encoding; give one such as utf-8, cp1251 or shift_jis"
        ) from None


def decode(blocks: Iterator[bytes], name: PathLike, encoding: Optional[str]) -> Iterator[str]:
    """Yield the text in chunks, with every kind of line end as a line feed."""
    first = next(blocks, b"")
    chosen: str = json.detect_encoding(first)
    if chosen not in _WITH_BYTE_ORDER_MARK:
        chosen = encoding or _unmarked_utf16(first[:400]) or "utf-8"
    decoder = codecs.getincrementaldecoder(chosen)(_MARK_UNDECODABLE)
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    undecided = chosen == "utf-8" and not encoding
    try:
        for block in chain([first], blocks):
            if undecided and not block.isascii():
                # The next block completes a character that this one may end inside.
                undecided, block = False, block + next(blocks, b"")
                if not _is_utf8(block):
                    logger.warning(_NOT_UTF8, os.fspath(name))
                    decoder = codecs.getincrementaldecoder("cp1252")(_MARK_UNDECODABLE)
            yield line_ends.decode(decoder.decode(block))
        yield line_ends.decode(decoder.decode(b"", True), True)
    except UnicodeError as error:
        raise InputError(f"this is not {chosen} ({error}); give another --encoding", name) from None


def _unmarked_utf16(start: bytes) -> Optional[str]:
    """ASCII in UTF-16 leaves every other byte zero."""
    lead = start[1::2].count(0) - start[::2].count(0)
    return None if abs(lead) <= len(start) // 8 else "utf-16-le" if lead > 0 else "utf-16-be"


def _is_utf8(block: bytes) -> bool:
    """True even with a damaged byte, for which a detector would garble every other row."""
    text = block.decode("utf-8", _MARK_UNDECODABLE)
    return 2 * text.count(UNDECODABLE) <= len(text) - len(text.encode("ascii", "ignore"))


def looks_binary(head: str) -> bool:
    start = head[:2000]
    controls = len(re.findall(f"[\x00-\x08\x0e-\x19{UNDECODABLE}]", start))
    return start.startswith("%PDF-") or controls > 4 + len(start) // 20


def split_lines(chunks: Iterable[str]) -> Iterator[Line]:
    """Yield numbered lines. One that is too long is reported at once and never held whole."""
    number, pending, too_long = 1, "", False
    for chunk in chunks:
        *ended, unended = chunk.split("\n")
        for piece in ended:
            if not too_long:
                yield _line(number, pending + piece)
            number, pending, too_long = number + 1, "", False
        if not too_long:
            pending += unended
            if len(pending) > MAX_LINE_CHARACTERS:
                yield _line(number, pending)
                pending, too_long = "", True
    if pending:
        yield _line(number, pending)


def _line(number: int, text: str) -> Line:
    if len(text) > MAX_LINE_CHARACTERS:
        return Line(number, "", TOO_LONG_ERROR)
    # Files joined end to end keep their byte order marks, and DOS ended a file with Ctrl-Z.
    text = text.lstrip("\ufeff").rstrip("\x1a")
    return Line(number, text, UNDECODABLE_ERROR if UNDECODABLE in text else None)

"""From bytes to text, and from text to lines."""

import codecs
import io
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple, Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables._rows import MAX_LINE_CHARACTERS

logger = logging.getLogger(__name__)

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# They overrule a chosen encoding, since one option may cover several files.
_WITH_BYTE_ORDER_MARK = ("utf-8-sig", "utf-16", "utf-32")
# Of blocks of 128 KiB. A table may have its first accent far down.
_BLOCKS_FOR_DETECTION = 8

# Each byte that cannot be decoded becomes a lone surrogate, which no decoded text holds. Their row
# is then refused, and the other rows are not.
_FIRST_MARK = 0xDC00
UNDECODABLE = re.compile("[\udc00-\udcff]")
UNDECODABLE_ERROR = "the row has bytes that do not fit the file's encoding; give --encoding"
TOO_LONG_ERROR = f"the row is longer than {MAX_LINE_CHARACTERS:,} characters; shorten or remove it"
_NOT_UTF8 = "%s is not UTF-8; reading it as Windows-1252. If that is wrong, give --encoding."
_MARK_UNDECODABLE = "allennlp_dgot.mark"


def _marked(error: Any) -> tuple[str, int]:
    marks = (chr(_FIRST_MARK + byte) for byte in error.object[error.start : error.end])
    return "".join(marks), error.end


codecs.register_error(_MARK_UNDECODABLE, _marked)


def with_escaped_bytes(text: str) -> str:
    """Show each byte that could not be decoded as an escape, so that it can be written again."""
    return UNDECODABLE.sub(lambda mark: f"\\x{ord(mark.group()) - _FIRST_MARK:02x}", text)


class Line(NamedTuple):
    """A line without its end. With an `error`, `text` must not be used as data."""

    number: int
    text: str
    error: Optional[str] = None


def check_encoding(encoding: Optional[str]) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), "utf-8" if encoding is None else encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"{encoding!r} is not a known encoding; give one such as utf-8, cp1251 or shift_jis"
        ) from None


def decode(blocks: Iterator[bytes], name: PathLike, encoding: Optional[str]) -> Iterator[str]:
    """Yield the text in chunks, with every kind of line end as a line feed."""
    import chardet

    start = list(islice(blocks, _BLOCKS_FOR_DETECTION))
    sample = b"".join(start)
    found = chardet.detect(
        sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    if found == "cp1252" and _is_mostly_utf8(sample):
        found = "utf-8"
    if not encoding and found == "cp1252":
        logger.warning(_NOT_UTF8, name)
    if not encoding or found in _WITH_BYTE_ORDER_MARK:
        encoding = "utf-8" if found in (None, "ascii") else found
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    try:
        texts = codecs.iterdecode(chain(start, blocks), encoding, _MARK_UNDECODABLE)
        yield from map(line_ends.decode, texts)
    except UnicodeError as error:
        raise InputError(f"not {encoding} ({error}); give another --encoding", name) from None
    yield line_ends.decode("", True)


def _is_mostly_utf8(sample: bytes) -> bool:
    """chardet rules UTF-8 out for one damaged byte, which would garble every accent of the file."""
    text = sample.decode(errors="replace")
    return 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore"))


def looks_binary(head: str) -> bool:
    start = head[:2000]
    controls = len(re.findall("[\x00-\x08\x0e-\x19]", start) + UNDECODABLE.findall(start))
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
    if not text.isascii() and UNDECODABLE.search(text):
        return Line(number, with_escaped_bytes(text), UNDECODABLE_ERROR)
    return Line(number, text)

"""Recognising a file's format by its content; its name plays no part."""

from collections.abc import Iterator
from itertools import chain
from typing import Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables._delimited import read_delimited
from allennlp_dgot.tables._json import has_json_line, read_json, read_json_lines
from allennlp_dgot.tables._parquet import read_parquet
from allennlp_dgot.tables._rows import FindHeader, Header, NoHeaderError, Row, RowOrBad, bad_line
from allennlp_dgot.tables._source import open_blocks, shown_name, temporary_copy
from allennlp_dgot.tables._text import check_encoding, decode, looks_binary, split_lines
from allennlp_dgot.tables._xlsx import read_xlsx

_ZIP_START = b"PK\x03\x04"
# No text has a control character after PAR1.
_PARQUET_START = tuple(b"PAR1%c" % byte for byte in range(0x15, 0x1A))


def read_table(
    path: PathLike, find_header: FindHeader = Header, *, encoding: Optional[str] = None
) -> Iterator[RowOrBad]:
    """Stream the rows of any table. A warning counts the rows that are passed over.

    Args:
        path: The file, or "-" for standard input. Its format is recognised by its content.
        find_header: It is shown the cells of the first rows, under each delimiter, until it returns
            a `Header`; rows above that are a title. By default the first row is the header. JSON
            and Parquet name their columns themselves.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.

    Returns:
        A `Row` for each row, or a `BadRow` for one that cannot be read.

    Raises:
        InputError: The file is not a table, or has no rows.

    Examples:
        >>> next(read_table("shop.csv")).cells["price"]
        '34.90'
    """
    check_encoding(encoding)
    return _at_least_one(_table_rows(path, find_header, encoding), path)


def read_lines(path: PathLike, *, encoding: Optional[str] = None) -> Iterator[RowOrBad]:
    """Stream a list of texts, one a line.

    Args:
        path: The file, or "-" for standard input.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.

    Returns:
        For each line that is not blank, a `Row` with the one column `text`, or a `BadRow`.

    Raises:
        InputError: The file is empty, or is not text.

    Examples:
        >>> next(read_lines("shop.csv")).cells
        {'text': 'id,title,price'}
    """
    check_encoding(encoding)
    return _at_least_one(_line_rows(path, encoding), path)


def _at_least_one(rows: Iterator[RowOrBad], path: PathLike) -> Iterator[RowOrBad]:
    first = next(rows, None)
    if first is None:
        raise InputError("the file has no rows; give one with at least one", shown_name(path))
    yield first
    yield from rows


def _text(
    blocks: Iterator[bytes], name: PathLike, encoding: Optional[str]
) -> tuple[str, Iterator[str]]:
    """The start of the text, which shows the format, and the chunks after it."""
    chunks = decode(blocks, name, encoding)
    head = (next(chunks, "") + next(chunks, "")).lstrip("\ufeff")
    if looks_binary(head):
        cause = "this is not a text file, or not in this encoding"
        raise InputError(f"{cause}; save it as CSV or xlsx, or give --encoding", name)
    return head, chunks


def _table_rows(
    path: PathLike, find_header: FindHeader, encoding: Optional[str]
) -> Iterator[RowOrBad]:
    name = shown_name(path)
    with open_blocks(path) as blocks:
        first = next(blocks, b"")
        blocks = chain([first], blocks)
        if first.startswith((_ZIP_START, *_PARQUET_START)):
            # Both are read from their end, which a pipe does not allow.
            with temporary_copy(blocks) as file, open(file, "rb") as copy:
                is_zip = first.startswith(_ZIP_START)
                yield from (
                    read_xlsx(copy, find_header, name) if is_zip else read_parquet(copy, name)
                )
            return
        head, chunks = _text(blocks, name, encoding)
        try:
            yield from read_json(head, chunks) or read_delimited(head, chunks, find_header, name)
        except NoHeaderError:
            if not has_json_line(head):
                raise
            yield from read_json_lines(chain([head], chunks))


def _line_rows(path: PathLike, encoding: Optional[str]) -> Iterator[RowOrBad]:
    with open_blocks(path) as blocks:
        head, chunks = _text(blocks, shown_name(path), encoding)
        for line in split_lines(chain([head], chunks)):
            if line.error:
                yield bad_line(line.number, line.error, line.text)
            elif line.text.strip():
                yield Row(line.number, line.number, {"text": line.text})

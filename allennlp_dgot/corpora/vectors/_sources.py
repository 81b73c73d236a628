"""Reading GloVe and word2vec text files and spaCy pipelines."""

import gzip
import io
import logging
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.corpora.vectors._table import VectorTable
from allennlp_dgot.errors import InputError

logger = logging.getLogger(__name__)

_MAX_ROWS = 350_000
# Keeps an archive under 300 MB however wide the vectors are.
_MAX_BYTES = 250_000_000
_MAX_LINE_CHARACTERS = 1_000_000
_LARGEST_VALUE = float(np.finfo(np.float16).max)


def convert(source: PathLike, destination: PathLike, name: str = "") -> dict[str, Any]:
    """Store the first rows of `source` as a `VectorTable`, and return its description.

    `source` is a GloVe or word2vec text file (plain, gzipped, or alone in a zip), or the name or
    folder of a spaCy pipeline. `name` replaces the name that the source gives itself.
    """
    path = Path(source)
    own_name, rows, vectors = _from_text(path) if path.is_file() else _from_spacy(str(source))
    return VectorTable.from_words(name or own_name, rows, vectors).save(destination)


def _row_limit(dimensions: int) -> int:
    return min(_MAX_ROWS, _MAX_BYTES // (2 * dimensions))


def _from_spacy(source: str) -> tuple[str, dict[str, int], np.ndarray]:
    import spacy

    try:
        pipeline = spacy.load(source)
    except (OSError, ValueError, AttributeError) as error:
        raise InputError(
            "neither a word-vector file nor the name or folder of a spaCy pipeline", source
        ) from error
    vectors, strings = pipeline.vocab.vectors, pipeline.vocab.strings
    if not vectors.key2row:
        raise InputError("this spaCy pipeline has no word vectors; try en_core_web_lg", source)
    limit = _row_limit(vectors.shape[1])
    rows = {strings[key]: row for key, row in vectors.key2row.items() if row < limit}
    name = "{lang}_{name}-{version}".format(**pipeline.meta)
    return name, rows, np.asarray(vectors.data[:limit])


def _from_text(path: Path) -> tuple[str, dict[str, int], np.ndarray]:
    rows: dict[str, int] = {}
    vectors: list[np.ndarray] = []
    try:
        for word, vector in _entries(_lines(path), path):
            if len(vectors) == _row_limit(len(vector)):
                logger.info("Kept the first %d rows of %s.", len(vectors), path.name)
                break
            rows.setdefault(word, len(vectors))
            vectors.append(vector)
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"the compressed file is damaged ({error})", path) from error
    if not vectors:
        raise InputError("no word vectors in this file", path)
    name = path.name.removesuffix(".gz").removesuffix(".zip").removesuffix(".txt")
    return name, rows, np.stack(vectors)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with ExitStack() as stack:
        stream: Any = stack.enter_context(open(path, "rb"))
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = stack.enter_context(gzip.open(stream))
        elif stream.peek(4).startswith(b"PK\x03\x04"):
            stream = stack.enter_context(_only_member(zipfile.ZipFile(stream), path))
        utf16 = stream.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff")
        # word2vec's own tool cuts long words in the middle of a character.
        text = io.TextIOWrapper(stream, "utf-16" if utf16 else "utf-8-sig", "replace")
        for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == _MAX_LINE_CHARACTERS:
                raise InputError(f"longer than {_MAX_LINE_CHARACTERS:,} characters", path, number)
            if line.strip():
                yield number, line.rstrip().replace("\t", " ")


def _only_member(archive: zipfile.ZipFile, path: Path) -> IO[bytes]:
    names = [
        name
        for name in archive.namelist()
        if not name.endswith("/") and not name.startswith("__MACOSX/")
    ]
    if len(names) != 1:
        raise InputError(f"holds {len(names)} files; unpack it and name one of them", path)
    return archive.open(names[0])


def _entries(lines: Iterable[tuple[int, str]], path: Path) -> Iterator[tuple[str, np.ndarray]]:
    dimensions = 0
    for number, line in lines:
        if not dimensions:
            fields = line.split(" ")
            if len(fields) == 2 and all(field.isdecimal() for field in fields):
                dimensions = int(fields[1])  # word2vec's header: rows, dimensions
                continue
            dimensions = _trailing_numbers(fields[1:])
        # Splitting from the right keeps the GloVe words that contain spaces.
        word, *values = line.rsplit(" ", dimensions)
        try:
            vector = np.array(values, dtype=np.float64)
        except ValueError:
            vector = np.empty(0)
        too_many = " " in word and _trailing_numbers(word.split(" ")[1:])
        if not dimensions or len(vector) != dimensions or (too_many and "." in word.split()[-1]):
            raise InputError(
                f"expected a word and {dimensions or 'its'} numbers, as in a GloVe or word2vec "
                "text file (word2vec's binary format is not read)",
                path,
                number,
            )
        if not np.abs(vector).max() <= _LARGEST_VALUE:
            raise InputError(f"a value is not a number within ±{_LARGEST_VALUE:.0f}", path, number)
        yield word, vector.astype(np.float16)


def _trailing_numbers(fields: list[str]) -> int:
    for count, field in enumerate(reversed(fields)):
        try:
            float(field)
        except ValueError:
            return count
    return len(fields)

"""Blocking for rows of several columns. Every column has a say, so one cell cannot hide a row."""

from collections.abc import Sequence
from itertools import combinations
from zlib import crc32

import numpy as np

from allennlp_dgot.duplicates._schema import BLOCK, KINDS, Schema
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.neighbours import in_parts
from allennlp_dgot.duplicates.blocking.vocabulary import Frequencies, Vocabulary
from allennlp_dgot.inference.runtime import unit

_SPELLING_WIDTH, _BLOCK_WIDTH = 256, 64
# Nearly all of a vector's length is its block's, so that its nearest rows are in that block.
_BLOCK_LENGTH = 3
# Rows that agree in two columns are paired if at most this many do.
_MOST_AGREEING = 6
_MOST_COLUMNS_PAIRED = 10
# Only so many words of a cell are compared by their spelling.
MOST_WORDS = 60


def opening(cell: str) -> str:
    return " ".join(cell.split(maxsplit=MOST_WORDS)[:MOST_WORDS])


def spelled_rows(schema: Schema, cells: Sequence[Sequence[str]]) -> list[str]:
    """The words of each row that are compared by their spelling, whichever cell they stand in."""
    columns = (map(opening, cells[place]) for place in schema.places_of(*KINDS))
    return list(map(" ".join, zip(*columns, strict=True)))


def spelling_vectors(vocabulary: Vocabulary, frequencies: Frequencies) -> np.ndarray:
    """TF-IDF of each text's character 4-grams, hashed into few dimensions with signs."""
    grams, sizes = vocabulary.grams, np.diff(vocabulary.gram_starts)
    signs = np.where(grams // _SPELLING_WIDTH % 2, 1, -1)
    # A long word counts for more than a short one, but not in proportion.
    values = signs * frequencies.weights(grams) / sizes.repeat(sizes) ** 0.25
    vectors = np.empty((len(vocabulary), _SPELLING_WIDTH), np.float32)
    for texts in in_parts(np.arange(len(vocabulary))):
        places, owners = vocabulary.grams_of(texts)
        slots = owners * _SPELLING_WIDTH + grams[places] % _SPELLING_WIDTH
        sums = np.bincount(slots, values[places], len(texts) * _SPELLING_WIDTH)
        vectors[texts] = unit(sums.reshape(len(texts), -1))
    return vectors


def row_vectors(
    work: Work, schema: Schema, cells: Sequence[Sequence[str]], spelling: np.ndarray
) -> np.ndarray:
    """Each row's spelling vector, then the encoder's for each cell of prose, then its block's."""
    parts = [spelling]
    for place in schema.places_of("text"):
        # The text of an empty cell is never used, but gives its vector a width.
        distinct, of_row = np.unique(np.array(cells[place], object), return_inverse=True)
        vectors = work.vectors([cell or "empty" for cell in distinct])
        parts.append((vectors * (distinct != "")[:, None])[of_row])
    if schema.places_of(BLOCK):
        names, of_row = np.unique(np.array(blocks_of(schema, cells), object), return_inverse=True)
        seeds = (crc32(name.encode(errors="replace")) for name in names)
        vectors = np.array([np.random.default_rng(s).standard_normal(_BLOCK_WIDTH) for s in seeds])
        parts.append(_BLOCK_LENGTH * len(parts) ** 0.5 * unit(vectors)[of_row])
    return unit(np.hstack(parts, dtype=np.float32)) if len(parts) > 1 else spelling


def prose_vectors(schema: Schema, vectors: np.ndarray) -> dict[int, np.ndarray]:
    """The encoder's vectors, out of `row_vectors`, at the place of each column of prose."""
    places = schema.places_of("text")
    end = -_BLOCK_WIDTH if schema.places_of(BLOCK) else None
    parts = np.split(vectors[:, _SPELLING_WIDTH:end], len(places), axis=1) if places else []
    return dict(zip(places, parts, strict=True))


def blocks_of(schema: Schema, cells: Sequence[Sequence[str]]) -> list[str]:
    columns = (cells[place] for place in schema.places_of(BLOCK))
    return ["\n".join(row).casefold() for row in zip(*columns, strict=True)]


def agreeing_in_two_columns(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Pairs of rows that have the same rare combination of two values.

    A column has the number of each row's value, and -1 for an empty cell.
    """
    telling = sorted(columns, key=lambda column: -column.max())[:_MOST_COLUMNS_PAIRED]
    parts = [np.empty((0, 2), np.int32)]
    for one, other in combinations(telling, 2):
        rows = np.flatnonzero((one >= 0) & (other >= 0)).astype(np.int32)
        keys = one[rows].astype(np.int64) * (other.max() + 1) + other[rows]
        order = np.argsort(keys, kind="stable")
        counts = np.unique(keys, return_counts=True)[1]
        order = order[(counts <= _MOST_AGREEING).repeat(counts)]
        rows, keys = rows[order], keys[order]
        for step in range(1, _MOST_AGREEING):
            parts.append(np.stack([rows[:-step], rows[step:]], axis=1)[keys[:-step] == keys[step:]])
    return np.concatenate(parts)

"""Near pairs: a list's nearest neighbours, which are the pairs that a duplicate finder must judge.

`mine` draws them for grading. The grades are stored under grades/ without their texts, and
`graded_pairs` joins them to the texts again.
"""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

import allennlp_dgot

MEASURE = Path(__file__).parent / "grades" / "measure.tsv"
"""Grades of pairs from the evaluation domains. Nothing may be trained or fitted on them."""
TRAIN = Path(__file__).parent / "grades" / "train.tsv"
"""Grades of pairs from the training pool."""

_HEADER = ["# near-pair grades, version 1", "source\thash1\thash2\tgrade"]
_TEXT_FIELDS = ("text", "text1", "text2")
# The stored grades were drawn with these settings. The pool's own graded pairs also start at 0.6.
_MODEL = "fast@3"
_BAND_STARTS = (0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
_NEIGHBOURS = 5
_MOST_PAIRS_OF_A_TEXT = 2


@dataclass(frozen=True)
class GradedPair:
    """Two texts of the file `domain`.jsonl, graded from 0 (another matter) to 3 (the same)."""

    text1: str
    text2: str
    grade: int
    domain: str


def source_texts(path: Path) -> list[str]:
    """The texts of a JSON Lines file of texts or of pairs, in its order and exactly as written."""
    with path.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [row[field] for row in rows for field in _TEXT_FIELDS if field in row]


def mine(texts: Iterable[str], count: int, seed: int = 0) -> list[tuple[str, str]]:
    """At most `count` near pairs, spread over the cosines as evenly as the texts allow.

    They come in a drawn order, so that a pair's place tells a grader nothing of its cosine.
    """
    distinct = _without_copies(texts)
    if len(distinct) < 2:
        return []
    vectors = allennlp_dgot.load(_MODEL).summaries(distinct)
    draw = Random(seed)
    pairs = _drawn_evenly(_neighbours_by_band(vectors), count, draw)
    draw.shuffle(pairs)
    return [(distinct[first], distinct[second]) for first, second in pairs]


def write_grades(pairs: Iterable[GradedPair], path: Path) -> None:
    """Store the grades with a hash in place of each text, since the texts are not ours to ship."""
    rows = [f"{p.domain}\t{_hash(p.text1)}\t{_hash(p.text2)}\t{p.grade}" for p in pairs]
    path.write_text("\n".join(_HEADER + rows) + "\n", encoding="utf-8")


def graded_pairs(grades: Path, folder: Path) -> list[GradedPair]:
    """The pairs of a file of grades, such as `TRAIN`, with their texts taken from `folder`."""
    lines = grades.read_text(encoding="utf-8").splitlines()
    if lines[: len(_HEADER)] != _HEADER:
        raise ValueError(f"{grades}, line 1: expected the header '{_HEADER[0]}'.")
    texts_by_source: dict[str, dict[str, str]] = {}
    pairs = []
    for number, line in enumerate(lines[len(_HEADER) :], len(_HEADER) + 1):
        source, first, second, grade = line.split("\t")
        path = folder / f"{source}.jsonl"
        if source not in texts_by_source:
            texts_by_source[source] = {_hash(text): text for text in source_texts(path)}
        texts = texts_by_source[source]
        if first not in texts or second not in texts:
            raise ValueError(f"{grades}, line {number}: {path} lacks a text of this pair.")
        pairs.append(GradedPair(texts[first], texts[second], int(grade), source))
    return pairs


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8")).hexdigest()[:12]


def _without_copies(texts: Iterable[str]) -> list[str]:
    """The first of each set of texts that differ only in case, spacing or punctuation."""
    firsts: dict[str, str] = {}
    for text in texts:
        firsts.setdefault(re.sub(r"[\W_]", "", text.casefold()), text)
    return list(firsts.values())


def _neighbours(vectors: np.ndarray) -> Iterator[tuple[int, int, float]]:
    """The index of each vector beside those of its nearest others, with their cosine."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    for index, vector in enumerate(vectors):
        cosines = vectors @ vector
        cosines[index] = -np.inf
        for other in np.argsort(-cosines)[:_NEIGHBOURS].tolist():
            yield index, other, float(cosines[other])


def _neighbours_by_band(vectors: np.ndarray) -> list[list[tuple[int, int]]]:
    """The pairs of neighbours in each band of cosines, from the highest band down."""
    cosines = {(min(a, b), max(a, b)): cosine for a, b, cosine in _neighbours(vectors)}
    bands = defaultdict(list)
    for pair, cosine in sorted(cosines.items()):
        if cosine >= _BAND_STARTS[0]:
            bands[max(start for start in _BAND_STARTS if start <= cosine)].append(pair)
    return [bands[start] for start in sorted(bands, reverse=True)]


def _drawn_evenly(
    bands: Sequence[list[tuple[int, int]]], count: int, draw: Random
) -> list[tuple[int, int]]:
    """One pair from each band in turn, until there are enough or the bands are empty."""
    waiting = [draw.sample(band, len(band)) for band in bands]
    uses: Counter[int] = Counter()
    drawn: list[tuple[int, int]] = []
    while waiting and len(drawn) < count:
        band = waiting.pop(0)
        while band:
            pair = band.pop()
            if all(uses[text] < _MOST_PAIRS_OF_A_TEXT for text in pair):
                uses.update(pair)
                drawn.append(pair)
                waiting.append(band)
                break
    return drawn

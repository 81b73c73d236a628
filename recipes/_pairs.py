"""The pairs that a student learns from, made from a folder of pairs and of unlabelled texts."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from allennlp_dgot.corpora.vectors import VectorTable, word_key
from allennlp_dgot.inference.runtime import (
    OnnxNetwork,
    SubwordTokenizer,
    pretrained_graph,
    pretrained_tokenizer,
)
from allennlp_dgot.inputs import Pair, Text, read_pairs, scan_texts
from allennlp_dgot.text import tidy
from recipes._rewrites import framed_pair, rewritten

HELD_OUT = (
    "match_beer",
    "match_restaurants",
    "match_songs",
    "para_restaurant_descriptions",
    "para_schema_descriptions",
)
"""Sources that choose designs, and that no student sees."""
# Parts of these have terms that may forbid commercial use.
_UNUSED = ("stsb_train", "texts_tweets")
_SHARES = {"given": 0.26, "mined": 0.32, "rewritten": 0.34, "framed": 0.08}
_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_LONGEST_MINED = 14
# The teacher's time goes by length, so beyond this many characters a pair is less often drawn.
_SHORT = 55

_Texts = tuple[str, str]


def source_files(folder: Path) -> list[Path]:
    """The files that pairs and texts are drawn from. Graded pairs only repeat their texts."""
    left_out = (*HELD_OUT, *_UNUSED, "graded_neighbours")
    return [path for path in sorted(folder.glob("*.jsonl")) if path.stem not in left_out]


def training_pairs(folder: Path, vectors: VectorTable, size: int) -> list[Pair]:
    """About `size` pairs without labels, in a drawn order. Files named texts_* hold single texts.

    Each draw is seeded by its own texts, so a change to the folder leaves most pairs as they were.
    """
    given: list[Pair] = []
    texts: list[str] = []
    for path in source_files(folder):
        if path.stem.startswith("texts_"):
            texts += [tidy(row.text) for row in scan_texts(path) if isinstance(row, Text)]
        else:
            pairs = read_pairs(path, domain=path.stem, require_labels=False)
            given += [replace(p, text1=tidy(p.text1), text2=tidy(p.text2)) for p in pairs]
    texts = [t for t in texts + [p.text2 for p in given] if len(t.split()) <= _LONGEST_MINED]
    texts = _drawn(texts, size // 3)
    mined = list(_neighbours(texts))
    agreeing = [(pair.text1, pair.text2) for pair in given if pair.label == 1]
    near_words = _near_words(texts, vectors)

    def rewrites() -> Iterator[_Texts]:
        for first, second in [*zip(texts, texts, strict=True)] * 2 + agreeing + mined[::6]:
            draw = Random(f"{first} {second} {(rounds := seen[first, second])}")
            seen[first, second] = rounds + 1
            for _ in range(draw.choice((1, 1, 2))):
                second = rewritten(second, near_words, draw)
            yield first, second

    seen: Counter[_Texts] = Counter()
    # Long kinds of text, such as product titles, keep their share however they compare in length.
    sources = {pair.domain: [] for pair in given}  # type: dict[str, list[_Texts]]
    for pair in given:
        sources[pair.domain].append((pair.text1, pair.text2))
    least = [p for own in sources.values() for p in _drawn(own, size // 300)]
    made = {
        "given": [(pair.text1, pair.text2) for pair in given],
        "mined": mined,
        "rewritten": list(rewrites()),
        "framed": [framed_pair(Random(number)) for number in range(size // 9)],
    }
    kinds = dict.fromkeys(map(_ordered, least), "given")
    for kind, candidates in made.items():
        new = [
            p for p in map(_ordered, candidates) if p not in kinds and p[0].lower() != p[1].lower()
        ]
        wanted = round(_SHARES[kind] * size) - (len(kinds) if kind == "given" else 0)
        kinds |= dict.fromkeys(_drawn(new, wanted), kind)
    shuffled = sorted(kinds, key=lambda pair: Random(f"order {pair}").random())
    return [Pair(str(n), *pair, None, kinds[pair]) for n, pair in enumerate(shuffled, 1)]


def _ordered(pair: _Texts) -> _Texts:
    return min(pair), max(pair)


def _drawn(items: Iterable, count: int) -> list:
    """Distinct texts or pairs, drawn without replacement by weights that favour the short."""

    def wait(item: Sequence[str]) -> float:
        length = 2 * len(item) if isinstance(item, str) else len(item[0]) + len(item[1])
        return -math.log(1 - Random(str(item)).random()) * max(1, length / _SHORT) ** 5

    return sorted(dict.fromkeys(items), key=wait)[: max(count, 0)]


def nearest_others(vectors: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """For each vector the indices of its nearest others by cosine, nearest first."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
    count = min(count + 1, len(vectors))
    for start in range(0, len(vectors), 1000):
        for distances in -vectors[start : start + 1000] @ vectors.T:
            nearest = np.argpartition(distances, count - 1)[:count]
            yield nearest[np.argsort(distances[nearest])][1:]


def mean_states(texts: Sequence[str], most_subwords: int = 64) -> np.ndarray:
    """The encoder's vector of each text. Shape: (texts, width)"""
    tokenizer = SubwordTokenizer(pretrained_tokenizer(_ENCODER), most_subwords)
    network = OnnxNetwork(pretrained_graph(_ENCODER, classifier=False, int8=True))
    parts = (network(tokenizer(texts[at : at + 5000])) for at in range(0, len(texts), 5000))
    return np.stack([states.mean(axis=0) for part in parts for states in part])


def _neighbours(texts: list[str]) -> Iterator[_Texts]:
    """Each text beside its nearest, and beside one more of its eight nearest."""
    for text, nearest in zip(texts, nearest_others(mean_states(texts), 8), strict=True):
        yield text, texts[nearest[0]]
        yield text, texts[Random(text).choice(nearest.tolist())]


def _near_words(texts: list[str], table: VectorTable) -> dict[str, list[str]]:
    """Near word vectors are synonyms, opposites and siblings alike, which is what we want."""
    counts = Counter(word for text in texts for word in re.findall(r"[a-z]{3,}", text.lower()))
    words = np.array([word for word, count in counts.items() if count > 1])
    rows = table.find(np.array([word_key(word) for word in words]))
    words, vectors = words[rows >= 0], table.vectors[rows[rows >= 0]].astype(np.float32)
    return {
        word: [other for other in words[nearest].tolist() if other[:4] != word[:4]]
        for word, nearest in zip(words.tolist(), nearest_others(vectors, 6), strict=True)
    }

"""The model-written sample that ships in the package, and toy word vectors to go with it."""

import hashlib
from pathlib import Path
from typing import Any

_DIMENSIONS = 32
# The weight of a word's own direction beside its group's: synonyms get a cosine near 0.9.
_OWN_WEIGHT = 0.35


def sample_directory() -> Path:
    """A folder of four tiny corpora, laid out as the real ones are."""
    return Path(__file__).resolve().parent.parent / "sample"


def write_toy_vectors(destination: Path) -> dict[str, Any]:
    """Hash the words of a fixed list to vectors. No corpus is read, so none can leak into them."""
    import numpy as np

    from allennlp_dgot.corpora.vectors import VectorTable

    def direction(key: str) -> np.ndarray:
        noise = np.frombuffer(hashlib.shake_128(key.encode()).digest(_DIMENSIONS), np.uint8) - 127.5
        return noise / np.linalg.norm(noise)

    vectors: dict[str, np.ndarray] = {}
    for group in (sample_directory() / "synonyms.txt").read_text(encoding="utf-8").splitlines():
        for word in group.split():
            shared = direction(f"group {group}")
            vectors[word] = vectors.get(word, _OWN_WEIGHT * direction(word)) + shared
    rows = {
        spelling: row for row, word in enumerate(vectors) for spelling in (word, word.capitalize())
    }
    matrix = np.stack(list(vectors.values()))
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    return VectorTable.from_words("toy", rows, matrix).save(destination)

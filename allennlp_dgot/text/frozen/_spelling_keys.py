"""All that the terms of a head know of a text's spelling, as numbers."""

from typing import NamedTuple

from allennlp_dgot.text.frozen._signs import sign_keys
from allennlp_dgot.text.frozen._word_keys import key_of, word_keys


class SpellingKeys(NamedTuple):
    words: list[tuple[int, int, int]]
    """Each word's key, kind and shape."""
    signs: list[tuple[int, int]]
    """As many rows as there are words, in no relation to their places."""
    text: int
    """Equal for identical texts."""


def spelling_keys(text: str, words: list[str]) -> SpellingKeys:
    """`words` are the text's, as the model's tokenizer parts them."""
    return SpellingKeys(word_keys(words), sign_keys(text, len(words)), key_of(text))

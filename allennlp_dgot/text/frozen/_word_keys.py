"""What the spelling of a text says, which an encoder blurs: numbers, names and negation."""

import hashlib
import re
from enum import IntEnum
from functools import lru_cache

FOREIGN = -1
"""The shape of a word in a script other than Latin, or of an emoji."""
# Past the Latin letters and their accents, apart from punctuation, currencies and signs like ™.
FOREIGN_CHARACTER = re.compile("[^\x00-\u036f\u1e00-\u1eff\u2000-\u22ff\ufe00-\ufe0f\ufeff\ufffd]")

_NEGATION = re.compile(
    r"not|no|never|nor|none|nothing|nobody|neither|cannot|without|\w+n['’]t"
    r"|(?:do|does|did|is|are|was|were|ca|wo|ai|could|should|would|has|have)nt"
)
_JOINERS = {"and", "or", "vs", "versus"}
_DIGITS = re.compile(r"\d+(?:[.,:]\d+)*")
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {word: str(value) for value, word in enumerate(_UNITS.split())}
_SENTENCE_STARTS_AFTER = set('.?!:"“')


class WordKind(IntEnum):
    PLAIN = 0
    NUMBER = 1
    NAME = 2
    NEGATION = 3
    JOINER = 4
    """Punctuation, or a word such as "and" whose two sides may change places."""


def key_of(text: str) -> int:
    """A positive number for a word or text, the same in every process. 0 is left for padding."""
    digest = hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=7).digest()
    return int.from_bytes(digest, "little") + 1


def word_keys(words: list[str]) -> list[tuple[int, int, int]]:
    """Each word's key, kind and shape.

    Keys are equal for words that differ only in case, and for equal numbers. Shapes are equal for
    words that differ only in their digits, and are 0 for Latin words that have none.
    """
    read = [(*_read_word(word), _shape(word)) for word in words]
    # In a headline, and at the start of a sentence, a capital marks no name.
    is_headline = not any(len(word) > 3 and word[0].islower() for word in words)
    for index, (key, kind, shape) in enumerate(read):
        starts_sentence = index == 0 or words[index - 1] in _SENTENCE_STARTS_AFTER
        if kind == WordKind.NAME and (is_headline or starts_sentence):
            read[index] = key, WordKind.PLAIN, shape
    return read


@lru_cache(maxsize=1 << 16)
def _shape(word: str) -> int:
    if FOREIGN_CHARACTER.search(word):
        return FOREIGN
    pattern, digits = re.subn(r"\d", "0", word.casefold())
    return key_of(pattern) if digits else 0


@lru_cache(maxsize=1 << 16)
def _read_word(word: str) -> tuple[int, int]:
    lowered = word.casefold()
    if number := _DIGITS.search(_NUMBER_WORDS.get(lowered, lowered)):
        value = number.group().replace(",", "")
        return key_of(value.rstrip("0").rstrip(".") if "." in value else value), WordKind.NUMBER
    key = key_of(re.sub("['’]s$", "", lowered))
    if _NEGATION.fullmatch(lowered):
        return key, WordKind.NEGATION
    if lowered in _JOINERS or not word[0].isalnum():
        return key, WordKind.JOINER
    is_name = word[0].isupper() and not re.fullmatch(r"i(['’]\w+)?", lowered)
    return key, WordKind.NAME if is_name else WordKind.PLAIN

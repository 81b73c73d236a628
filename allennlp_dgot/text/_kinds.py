"""What kind of word a word is, and how two different words relate."""

import re
from enum import Enum, IntEnum, auto
from functools import lru_cache

from rapidfuzz.distance import OSA, LCSseq

from allennlp_dgot.text._lexicon import CLASSES, EQUIVALENTS, FUNCTION_WORDS, NEGATIONS, PREFIXES
from allennlp_dgot.text._words import NUMBER


class Kind(Enum):
    WORD = auto()
    FUNCTION_WORD = auto()
    NEGATION = auto()
    NUMBER = auto()
    CODE = auto()
    """Letters with digits, such as a model number."""
    LETTER = auto()


class Relation(IntEnum):
    """From the closest to the most distant."""

    VARIANT = auto()
    """Another accepted spelling: Mueller and Muller, Bob and Robert, a plural."""
    ABBREVIATION = auto()
    SLIP = auto()
    """An edit or two apart. It may be a misspelling, or another word: Paul and Paula."""
    PART_OF_CODE = auto()
    INITIAL = auto()
    OPPOSITE = auto()
    NONE = auto()


_DIGRAPH = re.compile("(?<=[aou])e|(?<=a)a")
_ENDING = re.compile("(?:ies|es|s|ed|ing|e|y)$")
_SHORTEST_STEM = 4
_LETTERS_PER_SLIP = 4


def kind_of(word: str) -> Kind:
    """Of a word that `words_of` gave."""
    if word in FUNCTION_WORDS:
        return Kind.FUNCTION_WORD
    if word in NEGATIONS:
        return Kind.NEGATION
    if NUMBER.fullmatch(word):
        return Kind.NUMBER
    if any(map(str.isdigit, word)):
        return Kind.CODE
    return Kind.LETTER if len(word) == 1 and "a" <= word <= "z" else Kind.WORD


@lru_cache(maxsize=1 << 18)
def relation(one: str, other: str) -> Relation:
    """How two different words relate. The order does not count.

    >>> [relation("mgmt", "management").name, relation("lock", "unlock").name]
    ['ABBREVIATION', 'OPPOSITE']
    """
    short, long = (other, one) if len(other) < len(one) else (one, other)
    if (short, long) in EQUIVALENTS:
        return Relation.VARIANT
    if not (short.isalpha() and long.isalpha()):
        # A number inside a longer number is another number.
        is_part = len(short) > 2 and short in long and not NUMBER.fullmatch(long)
        return Relation.PART_OF_CODE if is_part else Relation.NONE
    if CLASSES.get(short, 0) & CLASSES.get(long, 0):
        # S is small or south, but north is not south.
        is_spelled_out = long.startswith(short) and len(long) > len(short) + 1
        return Relation.VARIANT if is_spelled_out else Relation.OPPOSITE
    if len(short) == 1:
        is_initial = long[0] == short and long != short * len(long)
        return Relation.INITIAL if is_initial else Relation.NONE
    if not _stems(short).isdisjoint(_stems(long)):
        return Relation.OPPOSITE
    start_alike = short[0] == long[0]
    if start_alike and (
        long == f"{short}s" or (len(short) > 3 and _plainest(short) == _plainest(long))
    ):
        return Relation.VARIANT
    if OSA.distance(short, long) <= min(2, len(long) // _LETTERS_PER_SLIP):
        return Relation.SLIP
    if start_alike and LCSseq.similarity(short, long) == len(short):
        is_cut_short = long.startswith(short) or len(short) <= 5
        if is_cut_short and short not in FUNCTION_WORDS:
            return Relation.ABBREVIATION
    return Relation.NONE


def _plainest(word: str) -> str:
    """Without the e that spells an umlaut, and without an ending that grammar adds."""
    plain = _DIGRAPH.sub("", word)
    # A final e alone makes another name: Louis and Louise.
    return plain if plain.endswith("e") else _ENDING.sub("", plain)


@lru_cache(maxsize=1 << 16)
def _stems(word: str) -> frozenset[str]:
    stems = {word.removeprefix(prefix) for prefix in PREFIXES} | {word}
    return frozenset(stem for stem in stems if len(stem) >= _SHORTEST_STEM)

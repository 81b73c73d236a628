"""The word lists of lexicon.txt, in the forms that the normaliser looks them up in."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import permutations
from pathlib import Path


def _read_sections() -> dict[str, list[list[str]]]:
    """For each section its lines, and for each line its entries."""
    sections: dict[str, list[list[str]]] = {}
    for line in Path(__file__).with_name("lexicon.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            lines.append(line.split(", "))
    return sections


_SECTIONS = _read_sections()


def _entries(section: str) -> Iterator[str]:
    return (entry for line in _SECTIONS[section] for entry in line)


def _first_spellings(section: str) -> dict[str, str]:
    spellings = (entry.split("/") for entry in _entries(section))
    return {spelling: each[0] for each in spellings for spelling in each[1:]}


def _units() -> dict[str, tuple[Decimal, str]]:
    units = {}
    for line in _SECTIONS["units"]:
        base = line[0].split()[1].split("/")[0]
        for entry in line:
            factor, spellings = entry.split()
            units.update(dict.fromkeys(spellings.split("/"), (Decimal(factor), base)))
    return units


def _number_words() -> dict[str, str]:
    values = {
        word: str(value) for line in _SECTIONS["numbers"] for value, word in enumerate(line, 1)
    }
    values.update({word: f"{value}0" for value, word in enumerate(_entries("tens"), 1)})
    del values["-"]
    return values


def _classes() -> dict[str, int]:
    lines = [[entry.split("/")[0] for entry in line] for line in _SECTIONS["alternatives"]]
    lines.append(list({base for _, base in UNITS.values()}))
    classes: dict[str, int] = defaultdict(int)
    for place, line in enumerate(lines):
        for word in line:
            classes[NUMBER_WORDS.get(word, word)] |= 1 << place
    return dict(classes)


FUNCTION_WORDS = frozenset(_entries("function words"))
NEGATIONS = frozenset(_entries("negations"))
EDITIONS = frozenset(_entries("editions"))
PREFIXES = tuple(_entries("prefixes"))
PLACEHOLDERS = frozenset(_entries("placeholders"))
SPELLINGS = _first_spellings("alternatives")
"""For a word, the spelling that replaces it."""
UNITS = _units()
"""For each spelling of a unit, its size in a base unit, and the name of that."""
ATTACHED_UNITS = _first_spellings("attached units")
NUMBER_WORDS = _number_words()
CLASSES = _classes()
"""For a word, a bit for each set of alternatives that it belongs to."""
EQUIVALENTS = frozenset(
    pair for entry in _entries("equivalents") for pair in permutations(entry.split("/"), 2)
)


@cache
def ordinary_words() -> frozenset[str]:
    """Common English words in lower case, without names, acronyms and numbers."""
    listed = Path(__file__).with_name("ordinary_words.txt").read_text(encoding="utf-8")
    _header, _, words = listed.partition("\n")
    return frozenset(words.split()) - NUMBER_WORDS.keys() - set(_entries("amounts"))

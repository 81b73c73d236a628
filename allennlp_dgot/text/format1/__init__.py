"""How models of format 1 read spelling. Their weights were fitted to it, so it never changes."""

from allennlp_dgot.text.format1._measures import spelling_measures
from allennlp_dgot.text.format1._signs import signs
from allennlp_dgot.text.format1._words import FOREIGN, FOREIGN_CHARACTER, WordKind, key_of, spelled

__all__ = [
    "FOREIGN",
    "FOREIGN_CHARACTER",
    "WordKind",
    "key_of",
    "signs",
    "spelled",
    "spelling_measures",
]

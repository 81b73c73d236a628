"""Pairs that differ in one detail, and their harmless twins. The rule gives the label."""

from recipes.details._pairs import detail_pairs
from recipes.details._validation import after_a_sentence, long_pairs, written_pairs

__all__ = ["after_a_sentence", "detail_pairs", "long_pairs", "written_pairs"]

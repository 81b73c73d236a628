"""Pairs that differ in one detail, and their harmless twins. The rule gives the label."""

from allennlp_dgot.recipes.details._pairs import detail_pairs, written_pairs

__all__ = ["detail_pairs", "written_pairs"]

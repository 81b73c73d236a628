"""Finding the duplicates in a list, and between lists. Nothing here needs torch."""

from allennlp_dgot.duplicates._dedupe import Duplicates, dedupe

__all__ = ["Duplicates", "dedupe"]

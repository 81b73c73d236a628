"""Word-vector files, and the compact table that models keep."""

from allennlp_dgot.corpora.vectors._sources import convert
from allennlp_dgot.corpora.vectors._table import VectorTable, word_key

__all__ = ["VectorTable", "convert", "word_key"]

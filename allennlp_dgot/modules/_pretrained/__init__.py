"""Pretrained transformers: finding them, running them, and reading their pieces as words."""

from allennlp_dgot.modules._pretrained.hub import load_pretrained
from allennlp_dgot.modules._pretrained.network import Network
from allennlp_dgot.modules._pretrained.pieces import PieceTokenizer, Words, raw_texts

__all__ = ["Network", "PieceTokenizer", "Words", "load_pretrained", "raw_texts"]

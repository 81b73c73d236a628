"""Backbones, heads and embedders, and what they are built with."""

from allennlp_dgot.modules._fast import FastDropout
from allennlp_dgot.modules._fast.matching import match
from allennlp_dgot.modules._fast.packing import Packing
from allennlp_dgot.modules._fast.recurrent import run_recurrent
from allennlp_dgot.modules._pretrained import load_pretrained, load_tokenizer, raw_texts

__all__ = [
    "FastDropout",
    "Packing",
    "load_pretrained",
    "load_tokenizer",
    "match",
    "raw_texts",
    "run_recurrent",
]

"""Faster CPU forms of stock layers, with the same parameters and the same results."""

from allennlp_dgot.modules._fast.dropout import Dropout, FastDropout, accelerate

__all__ = ["Dropout", "FastDropout", "accelerate"]

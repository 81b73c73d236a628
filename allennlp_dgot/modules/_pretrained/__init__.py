"""Pretrained transformers under torch: loading them, and running them frozen or tuned."""

from allennlp_dgot.modules._pretrained.loading import (
    load_pretrained,
    load_tokenizer,
    pools_by_first_subword,
    raw_texts,
)
from allennlp_dgot.modules._pretrained.network import Network

__all__ = ["Network", "load_pretrained", "load_tokenizer", "pools_by_first_subword", "raw_texts"]

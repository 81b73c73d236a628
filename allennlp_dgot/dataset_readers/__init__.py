"""Readers that turn a `Pair` into an `Instance`, with their tokenizer, indexer and sampler."""

from allennlp_dgot.dataset_readers.corpus_readers import (
    MrpcReader,
    ParadeReader,
    PawsReader,
    Pit2015Reader,
    QqpReader,
    Wmt17Reader,
)
from allennlp_dgot.dataset_readers.multi_domain import MultiDomainReader
from allennlp_dgot.dataset_readers.pair_bucket_sampler import PairBucketSampler
from allennlp_dgot.dataset_readers.sentence_pairs import SentencePairsReader
from allennlp_dgot.dataset_readers.task_readers import NliReader, StsbReader
from allennlp_dgot.dataset_readers.word_key_indexer import WordKeyIndexer
from allennlp_dgot.dataset_readers.word_tokenizer import WordTokenizer

__all__ = [
    "MrpcReader",
    "MultiDomainReader",
    "NliReader",
    "PairBucketSampler",
    "ParadeReader",
    "PawsReader",
    "Pit2015Reader",
    "QqpReader",
    "SentencePairsReader",
    "StsbReader",
    "Wmt17Reader",
    "WordKeyIndexer",
    "WordTokenizer",
]

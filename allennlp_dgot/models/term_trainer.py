"""A released import path."""

from allennlp_dgot.training import TermTrainer as TermTrainer

"""A released import path."""

from allennlp_dgot.gapx.generator import Generator as Generator

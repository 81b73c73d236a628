"""The normaliser: how a text is read as words, numbers, units and signs."""

from allennlp_dgot.text._forms import copy_key, plain_form, tidy
from allennlp_dgot.text._kinds import Kind, Relation, kind_of, relation
from allennlp_dgot.text._lexicon import CLASSES, EDITIONS, GIVEN_NAMES
from allennlp_dgot.text._values import date_readings, number_readings
from allennlp_dgot.text._words import is_placeholder, words_of

__all__ = [
    "CLASSES",
    "EDITIONS",
    "GIVEN_NAMES",
    "Kind",
    "Relation",
    "copy_key",
    "date_readings",
    "is_placeholder",
    "kind_of",
    "number_readings",
    "plain_form",
    "relation",
    "tidy",
    "words_of",
]

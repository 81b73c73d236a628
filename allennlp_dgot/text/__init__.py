"""How a text is read: its words, numbers, units and dates, its exact wording, and its language.

Stored weights need readings that never change, and those are in `frozen`.
"""

from allennlp_dgot.text._addresses import ADDRESS_KEYS, address_kind
from allennlp_dgot.text._forms import copy_key, plain_form, tidy
from allennlp_dgot.text._kinds import Kind, Relation, kind_of, relation
from allennlp_dgot.text._language import foreign_sentences, is_foreign_sentence, is_sentence
from allennlp_dgot.text._lexicon import CLASSES, EDITIONS
from allennlp_dgot.text._values import (
    beside_the_number,
    date_readings,
    number_readings,
    time_of_day,
    time_readings,
)
from allennlp_dgot.text._wording import Wording, wording_of
from allennlp_dgot.text._words import is_placeholder, words_of

__all__ = [
    "ADDRESS_KEYS",
    "CLASSES",
    "EDITIONS",
    "Kind",
    "Relation",
    "Wording",
    "address_kind",
    "beside_the_number",
    "copy_key",
    "date_readings",
    "foreign_sentences",
    "is_foreign_sentence",
    "is_placeholder",
    "is_sentence",
    "kind_of",
    "number_readings",
    "plain_form",
    "relation",
    "tidy",
    "time_of_day",
    "time_readings",
    "wording_of",
    "words_of",
]

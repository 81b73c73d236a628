"""The readings of text to which stored weights were fitted, and which therefore never change.

| function | gives | is read by |
|---|---|---|
| `standard_values` | the text with each value in one spelling | the networks, from `fast@3` on |
| `spelling_keys` | keys of a text's words, signs and units | the terms of a head |
| `spelling_measures` | how far two texts share words, numbers and codes | an adapted folder |
"""

from allennlp_dgot.text.frozen._pair_measures import spelling_measures
from allennlp_dgot.text.frozen._spelling_keys import spelling_keys
from allennlp_dgot.text.frozen._values import standard_values
from allennlp_dgot.text.frozen._word_keys import FOREIGN, FOREIGN_CHARACTER, WordKind

__all__ = [
    "FOREIGN",
    "FOREIGN_CHARACTER",
    "WordKind",
    "spelling_keys",
    "spelling_measures",
    "standard_values",
]

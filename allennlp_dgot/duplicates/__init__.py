"""Finding the duplicates in a list, and between lists. Nothing here needs torch."""

from allennlp_dgot.duplicates._dedupe import dedupe
from allennlp_dgot.duplicates._match import Matches, match
from allennlp_dgot.duplicates._result import Duplicates
from allennlp_dgot.duplicates._search import search
from allennlp_dgot.duplicates.editing.corrections import Answer
from allennlp_dgot.duplicates.editing.edits import Edit
from allennlp_dgot.duplicates.index.index import Entry, Index, Match

__all__ = [
    "Answer",
    "Duplicates",
    "Edit",
    "Entry",
    "Index",
    "Match",
    "Matches",
    "dedupe",
    "match",
    "search",
]

"""The one rule for when a row may stand for another: a difference counts unless it is harmless."""

from collections.abc import Callable, Sequence
from typing import Optional

from allennlp_dgot.duplicates.deleting.cells import Cell
from allennlp_dgot.text import is_foreign_sentence, is_placeholder

NEARLY_EMPTY = "nearly empty"
OTHER_COLUMN = "another value under {}"
OTHER_DETAIL = "another number, name, symbol or rare word"
NOT_ENGLISH = "not in English"
NOT_SURE = "not surely the same"

# A first name, a surname and a town fit many people. A street with its number makes four words.
_FEWEST_WORDS = 4

IsSure = Callable[[str, str], bool]
"""Whether two English texts surely say the same."""


def obstacle(row: Sequence[Cell], kept: Sequence[Cell], is_sure: IsSure) -> Optional[str]:
    """Why `kept` cannot stand for `row`. None if the row adds nothing to it, or only rewords it."""
    if _is_nearly_empty(row, kept):
        return NEARLY_EMPTY
    reworded = []
    for ours, theirs in zip(row, kept, strict=True):
        if ours.is_empty or ours.says_the_same(theirs):
            continue
        if not ours.is_prose or theirs.is_empty:
            return OTHER_COLUMN.format(ours.header)
        if is_foreign_sentence(ours.text) or is_foreign_sentence(theirs.text):
            return NOT_ENGLISH
        if not ours.wording.differs_only_in_ordinary_words(theirs.wording):
            return OTHER_DETAIL
        reworded.append((ours.text, theirs.text))
    return None if all(is_sure(*texts) for texts in reworded) else NOT_SURE


def _is_nearly_empty(row: Sequence[Cell], kept: Sequence[Cell]) -> bool:
    """Whether it has a few words in at most half its cells. Such a row fits many others."""
    pairs = zip(row, kept, strict=True)
    expected = [ours.text for ours, theirs in pairs if ours.is_scored or not theirs.is_empty]
    filled = [text for text in expected if not is_placeholder(text)]
    is_half_empty = 2 * len(filled) <= len(expected)
    return is_half_empty and sum(len(text.split()) for text in filled) < _FEWEST_WORDS

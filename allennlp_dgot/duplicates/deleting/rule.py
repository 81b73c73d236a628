"""The one rule for when a row may stand for another: a difference counts unless it is harmless."""

from collections.abc import Callable, Sequence
from typing import Optional

from allennlp_dgot.duplicates.deleting.cells import Cell
from allennlp_dgot.text import is_foreign_sentence, is_placeholder, wording_of

NEARLY_EMPTY = "nearly empty"
OTHER_COLUMN = "another value under {}"
OTHER_DETAIL = "another number, name, symbol or rare word"
NOT_ENGLISH = "not in English"
NOT_SURE = "not surely the same"

# A first name, a surname and a town fit many people. A street with its number makes four words.
_FEWEST_WORDS = 4
# In units and in the symbols of elements every capital counts: MB is not Mb, and CO is not Co.
_LONGEST_SYMBOL = 2
_SHORT_REPLIES = ("no", "ok", "hi")

IsSure = Callable[[str, str], bool]
"""Whether two English texts surely say the same."""


def obstacle(row: Sequence[Cell], kept: Sequence[Cell], is_sure: IsSure) -> Optional[str]:
    """Why `kept` cannot stand for `row`. None if the row adds nothing to it, or only rewords it."""
    if _is_nearly_empty(row, kept):
        return NEARLY_EMPTY
    reworded = []
    for ours, theirs in zip(row, kept, strict=True):
        if ours.is_empty:
            continue
        if ours.says_the_same(theirs):
            if _has_another_code(ours, theirs) and not _is_retyped_in_capitals(row, kept):
                return OTHER_DETAIL if ours.is_prose else OTHER_COLUMN.format(ours.header)
            continue
        if not ours.is_prose or theirs.is_empty:
            return OTHER_COLUMN.format(ours.header)
        if is_foreign_sentence(ours.text) or is_foreign_sentence(theirs.text):
            return NOT_ENGLISH
        if not ours.wording.differs_only_in_ordinary_words(theirs.wording):
            return OTHER_DETAIL
        reworded.append((ours.text, theirs.text))
    return None if all(is_sure(*texts) for texts in reworded) else NOT_SURE


def _has_another_code(ours: Cell, theirs: Cell) -> bool:
    """Whether two cells of one word differ in a case that counts, as QZXKV and qzxkv do.

    Capitals say nothing in a text that has only those, but one word is too little to show that.
    """
    if ours.text == theirs.text or ours.value or len(ours.wording.tokens) != 1:
        return False
    one, other = (cell.text.strip().rstrip(".,;:?!") for cell in (ours, theirs))
    if one == other or not one.replace("-", "").isalpha():
        return False
    if len(one) <= _LONGEST_SYMBOL:
        return one.lower() not in _SHORT_REPLIES
    # Behind a small word, capitals count unless they only stress an ordinary word.
    is_acronym = any(wording_of(f"the {part}").spellings for part in one.upper().split("-"))
    # A name keeps its first capital, so OSLO is Oslo.
    return is_acronym and {one, other} == {one.upper(), one.lower()}


def _is_retyped_in_capitals(row: Sequence[Cell], kept: Sequence[Cell]) -> bool:
    """Whether several cells show that one row has only capitals, and the other has none."""
    loud, quiet = sorted(
        (" ".join(cell.text for cell in cells) for cells in (row, kept)), key=str.islower
    )
    has_several = sum(cell.text.isupper() for cell in (*row, *kept)) > 1
    return has_several and loud.isupper() and quiet.islower()


def _is_nearly_empty(row: Sequence[Cell], kept: Sequence[Cell]) -> bool:
    """Whether it has a few words in at most half its cells. Such a row fits many others."""
    pairs = zip(row, kept, strict=True)
    expected = [ours.text for ours, theirs in pairs if ours.is_scored or not theirs.is_empty]
    filled = [text for text in expected if not is_placeholder(text)]
    is_half_empty = 2 * len(filled) <= len(expected)
    return is_half_empty and sum(len(text.split()) for text in filled) < _FEWEST_WORDS

"""The places where two long texts differ, in pieces that a cross-encoder can read."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from os.path import commonprefix
from typing import Any

import numpy as np

from allennlp_dgot.inference.runtime._subwords import SubwordTokenizer

# In subwords: the most of one text in a passage, and what is kept on each side of a difference.
_PASSAGE, _CONTEXT = 120, 12

Texts = tuple[str, str]


def differences(pair: Texts, tokenizer: SubwordTokenizer) -> list[list[Texts]]:
    """For each place where the texts differ, its passages. A short pair is its own one passage."""
    if sum(map(len, pair)) <= 2 * _PASSAGE:
        return [[pair]]
    sides = [_subwords(encoding) for encoding in tokenizer.windows(pair)]
    if sum(len(ids) for ids, _ in sides) <= 2 * _PASSAGE:
        return [[pair]]
    (ids1, starts1), (ids2, starts2) = sides
    # In text that repeats itself, difflib finds a common start but no common end.
    if (spare := len(commonprefix([ids1[::-1], ids2[::-1]])) - _CONTEXT) > 0:
        ids1, ids2 = ids1[:-spare], ids2[:-spare]
    places = []
    for edits in SequenceMatcher(None, ids1, ids2).get_grouped_opcodes(_CONTEXT):
        (_, from1, _, from2, _), (_, _, to1, _, to2) = edits[0], edits[-1]
        count = -(-max(to1 - from1, to2 - from2) // _PASSAGE)
        one = _parts(pair[0], starts1[from1 : to1 + 1], count)
        other = _parts(pair[1], starts2[from2 : to2 + 1], count)
        places.append(list(zip(one, other, strict=True)))
    return places or [[pair]]


def _subwords(windows: Sequence[Any]) -> tuple[list[int], list[int]]:
    """Ids without the special ones; where each starts in the text, and where the last ends."""
    own = [
        (subword, span)
        for window in windows
        for subword, span, side in zip(window.ids, window.offsets, window.sequence_ids, strict=True)
        if side is not None
    ]
    spans = [span for _, span in own] or [(0, 0)]
    return [subword for subword, _ in own], [start for start, _ in spans] + [spans[-1][1]]


def _parts(text: str, starts: list[int], count: int) -> Iterator[str]:
    cuts = np.linspace(0, len(starts) - 1, count + 1).astype(int)
    return (text[starts[begin] : starts[end]].strip() for begin, end in pairwise(cuts))

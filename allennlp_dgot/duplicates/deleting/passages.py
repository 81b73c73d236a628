"""The places where two texts differ, without the long stretches that they share.

A prompt or a chat's history makes any two texts look alike. So each difference is judged by itself,
with only as many words around it as a reader needs.
"""

from rapidfuzz.distance import Levenshtein

# Five words on each side hold a clause. On the graded near pairs, `fast` is as often right on such
# passages as on the whole texts.
_CONTEXT_WORDS = 5

Passage = tuple[str, str]


def differing_passages(one: str, other: str) -> list[Passage]:
    """
    >>> differing_passages("1 2 3 4 5 6 7 8 good", "1 2 3 4 5 6 7 8 very bad")
    [('4 5 6 7 8 good', '4 5 6 7 8 very bad')]
    """
    ours, theirs = one.split(), other.split()
    folded = ([word.lower().rstrip(".,;:?!") for word in words] for words in (ours, theirs))
    # With a hint, the time follows the number of edits and not the square of the length.
    steps = Levenshtein.opcodes(*folded, score_hint=1)
    spans: list[list[int]] = []
    for kind, start, end, their_start, their_end in steps.as_list():
        if kind == "equal":
            continue
        if spans and start - spans[-1][1] <= 2 * _CONTEXT_WORDS:
            spans[-1][1], spans[-1][3] = end, their_end
        else:
            spans.append([start, end, their_start, their_end])
    return [(_around(ours, *span[:2]), _around(theirs, *span[2:])) for span in spans]


def _around(words: list[str], start: int, end: int) -> str:
    return " ".join(words[max(0, start - _CONTEXT_WORDS) : end + _CONTEXT_WORDS])

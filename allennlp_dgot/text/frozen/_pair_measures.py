"""The measures of spelling for which an adapted folder stores weights."""

import math
import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from allennlp_dgot.text._forms import plain_form


class _Spelling(NamedTuple):
    length: int
    joined: str
    sets: tuple[frozenset, ...]
    """Its words, its pairs of words, and its runs of three characters."""
    numbers: frozenset[str]
    codes: frozenset[str]


@lru_cache(maxsize=4096)
def _spelling(text: str) -> _Spelling:
    plain = plain_form(text).casefold()
    words = re.findall(r"\w+", plain) or [plain]
    joined = "".join(words)
    runs = (joined[start : start + 3] for start in range(max(1, len(joined) - 2)))
    # KX-TG 6700 and kxtg6700 are one model number.
    tokens = (re.sub(r"\W", "", token) for token in plain.split())
    return _Spelling(
        len(plain),
        joined,
        (frozenset(words), frozenset(pairwise(["", *words, ""])), frozenset(runs)),
        frozenset(re.findall(r"\d+", plain)),
        frozenset(token for token in tokens if len(token) > 3 and re.search(r"\d", token)),
    )


def spelling_measures(first_text: str, second_text: str) -> list[float]:
    """How far two texts share words, numbers and codes, the same in either order."""
    one, other = _spelling(first_text), _spelling(second_text)
    measures: list[float] = []
    for a, b in zip(one.sets, other.sets, strict=True):
        shared, (fewer, more) = len(a & b), sorted((len(a), len(b)))
        measures += shared / math.sqrt(fewer * more), shared / fewer, shared / more
    own_numbers = one.numbers - other.numbers, other.numbers - one.numbers
    measures += math.log1p(len(one.numbers & other.numbers)), all(own_numbers), any(own_numbers)
    own_codes = [{c for c in a.codes if c not in b.joined} for a, b in ((one, other), (other, one))]
    longest = max(map(len, (one.codes - own_codes[0]) | (other.codes - own_codes[1])), default=0)
    measures += min(longest, 8) / 8, all(own_codes), any(own_codes)
    first, second = math.log(one.length), math.log(other.length)
    return [*measures, abs(first - second), (first + second) / 2]

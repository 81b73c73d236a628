"""How little one text was edited to give another, counted in words."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import inf

from rapidfuzz.distance import OSA, Levenshtein

from allennlp_dgot.duplicates.blocking.vocabulary import rarity_in_english
from allennlp_dgot.text import EDITIONS, Kind, Relation, kind_of, relation

# The costs are in words, and define the level: at a cut-off of 0.85 a slip passes in a text of two
# words, an added word in one of 14, and a replaced word in one of 34. A word more, or one in place
# of another, often changes what a short text says.
_SLIP, _FUNCTION_WORD, _WORD = 0.25, 0.5, 1.0
_ADDITION, _REPLACEMENT = 1.0, 4.0
_QUESTION_WORDS = frozenset({"how", "why", "when", "where", "who", "what", "which"})
_LETTERS_FOR_TWO_SLIPS = 8
# Pairing off the words of a rewritten passage would take quadratic time.
_MOST_PAIRINGS = 400
# Nearly any two or three letters are in the vocabulary, but only a few hundred are this common.
_COMMON = 0.7

Words = Sequence[str]


def edit_similarity(one: Words, other: Words) -> tuple[float, bool]:
    """1 less the cost of the edits over the longer text's length; and whether a word is replaced.

    A word in place of its opposite gives 0, however long the texts are.
    """
    edits = [_cost(*place) for place in _edited_places(one, other)]
    cost = sum(cost for cost, _ in edits)
    return max(0.0, 1 - cost / max(len(one), len(other))), any(replaced for _, replaced in edits)


def has_only_small_edits(one: Words, other: Words) -> bool:
    """Whether no edit costs more than two function words, however much the texts share."""
    return all(_cost(*place)[0] <= 2 * _FUNCTION_WORD for place in _edited_places(one, other))


def _cost(removed: Words, added: Words) -> tuple[float, bool]:
    """That of one edited place, and whether a word is replaced there."""
    if "".join(removed) == "".join(added):
        return _SLIP, False
    ours, theirs = _without_twins(removed, added)
    slips = _SLIP * (len(removed) - len(ours))
    if not (ours and theirs):
        return slips + _cost_of_adding(ours or theirs), False
    is_short = len(ours) * len(theirs) <= _MOST_PAIRINGS
    if is_short and any(relation(a, b) is Relation.OPPOSITE for a in ours for b in theirs):
        return inf, True
    return slips + _REPLACEMENT + _WORD * max(len(ours), len(theirs)), True


def _edited_places(one: Words, other: Words) -> Iterator[tuple[Words, Words]]:
    """The words of each text in each stretch where the two differ."""
    # With a hint, the time follows the number of edits and not the square of the length.
    steps = Levenshtein.opcodes(one, other, score_hint=1).as_list()
    for is_equal, run in groupby(steps, key=lambda step: step[0] == "equal"):
        if not is_equal:
            first, *_, last = list(run) * 2
            yield one[first[1] : last[2]], other[first[3] : last[4]]


def _without_twins(removed: Words, added: Words) -> tuple[Words, Words]:
    if len(removed) * len(added) > _MOST_PAIRINGS:
        return removed, added
    ours, theirs = [], list(added)
    for word in removed:
        if twin := next((twin for twin in theirs if _is_one_word(word, twin)), None):
            theirs.remove(twin)
        else:
            ours.append(word)
    return ours, theirs


def _is_one_word(word: str, twin: str) -> bool:
    """Whether the two are spellings of one word, or one is a mistyping of the other."""
    most = 1 + (min(len(word), len(twin)) >= _LETTERS_FOR_TWO_SLIPS)
    if OSA.distance(word, twin) > most:
        return False
    if word == twin or (found := relation(word, twin)) is Relation.VARIANT:
        return True
    if found is Relation.OPPOSITE or not (word + twin).isalpha():
        return False
    # Austria and Australia are both words, and so neither is a slip.
    has_function_word = Kind.FUNCTION_WORD in (kind_of(word), kind_of(twin))
    rarest = max(rarity_in_english(word), rarity_in_english(twin))
    return min(len(word), len(twin)) > 1 and rarest >= (_COMMON if has_function_word else 1)


def _cost_of_adding(words: Words) -> float:
    content = sum(kind_of(w) is not Kind.FUNCTION_WORD or w in _QUESTION_WORDS for w in words)
    extra = _ADDITION * bool(content) if EDITIONS.isdisjoint(words) else _REPLACEMENT
    return extra + _WORD * content + _FUNCTION_WORD * (len(words) - content)

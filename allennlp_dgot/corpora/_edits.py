"""Small edits that change what a text says. Rules make them, so a few change nothing."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Optional

from allennlp_dgot.inputs import Pair

EDITED_DOMAIN = "edited"

_AUXILIARY = re.compile(r"\b(?:is|are|was|were|will|can|could|should|would|has|have|had)\b(?!['’])")
_NEGATED = re.compile(r"\b(?:not|no|never)\b|n['’]t\b", re.IGNORECASE)
_NUMBER = re.compile(r"\b\d{1,9}\b")
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{2,}\b")
_NOUN = re.compile(r"(?:(?<=\bthe )|(?<=\bof )|(?<=\ba ))[a-z]{4,}\b")
_OTHER_NAMES = ("Lisbon", "Okafor", "Canada", "Miller", "Toyota", "Nadia", "Oregon", "Siemens")


def _replaced(text: str, found: re.Match[str], new: str) -> str:
    return text[: found.start()] + new + text[found.end() :]


def _negate(text: str, draw: random.Random) -> Optional[str]:
    verb = None if _NEGATED.search(text) else _AUXILIARY.search(text)
    return verb and _replaced(text, verb, f"{verb.group()} not")


def _change_number(text: str, draw: random.Random) -> Optional[str]:
    number = _NUMBER.search(text)
    return number and _replaced(text, number, str(int(number.group()) + draw.randint(1, 9)))


def _change_name(text: str, draw: random.Random) -> Optional[str]:
    name = _NAME.search(text)
    unused = [other for other in _OTHER_NAMES if other not in text]
    return _replaced(text, name, draw.choice(unused)) if name and unused else None


def _swap_words(text: str, draw: random.Random) -> Optional[str]:
    """Two names, or two nouns, that no conjunction joins."""
    for pattern in (_NAME, _NOUN):
        words = list(pattern.finditer(text))
        for one, other in zip(words, words[1:], strict=False):
            between = text[one.end() : other.start()]
            is_list = re.search(r"\b(?:and|or)\b", between) or not re.search(r"\w", between)
            if one.group() != other.group() and not is_list:
                return _replaced(_replaced(text, other, one.group()), one, other.group())
    return None


EDITS: dict[str, Callable[[str, random.Random], Optional[str]]] = {
    "negation": _negate,
    "number": _change_number,
    "name": _change_name,
    "word order": _swap_words,
}


def edits_of(text: str) -> dict[str, str]:
    """Each kind of edit that the text allows. The same text always gives the same edits."""
    edited = {kind: edit(text, random.Random(text)) for kind, edit in EDITS.items()}
    return {kind: result for kind, result in edited.items() if result}


def with_hard_negatives(pairs: Iterable[Pair], share: float) -> Iterator[Pair]:
    """The pairs, and after about `share` of them the first text beside an edited copy."""
    for pair in pairs:
        yield pair
        if share and (draw := random.Random(pair.text1)).random() < share:
            choices = list(edits_of(pair.text1).values())
            if choices:
                yield Pair(f"{pair.id} edited", pair.text1, draw.choice(choices), 0, EDITED_DOMAIN)

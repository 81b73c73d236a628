"""Edits of a text that need no parser. Each returns None where it does not apply."""

import re
from functools import cache
from random import Random
from typing import Optional

from recipes._rewrites import (
    Rule,
    capitalized,
    drawn_match,
    first_that_applies,
    replaced,
)
from recipes.details._material import (
    Meaning,
    drawn_phrase,
    sections,
    uncapitalized,
)

Edit = Rule[str]

_NAMES = ("country", "city", "famous", "company", "code_language", "software", "system")
_OTHER_NAMES = ("disease", "drug", "food", "language", "weekday", "month", "colour", "format")
_QUESTION_WORDS = ("when", "where", "why", "how", "how often", "how long")
_AUXILIARY = r"(?:is|are|was|were|can|could|should|will|would|do|does|did|has|have)"
_QUESTION_WORD = re.compile(rf"(?i)^({'|'.join(_QUESTION_WORDS)}) (?={_AUXILIARY}\b)")
_YES_OR_NO = re.compile(rf"(?i)^{_AUXILIARY} (?!you\b)")
_ORDER = re.compile(
    r"(?i)(?:add|book|call|cancel|change|check|compose|convert|copy|create|define|delete|display"
    r"|explain|find|generate|give|list|make|move|open|play|put|rate|remind|remove|search|send|set"
    r"|show|sort|switch|take|tell|transfer|translate|turn|update|write) "
)
_MARKS = ".?! "


def _before_final_mark(text: str, addition: str) -> str:
    body = text.rstrip(_MARKS)
    return body + addition + text[len(body) :]


def with_condition(text: str, condition: str, draw: Random) -> str:
    """The condition mostly ends the text, and sometimes starts it."""
    if draw.random() < 0.2 and not condition.startswith(("and ", "but ")):
        return f"{capitalized(condition)}, {uncapitalized(text)}"
    return _before_final_mark(text, f" {condition}")


@cache
def _lookup(*names: str) -> tuple[re.Pattern[str], dict[str, tuple[Meaning, list[Meaning]]]]:
    """A pattern for the phrases of some sections, and each one's meaning and line."""
    places = {
        phrase.lower(): (meaning, line)
        for name in names
        for line in sections()[name]
        for meaning in line
        for phrase in meaning
        # Short names, such as Go and US, are ordinary words too.
        if name not in _NAMES or len(phrase) > 3
    }
    longest_first = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    return re.compile(rf"(?i)(?<![\w'-])(?:{longest_first})(?![\w'-])"), places


def _replacing(names: tuple[str, ...], keeps_meaning: bool) -> Edit:
    def edit(text: str, draw: Random) -> Optional[str]:
        pattern, places = _lookup(*names)
        found = [each for each in pattern.finditer(text) if each[0].lower() in places]
        if not found:
            return None
        old = drawn_match(found, draw)
        meaning, line = places[old[0].lower()]
        others = [each for each in line if each is not meaning]
        new = draw.choice(meaning if keeps_meaning else draw.choice(others))
        return None if new.lower() == old[0].lower() else replaced(old, new)

    return edit


def _greeted(text: str, draw: Random) -> str:
    return _after(drawn_phrase("greetings", draw), text)


def _after(opening: str, text: str) -> str:
    return f"{opening} {text if opening[-1] in '.!?' else uncapitalized(text)}"


def _introduced(text: str, draw: Random) -> Optional[str]:
    if _ORDER.match(text):
        return _after(drawn_phrase("before_orders", draw), text)
    if text.endswith("?"):
        return _after(drawn_phrase("before_questions", draw), text)
    return _after(drawn_phrase("before_statements", draw), text) if text.endswith(".") else None


def _embedded(text: str, draw: Random) -> Optional[str]:
    """A question about the speaker, or about its own subject, as an indirect one."""
    indirect = [
        (r"(how|where|when|why|what) (?:do|can|should) I ", r"\1 I can "),
        (r"(how) (?:to|do I|can I) ", r"\1 to "),
        (r"(can|should) I ", r"if I \1 "),
        (r"(is|are) there ", r"whether there \1 "),
        (r"(what|where|when|who|how \w+) (is|are|was) ((?:the|my|a) .+?)\?", r"\1 \3 \2?"),
        (r"(who \w+ed|what \w+s) ", r"\1 "),
    ]
    pattern, replacement = draw.choice(indirect)
    clause, count = re.subn(f"(?i)^{pattern}", replacement, text)
    return _after(drawn_phrase("before_embedded", draw), clause) if count else None


def _thanked(text: str, draw: Random) -> str:
    if draw.random() < 0.25:
        return _before_final_mark(text, drawn_phrase("last_words", draw))
    return f"{text if text[-1] in _MARKS else text + '.'} {drawn_phrase('endings', draw)}"


def _typed_carelessly(text: str, draw: Random) -> str:
    without_articles = re.sub(r"\b(?:the|a|an) ", "", text)
    return draw.choice([text.lower(), text.lower().rstrip(_MARKS), text.title(), without_articles])


def _misspelled(text: str, draw: Random) -> Optional[str]:
    """Two letters change places in a long word that is no name."""
    words = list(re.finditer(r"\b[a-z]{7,}\b", text))
    if not words:
        return None
    word = draw.choice(words)
    at = draw.randrange(word.start() + 2, word.end() - 2)
    return text[:at] + text[at + 1] + text[at] + text[at + 2 :]


def _other_question(text: str, draw: Random) -> Optional[str]:
    new = draw.choice(_QUESTION_WORDS)
    if found := _QUESTION_WORD.match(text):
        return None if found[1].lower() == new else f"{capitalized(new)} {text[found.end() :]}"
    is_yes_or_no = _YES_OR_NO.match(text) and text.endswith("?")
    return (
        f"{draw.choice(['When', 'Why', 'Where'])} {uncapitalized(text)}" if is_yes_or_no else None
    )


def _other_number(text: str, draw: Random) -> Optional[str]:
    numbers = list(re.finditer(r"\d{1,9}", text))
    if not numbers:
        return None
    old = draw.choice(numbers)
    value = int(old[0])
    new = draw.choice([value + 1, value + draw.randint(2, 12), value * 10 + 10, value * 2 + 2])
    return f"{text[: old.start()]}{new}{text[old.end() :]}"


def _negated(text: str, draw: Random) -> Optional[str]:
    without, count = re.subn(
        r"(?<=\bcan)(?:'t|not)|(?<!wo)n't\b| not\b| never\b", "", text, count=1
    )
    if count:
        return without
    return re.sub(rf"(?<= )({_AUXILIARY}) (?!I\b|you\b|the\b)", r"\1 not ", text, count=1)


COURTESIES: dict[Edit, float] = {_greeted: 3, _introduced: 4, _embedded: 12, _thanked: 3}
"""These add words that say nothing."""
REWORDINGS: dict[Edit, float] = {
    _replacing(("contrasts",), keeps_meaning=True): 5,
    _replacing(("rewordings",), keeps_meaning=True): 5,
    _replacing(_NAMES + _OTHER_NAMES, keeps_meaning=True): 3,
    _typed_carelessly: 0.5,
    _misspelled: 0.3,
}
CHANGES: dict[Edit, float] = {
    _replacing(("contrasts",), keeps_meaning=False): 3,
    _replacing(_NAMES + _OTHER_NAMES, keeps_meaning=False): 3,
    _other_question: 5,
    _other_number: 2,
    _negated: 1,
}


def harmless_twin(text: str, draw: Random, is_courteous: bool) -> str:
    """The text in other words, and perhaps with a greeting, a request or thanks around it."""
    for _ in range(draw.choice([0, 0, 1, 1, 2])):
        text = first_that_applies(REWORDINGS, text, draw, tries=8) or text
    if is_courteous:
        chosen = draw.choices(list(COURTESIES), list(COURTESIES.values()), k=draw.randint(2, 5))
        # An indirect question goes inside a greeting, and not around it.
        for edit in (_embedded, _introduced, _greeted, _thanked):
            if edit in chosen:
                text = edit(text, draw) or text
    return text

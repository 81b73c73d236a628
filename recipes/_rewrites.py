"""Rules that make close pairs. Some keep the meaning and some change it; a teacher says which."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Optional, TypeVar

from allennlp_dgot.corpora import edits_of

Subject = TypeVar("Subject")
Rule = Callable[[Subject, Random], Optional[str]]
"""It gives None where it does not apply."""

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = _UNITS.split()
_MONTH_NAMES = "January February March April May June July August September October"
_MONTHS = _MONTH_NAMES.split()
_CONTENT_WORD = re.compile(r"\b[A-Za-z]{4,}\b")
_PREPOSITION = r"(?:in|on|at|for|with|after|before|during|from|using|when|if)"


@cache
def _phrases() -> dict[str, list[list[str]]]:
    text = Path(__file__).with_name("phrases.txt").read_text(encoding="utf-8")
    sections = re.findall(r"^\[(\w+)\]\n([^\[]*)", text, re.MULTILINE)
    return {name: [line.split("|") for line in lines.splitlines()] for name, lines in sections}


@cache
def _swaps() -> tuple[re.Pattern[str], dict[str, list[str]]]:
    others: dict[str, list[str]] = {}
    for group in _phrases()["swaps"]:
        for phrase in group:
            others.setdefault(phrase.lower(), []).extend(each for each in group if each != phrase)
    longest_first = "|".join(map(re.escape, sorted(others, key=len, reverse=True)))
    return re.compile(rf"\b(?:{longest_first})\b(?!')", re.IGNORECASE), others


def as_sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def first_that_applies(
    rules: Mapping[Rule[Subject], float], subject: Subject, draw: Random, tries: int
) -> Optional[str]:
    """What the first of some rules, drawn by their weights, makes of a text or a parsed text."""
    for rule in draw.choices(list(rules), list(rules.values()), k=tries):
        if (result := rule(subject, draw)) and result != str(subject):
            return result
    return None


def drawn_match(found: Sequence[re.Match[str]], draw: Random) -> re.Match[str]:
    """Long matches are likelier, or else the common short words would take most of the draws."""
    return draw.choices(found, [len(each[0]) ** 2 for each in found])[0]


def replaced(old: re.Match[str], new: str) -> str:
    """The text with `new` in the place of the match. A capital letter there stays one."""
    new = capitalized(new) if old[0][0].isupper() else new
    return old.string[: old.start()] + new + old.string[old.end() :]


def _replace_one(
    text: str, pattern: re.Pattern[str], others: Mapping[str, Sequence[str]], draw: Random
) -> Optional[str]:
    found = [each for each in pattern.finditer(text) if others.get(each.group().lower())]
    if not found:
        return None
    old = drawn_match(found, draw)
    return replaced(old, draw.choice(others[old.group().lower()]))


def _spell_number(text: str, draw: Random) -> Optional[str]:
    forms = {str(number): [word] for number, word in enumerate(_NUMBER_WORDS)}
    forms |= {word: [digits] for digits, [word] in forms.items()}
    return _replace_one(text, re.compile(r"(?<![\w.:])\w+\b(?![.:]\d)"), forms, draw)


def _exchange_words(text: str, draw: Random) -> Optional[str]:
    """Two words that follow a preposition, an article or a conjunction, and so are often nouns."""
    words = list(re.finditer(r"\b(?:to|from|in|of|on|the|a|with|and|or|for|into) (\w{3,})", text))
    if len(words) < 2:
        return None
    one, other = sorted(draw.sample(words, 2), key=re.Match.start)
    between = text[one.end() : other.start(1)]
    return text[: one.start(1)] + other[1] + between + one[1] + text[other.end() :]


def _reorder(text: str, draw: Random) -> Optional[str]:
    moves = [
        (r"(\w+) (and|or) (\w+)", r"\3 \2 \1"),
        (r"\b(from \w+) (to \w+)", r"\2 \1"),
        (rf"^(\w+ .+) ({_PREPOSITION} [\w ]+?)([.?!]?)$", r"\2, \1\3"),
        (rf"\b({_PREPOSITION} [\w ]+?) ({_PREPOSITION} [\w ]+?)([.?!]?)$", r"\2 \1\3"),
    ]
    results = [re.sub(pattern, moved, text, count=1) for pattern, moved in moves]
    return draw.choice([result for result in results if result != text] or [""])


def _shorten(text: str, draw: Random) -> Optional[str]:
    patterns = (rf" {_PREPOSITION} [\w ]+(?=[.?!]?$)", r"\b(?:the|a|an|please|just|really) ")
    return re.sub(draw.choice(patterns), "", text, count=1)


def _negate_or_alter(text: str, draw: Random) -> Optional[str]:
    return draw.choice(list(edits_of(text).values()) or [""])


def rewritten(text: str, near_words: Mapping[str, Sequence[str]], draw: Random) -> str:
    """`text` after one rule, or as it is where none applies."""
    rules: dict[Rule[str], float] = {
        lambda text, draw: _replace_one(text, *_swaps(), draw): 5,
        lambda text, draw: _replace_one(text, _CONTENT_WORD, near_words, draw): 3,
        _spell_number: 1,
        _exchange_words: 2,
        _reorder: 2,
        _shorten: 0.7,
        _negate_or_alter: 1,
    }
    return first_that_applies(rules, text, draw, tries=6) or text


def _quantities(n: int) -> dict[str, list[str]]:
    """Ways to write quantities that grow with `n`, from 1 to 10. The last of each is another."""
    word, month = _NUMBER_WORDS[n], _MONTHS[n - 1]
    fraction = {1: "a tenth", 2: "a fifth", 5: "half"}.get(n, f"{word} tenths")
    return {
        "time": [f"{n} pm", f"{n + 12}:00", f"{n}:00 p.m.", f"{word} in the evening", f"{n} am"],
        "date": [
            f"{month} 14",
            f"14 {month}",
            f"the 14th of {month}",
            f"{month[:3]} 14th",
            "May 4",
        ],
        "duration": [f"{n} hours", f"{60 * n} minutes", f"{word} hours", f"{n} h", f"{n} minutes"],
        "weight": [f"{n} kg", f"{n},000 g", f"{word} kilograms", f"{n} kilos", f"{n} g"],
        "distance": [f"{n} km", f"{n}000 metres", f"{word} kilometers", f"{n}.0 km", f"{n} miles"],
        "price": [f"${n}00", f"{n}00 dollars", f"{word} hundred dollars", f"${n}00.00", f"€{n}00"],
        "share": [f"{n}0%", f"{n}0 percent", fraction, f"{n}0 per cent", f"{n}%"],
        "count": [f"{n},000", f"{n}000", f"{word} thousand", f"{n}k", f"{n}00"],
    }


def framed_pair(draw: Random) -> tuple[str, str]:
    """Two sentences about the same people and things, from one line of frames."""
    phrases = _phrases()
    slots = {name: draw.choice(lines[0]) for name, lines in phrases.items()}
    for kind, names in {"person": "a b", "place": "p q", "chore": "chore other"}.items():
        slots.update(zip(names.split(), draw.sample(phrases[kind][0], 2), strict=True))
    slots["more"], slots["less"] = slots["comparison"].split("/")
    frames, number = draw.choice(phrases["frames"]), draw.randint(2, 10)
    has_quantity = any(f"{{{kind}}}" in frames[0] for kind in _quantities(1))
    # Where a quantity varies, the frames are mostly neighbours, which tend to agree.
    start = draw.randrange(len(frames) - 1) if has_quantity else 0
    chosen = (
        draw.choices(frames[start : start + 2], k=2) if has_quantity else draw.sample(frames, 2)
    )
    texts = []
    for frame in chosen:
        written = _quantities(number if draw.random() < 0.85 else draw.randint(2, 10))
        amounts = {kind: draw.choice(forms) for kind, forms in written.items()}
        texts.append(capitalized(frame.format(**slots, **amounts)))
    return texts[0], texts[1]

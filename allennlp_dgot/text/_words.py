"""A text as a sequence of words, in which each number, unit and sign has one spelling."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from itertools import takewhile

from anyascii import anyascii

from allennlp_dgot.text._lexicon import (
    ATTACHED_UNITS,
    NUMBER_WORDS,
    PLACEHOLDERS,
    SPELLINGS,
    UNITS,
)

# In a script without spaces each character counts as a word, and so does an emoji.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2600-\u27bf\u3040-\u30ff\u3400-\u9fff"
_EMOJI = "\U0001f000-\U0001faff"
# Python does not count vowel signs as letters, though they tell words apart.
_VOWEL_SIGNS = "\u0900-\u0963\u0966-\u0dff"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_VOWEL_SIGNS}])"
_TOKEN = re.compile(
    rf"""
      (?:(?<![^\s(=:])(?:-\.?|\.)(?=\d))?   # a minus sign or a leading decimal point
      {_LETTER}+ (?:(?:[-/.']|(?<=\d)[,:](?=\d)){_LETTER}+)*
      (?:\+\+|(?<=\b[cf])\#)?               # as in C++ and C#
    | [{_UNSPACED}{_EMOJI}]
    | [<>!]= | [<>=$€£¥₹%&+]
    | (?<=\d)"                              # inches
    | (?<=\b[a-z])-(?!\S) | (?<=\bab)-(?!\S)  # as in the grade B- and the blood group AB-
    """,
    re.VERBOSE,
)
# Latin, Greek and Cyrillic letters lose little in ASCII. Other scripts would lose their vowels.
_TRANSLITERATED = re.compile("[\u00c0-\u052f\u1e00-\u1fff\u2010-\u201f\u2044\u2212\u2260-\u2265]+")
_SIGNS_IN_ASCII = str.maketrans({"≠": "!=", "≤": "<=", "≥": ">=", "×": " x ", "μ": "u"})
_VULGAR_FRACTION = re.compile("(?=[¼-¾⅐-⅞])")
_NOT = re.compile(
    r"(?<=\bcan)(?:'?t|not)\b|\bwon'?t\b|(?<!\bca)n't\b|(?<=\b(?:do|is))nt\b|(?<=\bdoes)nt\b"
)
_SYMBOL_WORDS = {"&": "and", "+": "plus", "-": "minus"}

NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_AMOUNT = re.compile(r"(-?(?:\d{1,15}(?:[.,:]\d{1,15})*|\.\d{1,15})|\d\d?/\d\d?)-?([a-z]*)")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_DENOMINATORS = (2, 3, 4, 5, 8, 16, 32, 64)
_FRACTION = re.compile(r"\d\d?/\d\d?")
_DIGIT = re.compile(r"\d")
# A whole word before a hyphen, as in "under-21", is no part of a code.
_NUMBERED_WORD = re.compile(r"([a-z]{4,})-(\d{1,2}[a-z]?)")
_MARK_IN_CODE = re.compile(r"[-/]|(?<!\d)\.|\.(?!\d)|,(?=\d{3})")
_INITIALS = re.compile(r"(?:[a-z]\.)+[a-z]")


def words_of(text: str) -> list[str]:
    """The words of a text, in lower case and without accents.

    Numbers keep their decimal points and signs, and a quantity is given in a base unit. Marks
    inside a code are dropped.

    >>> words_of("Søren's KDL-46V51, 1½ l")
    ['sorens', 'kdl46v51', '1.5', 'l']
    >>> words_of("Second dose: 1,500mg at -5")
    ['2', 'dose', '1.5', 'g', 'at', '-5']
    """
    words: list[str] = []
    for piece in _folded(text).split():
        plain, others = _read(piece)
        words += plain
        for word, is_fraction in others:
            _append(words, word, is_fraction)
    return words or [text]


@lru_cache(maxsize=1 << 17)
def _read(piece: str) -> tuple[tuple[str, ...], tuple[tuple[str, bool], ...]]:
    """The words between two spaces, of which most have been seen before.

    First come those before any unit or fraction, and then the rest, which may change a number.
    """
    found = [
        (word, bool("/" in token and _FRACTION.match(token)))
        for token in _TOKEN.findall(_NOT.sub(" not", piece))
        for word in _split(token)
    ]
    plain = tuple(word for word, _ in takewhile(lambda w: not (w[0] in UNITS or w[1]), found))
    return plain, tuple(found[len(plain) :])


def is_placeholder(text: str) -> bool:
    """Whether a text only says that a value is missing, as "N/A" and "---" do."""
    if len(text) > 20:
        return False
    bare = text.casefold().strip(" -–—_.?!*()[]<>")
    return not bare or bare in PLACEHOLDERS


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    # NFKC would turn 1½ into 11⁄2, and ™ into letters.
    spaced = _VULGAR_FRACTION.sub(" ", text).replace("™", "")
    plain = unicodedata.normalize("NFKC", spaced).casefold().translate(_SIGNS_IN_ASCII)
    return _TRANSLITERATED.sub(lambda found: anyascii(found[0]).lower(), plain)


def _append(words: list[str], word: str, is_fraction: bool) -> None:
    """Add a word. A unit or a fraction changes the number that stands before it."""
    follows_number = (word in UNITS or is_fraction) and words and NUMBER.fullmatch(words[-1])
    if follows_number and word in UNITS:
        factor, base = UNITS[word]
        words[-1] = _written(Decimal(words[-1]) * factor)
        words.append(base)
    elif follows_number and words[-1].isdecimal() and word.startswith("0."):
        words[-1] += word[1:]
    else:
        words.append(word)


def _split(token: str) -> tuple[str, ...]:
    """The words of a run of letters, digits and joining marks."""
    token = token.replace("'", "")
    if not _DIGIT.search(token):
        if token in _SYMBOL_WORDS:
            return (_SYMBOL_WORDS[token],)
        if _INITIALS.fullmatch(token):
            return (token.replace(".", ""),)
        parts = re.split("[-/.]", token)
        return tuple(NUMBER_WORDS.get(part) or SPELLINGS.get(part, part) for part in parts)
    if token in SPELLINGS:
        return (SPELLINGS[token],)
    if amount := _AMOUNT.fullmatch(token):
        digits, ending = amount.groups()
        if ":" in digits:
            return tuple(word for part in token.split(":") for word in _split(part))
        if not ending or ending in _ORDINAL_ENDINGS:
            return _numbers(digits)
        if ending in UNITS or ending in ATTACHED_UNITS:
            return *_numbers(digits), ATTACHED_UNITS.get(ending, ending)
        if ending in ("am", "pm") or len(ending) > 3:
            return *_numbers(digits), *_split(ending)
    if not any(character.isalpha() for character in token):
        # A date, a time, a range or a telephone number is a sequence of numbers.
        parts = [part for part in re.split("[-/:]", token) if part]
        return tuple(number for part in parts for number in _numbers(part))
    if numbered := _NUMBERED_WORD.fullmatch(token):
        return *_split(numbered[1]), *_split(numbered[2])
    return (_MARK_IN_CODE.sub("", token),)


def _numbers(digits: str) -> tuple[str, ...]:
    """One number, or the two of a pair such as 24/7 that is no fraction."""
    if "/" in digits:
        above, below = map(int, digits.split("/"))
        if above < below and below in _DENOMINATORS:
            return (_written(round(Decimal(above) / below, 6)),)
        return str(above), str(below)
    plain = digits.replace(",", "" if _THOUSANDS.fullmatch(digits) else ".")
    plain = re.sub(r"^(-?)\.", r"\g<1>0.", plain)
    # Other zeros stay: 3.10 and 3.1 may be two versions, and 0042 may be a code.
    return (re.sub(r"^0(?=\d$)|(?<=\d)\.0+$", "", plain),)


def _written(value: Decimal) -> str:
    return f"{value.normalize():f}"

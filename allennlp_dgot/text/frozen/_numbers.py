"""Numbers in words and in digits, and sums of money."""

import re
from decimal import Decimal

_BELOW_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve thirteen
fourteen fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""

ORDINALS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
_ORDINAL_WORDS = {value: word for word, value in ORDINALS.items()}
_SMALL = {word: value for value, word in enumerate(_BELOW_TWENTY.split())}
_SMALL |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "bn": 10**9}
_CURRENCIES = {"dollar": "$", "usd": "$", "euro": "€", "eur": "€", "gbp": "£", "€": "€"}

STARTS_NUMBER = r"(?<![\w.,:/])"
"""Digits that follow one of these are part of a code, a version or a longer number."""
# Fifteen digits keep every product within the precision of a Decimal. A leading zero marks a code.
NUMBER = r"(?:(?:[1-9]\d{0,2}(?:,\d{3}){1,4}|[1-9]\d{0,14}|0)(?:\.\d{1,6})?)"
_ENDS_NUMBER = r"(?![\w/]|[.,:]\d)"

_DIGIT_WORD = "|".join(_BELOW_TWENTY.split()[1:10])
_UNDER_100 = (
    rf"(?:(?:{'|'.join(_TENS.split())})(?:[- ](?:{_DIGIT_WORD}))?"
    rf"|{'|'.join(_BELOW_TWENTY.split())})\b"
)
_UNDER_1000 = rf"(?:(?:{_UNDER_100}|a) hundred\b(?:(?: and)? {_UNDER_100})?|{_UNDER_100})"
_IN_WORDS = re.compile(
    rf"\b(?:(?:{_UNDER_1000}|a) thousand\b(?:(?: and)? {_UNDER_1000})?|{_UNDER_1000}"
    r"|a(?= (?:dozen|million|billion)\b))",
    re.IGNORECASE,
)
# Alone, "one" is as often a pronoun as a number.
_COUNTED = re.compile(
    r"[- ](?:hour|minute|second|day|week|month|year|kilo|gram|lit|met|mil|bil|doz|per ?cent|dollar"
    r"|euro\b|kg|km|[ap]\.?m\b|o'clock|and a half)",
    re.IGNORECASE,
)
_AND_A_HALF = re.compile(rf"{STARTS_NUMBER}(\d+) and a half\b", re.IGNORECASE)
_HALF_A_DOZEN = re.compile(r"\bhalf a dozen\b", re.IGNORECASE)
_SCALED = re.compile(
    rf"{STARTS_NUMBER}({NUMBER}) ({'|'.join(_SCALES)})\b|(?<=[$€£])({NUMBER})(k|m|bn)\b",
    re.IGNORECASE,
)
_MONEY = re.compile(
    rf"{STARTS_NUMBER}(?<![$€£])(?P<sum>{NUMBER}) ?(?P<name>(?:dollar|euro|usd|eur|gbp)s?\b|€)"
    rf"|\b(?P<code>usd|eur|gbp) ?(?=\d)",
    re.IGNORECASE,
)
_PERCENT = re.compile(r"(?<=\d) ?(?:per ?cent\b|%)", re.IGNORECASE)
_LARGE_OR_MONEY = re.compile(rf"{STARTS_NUMBER}(?:(?<=[$€£])|(?=[\d,]{{5}})){NUMBER}{_ENDS_NUMBER}")
_ORDINAL = re.compile(rf"{STARTS_NUMBER}(\d\d?)(?:st|nd|rd|th)\b", re.IGNORECASE)
_WORDS_OF_VALUES = {*_SMALL, *_SCALES, *ORDINALS, "half", "noon", "midday", "midnight"}
_DIGIT, _LETTERS = re.compile(r"\d"), re.compile(r"[a-z]+")


def may_hold_a_value(text: str) -> bool:
    """A quick test that spares most texts all the patterns."""
    if _DIGIT.search(text):
        return True
    return not _WORDS_OF_VALUES.isdisjoint(_LETTERS.findall(text.lower()))


def folded(word: str) -> str:
    """In lower case. A pattern that ignores case also takes the Turkish forms of i for an i."""
    return word.replace("ı", "i").replace("İ", "i").casefold()


def value_of(number: str) -> Decimal:
    return Decimal(number.replace(",", ""))


def written(value: Decimal) -> str:
    """Without an exponent, and without zeros after the decimal point."""
    return f"{value.normalize():f}"


def in_digits(text: str) -> str:
    """With "two hundred and five", "a dozen" and "1.5 million" as plain digits."""
    text = _HALF_A_DOZEN.sub("6", text)
    text = _IN_WORDS.sub(_words_as_digits, text)
    text = _AND_A_HALF.sub(r"\1.5", text)
    return _SCALED.sub(_multiplied, text)


def _words_as_digits(found: re.Match[str]) -> str:
    words = re.split("[- ]", folded(found[0]))
    if words == ["one"] and not _COUNTED.match(found.string, found.end()):
        return found[0]
    total = 0
    for word in words:
        if word == "hundred":
            total += 99 * (total % 1000)
        elif word == "thousand":
            total *= 1000
        else:
            total += 1 if word == "a" else _SMALL.get(word, 0)
    return str(total)


def _multiplied(found: re.Match[str]) -> str:
    number, scale = filter(None, found.groups())
    return written(value_of(number) * (_SCALES | _SHORT_SCALES)[folded(scale)])


def standard_numbers(text: str) -> str:
    """With a sign for each currency and percentage, and one form for large numbers and ordinals."""
    text = _MONEY.sub(_with_currency_sign, text)
    text = _PERCENT.sub("%", text)
    text = _LARGE_OR_MONEY.sub(_readable, text)
    return _ORDINAL.sub(lambda found: _ORDINAL_WORDS.get(int(found[1]), found[0]), text)


def _with_currency_sign(found: re.Match[str]) -> str:
    name = folded(found["name"] or found["code"]).removesuffix("s")
    return _CURRENCIES[name] + (found["sum"] or "")


def _readable(found: re.Match[str]) -> str:
    """Round millions get their word back, since the networks know it better than rows of zeros."""
    value = value_of(found[0])
    for name in ("billion", "million"):
        if value >= _SCALES[name] and not value % (_SCALES[name] // 100):
            return f"{written(value / _SCALES[name])} {name}"
    return found[0].replace(",", "").removesuffix(".00")

"""Signs, comparisons, units and dates, which decide a meaning and which encoders blur."""

import re
from collections.abc import Iterator

from allennlp_dgot.text.frozen._word_keys import key_of

# The spellings of one unit are joined by slashes. A plural's s is dropped first.
_UNITS = """mcg/μg/microgram mg/milligram g/gram kg/kilo/kilogram oz/ounce lb/pound
ml/millilitre/milliliter l/litre/liter mm/millimetre/millimeter cm/centimetre/centimeter
metre/meter km/kilometre/kilometer inch/inche ft/foot/feet mile kb/kilobyte mb/megabyte
gb/gigabyte tb/terabyte hz khz mhz ghz w/watt kw/kilowatt °c °f am pm
ms/millisecond sec/second min/minute h/hr/hour day week month yr/year"""
_UNIT = {name: names for names in _UNITS.split() for name in names.split("/")}
_QUANTITY = re.compile(
    r"(?<![\w.,/:-])(?P<minus>[-−](?:[$€£¥])?)?(?P<number>\d+(?:[.,:]\d+)*) ?(?P<unit>°?[^\W\d]+)?"
)
_DATE = re.compile(r"\d+(?:[-/.]\d+)+")
_SYMBOLS = {
    "comparison": re.compile(r"(?<![-=<>])(?:[<>!=]=|<>|[<>≤≥≠])(?![-<>])"),
    "currency": re.compile("[$€£¥₹]"),
    "operator": re.compile(r"(?<=\w )[-+*/](?= \d)|(?<=\d)[+*](?=\d)"),
}
_SAME = {"≤": "<=", "≥": ">=", "≠": "!=", "<>": "!="}
_HAS_ANY = re.compile(r"[\d<>=≤≥≠$€£¥₹]")


def sign_keys(text: str, rows: int) -> list[tuple[int, int]]:
    """For each number in the text its sign and its unit, and the same for dates and comparisons.

    A row holds the key of a subject, such as "the unit of 5", and the key of its value. Two texts
    conflict if they give one subject different values. Zeros fill up `rows`.
    """
    found = dict.fromkeys(_settled(text.casefold())) if _HAS_ANY.search(text) else {}
    keys = [(key_of(subject), key_of(sign)) for subject, sign in found]
    return (keys + [(0, 0)] * rows)[:rows]


def _settled(text: str) -> Iterator[tuple[str, str]]:
    for subject, pattern in _SYMBOLS.items():
        yield from ((subject, _SAME.get(symbol, symbol)) for symbol in pattern.findall(text))
    for date in _DATE.findall(text):
        parts = re.split(r"\D", date)
        yield f"order of {sorted(parts)} as {[len(part) > 2 for part in parts]}", " ".join(parts)
    for minus, number, unit in _QUANTITY.findall(text):
        if unit := _UNIT.get(unit) or _UNIT.get(unit.removesuffix("s")):
            yield f"unit of {number}", unit
        yield f"sign of {number}", "-" if minus else "+"

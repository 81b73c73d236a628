"""Weights, volumes, lengths and durations, each in the one unit that suits its size."""

import re
from dataclasses import dataclass
from decimal import Decimal

from allennlp_dgot.text.frozen._numbers import NUMBER, STARTS_NUMBER, folded, value_of, written


@dataclass(frozen=True)
class _Measure:
    """The units of one kind of quantity."""

    sizes: dict[str, int]
    """The units that are written, from small to large, as multiples of the smallest."""
    is_duration: bool = False


_WEIGHT = _Measure({"mcg": 1, "mg": 10**3, "g": 10**6, "kg": 10**9})
_VOLUME = _Measure({"ml": 1, "l": 1000})
_LENGTH = _Measure({"mm": 1, "cm": 10, "m": 1000, "km": 10**6})
_TIME = _Measure({"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}, True)
# A month is no whole number of days.
_MONTHS = _Measure({"month": 1, "year": 12}, True)

# Each unit's measure, its size, and the other ways to write it.
_UNITS = [
    (_WEIGHT, 1, "mcg μg microgram"),
    (_WEIGHT, 10**3, "mg milligram"),
    (_WEIGHT, 10**6, "g gram gramme"),
    (_WEIGHT, 10**9, "kg kilo kilogram"),
    (_VOLUME, 1, "ml millilitre milliliter"),
    (_VOLUME, 10, "cl centilitre centiliter"),
    (_VOLUME, 1000, "l ltr litre liter"),
    (_LENGTH, 1, "mm millimetre millimeter"),
    (_LENGTH, 10, "cm centimetre centimeter"),
    (_LENGTH, 1000, "m metre meter"),
    (_LENGTH, 10**6, "km kilometre kilometer"),
    (_TIME, 1, "sec second"),
    (_TIME, 60, "min minute"),
    (_TIME, 3600, "h hr hour"),
    (_TIME, 86400, "day"),
    (_TIME, 604800, "week"),
    (_MONTHS, 1, "month"),
    (_MONTHS, 12, "yr year"),
]
_BY_NAME = {name: (measure, size) for measure, size, names in _UNITS for name in names.split()}
_WORDS = "|".join(name for name in _BY_NAME if len(name) > 2)
# A capital G, M or H after a number is seldom a unit, as in 5G and 3M. Nor is "ms" metres.
_UNIT = rf"(?:{_WORDS}|kg|hr|yr)s?|mg|μg|ml|cl|mm|cm|km|l|(?-i:[gmh])"
_QUANTITY = re.compile(
    rf"{STARTS_NUMBER}(?<![$€£])(?<!\w-)(?P<number>{NUMBER})"
    rf"(?!-gram)[- ]?(?P<unit>{_UNIT})(?![\w'’]|-\d)",
    re.IGNORECASE,
)
_HALF = re.compile(
    rf"\b(?:half an? (?P<half>{_WORDS})|(?:an?|(?P<whole>\d+)) (?P<unit>{_WORDS})s? and a half)\b",
    re.IGNORECASE,
)


def standard_quantities(text: str) -> str:
    text = _HALF.sub(_with_half_in_digits, text)
    return _QUANTITY.sub(_in_standard_unit, text)


def _with_half_in_digits(found: re.Match[str]) -> str:
    if found["half"]:
        return f"0.5 {found['half']}"
    return f"{found['whole'] or 1}.5 {found['unit']}"


def _in_standard_unit(found: re.Match[str]) -> str:
    """The largest unit of which there is at least one, or for a duration a whole number."""
    measure, size = _BY_NAME[folded(found["unit"]).removesuffix("s")]
    smallest = value_of(found["number"]) * size
    if not smallest:
        return found[0]
    amounts = [(smallest / Decimal(size), unit) for unit, size in measure.sizes.items()]
    suitable = [
        (amount, unit)
        for amount, unit in amounts
        if amount >= 1 and not (measure.is_duration and amount % 1)
    ]
    amount, unit = suitable[-1] if suitable else amounts[0]
    plural = "s" if measure.is_duration and amount != 1 else ""
    return f"{written(amount)} {unit}{plural}"

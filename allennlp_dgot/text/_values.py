"""Cells that hold a number or a date, as people type them.

Some spellings have two readings: 1,250 and 03/04/2021. A cell gives all of its readings, each under
the name of its convention, and the other cells of its column decide between them.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Context
from typing import Optional

from dateutil.parser import parse, parserinfo
from dateutil.tz import tzoffset

Readings = dict[str, str]
"""The value in its standard spelling, under each convention that can read the cell."""

DECIMAL_POINT, DECIMAL_COMMA = "a decimal point", "a decimal comma"
DAY_FIRST, MONTH_FIRST = "the day first", "the month first"

_LONGEST_VALUE = 40
_CURRENCY = re.compile(r"(?i)\b(?:usd|eur|gbp|chf|cad|aud|jpy|inr|kr|zł|us|rs?)(?![a-z])\.?|,-$|%$")
_SPACE_IN_NUMBER = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*(?:e[-+]?\d\d?)?")
# For each convention, a locale that has it.
_LOCALES = {DECIMAL_POINT: "en", DECIMAL_COMMA: "de"}
_CURRENCY_SIGNS = {"usd": "$", "eur": "€", "gbp": "£", "inr": "₹", ",-": ""}
_TIME = r"(?:[T ,]+\d\d?:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"([12]\d{{3}})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d)){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}|\d\d){_TIME}")
_NAMED_MONTH = re.compile(r"(?i)(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
# POSIX reads a year of two digits from this one as of the last century.
_FIRST_SHORT_YEAR = 69


class _FixedCentury(parserinfo):
    """By itself dateutil takes the century that is nearest to today."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        if century_specified or year >= 100:
            return year
        return year + (1900 if year >= _FIRST_SHORT_YEAR else 2000)


_CALENDAR = _FixedCentury()


def number_readings(cell: str) -> Readings:
    """Currency signs are dropped, and brackets make a number negative, as in accounts.

    >>> number_readings("€ 1.250,50")
    {'a decimal comma': '1250.5'}
    >>> number_readings("$1,250")
    {'a decimal point': '1250', 'a decimal comma': '1.25'}
    """
    if len(cell) > _LONGEST_VALUE or not any(map(str.isdecimal, cell)):
        return {}
    digits, _ = _without_currency(cell)
    if not _NUMBER.fullmatch(digits):
        return {}
    from babel.numbers import NumberFormatError, parse_decimal

    readings = {}
    for convention, locale in _LOCALES.items():
        with suppress(NumberFormatError):
            number = parse_decimal(digits.removeprefix("+"), locale, strict=True)
            readings[convention] = f"{number.normalize(Context(prec=_LONGEST_VALUE)):f}"
    return readings


def _without_currency(cell: str) -> tuple[str, str]:
    """The number's own characters, and its currency or percent sign."""
    plain = unicodedata.normalize("NFKC", cell).replace("−", "-").lower()
    signs = [each for each in plain if unicodedata.category(each) == "Sc"]
    plain = "".join(each for each in plain if each not in signs)
    signs += [_CURRENCY_SIGNS.get(name, name) for name in _CURRENCY.findall(plain)]
    plain = _SPACE_IN_NUMBER.sub("", _CURRENCY.sub("", plain).strip())
    return re.sub(r"^\((.*)\)$|^- +", r"-\1", plain), "".join(signs)


def beside_the_number(cell: str, reading: str) -> str:
    """What a cell says that its reading leaves out: its currency, or else its spare zeros.

    Without a currency 1.10 may be a version, and 007 a code.

    >>> beside_the_number("1.50 EUR", "1.5"), beside_the_number("1.10", "1.1")
    ('€', '110')
    """
    number, currency = _without_currency(cell)
    digits = re.sub(r"\D", "", number)
    has_spare_zeros = "." in reading or re.match(r"0\d", number)
    return currency or (digits if has_spare_zeros else "")


def time_of_day(cell: str) -> tuple[object, ...]:
    """What the reading of a date leaves out: its time and its zone. Midnight is no time.

    >>> time_of_day("2.3.2026 5:42 pm") == time_of_day("2026-03-02T17:42:00")
    True
    """

    def zone(name: Optional[str], offset: Optional[int]) -> Optional[tzoffset]:
        # A name such as CST stands for several zones, and so equals only itself.
        return None if name is offset is None else tzoffset(None if offset else name, offset or 0)

    try:
        moment = parse(cell, _CALENDAR, tzinfos=zone)
        said = moment.time(), moment.utcoffset(), moment.tzname()
    except (ValueError, OverflowError):
        return (cell,)
    return () if said == (time(), None, None) else said


def date_readings(cell: str) -> Readings:
    """A time of day is dropped.

    >>> date_readings("31/01/2021")
    {'the day first': '2021-01-31'}
    """
    orders = {}
    if found := _YEAR_FIRST.fullmatch(cell):
        year, month, day = map(int, filter(None, found.groups()))
        orders = dict.fromkeys((DAY_FIRST, MONTH_FIRST), (year, month, day))
    elif found := _YEAR_LAST.fullmatch(cell):
        first, second, year = map(int, found.groups())
        year = _CALENDAR.convertyear(year)
        orders = {DAY_FIRST: (year, second, first), MONTH_FIRST: (year, first, second)}
    elif len(cell) <= _LONGEST_VALUE and _NAMED_MONTH.search(cell):
        with suppress(ValueError, OverflowError):
            # A part that the cell lacks would come from the default, and so differ between these.
            defaults = (datetime(n, n, n) for n in (1, 3))
            one, other = (parse(cell, _CALENDAR, default=day, ignoretz=True) for day in defaults)
            if one == other:
                orders = dict.fromkeys((DAY_FIRST, MONTH_FIRST), (one.year, one.month, one.day))
    readings = {}
    for convention, parts in orders.items():
        with suppress(ValueError):
            readings[convention] = date(*parts).isoformat()
    return readings


def time_readings(cell: str) -> Readings:
    """Those of the date, each with the time of day and its zone.

    >>> time_readings("31/01/2021 5:42 pm")
    {'the day first': '2021-01-31 17:42:00'}
    """
    days = date_readings(cell)
    said = time_of_day(cell) if days and ":" in cell else ()
    clock = "".join(f" {part}" for part in said if part is not None) if len(said) > 1 else ""
    return {convention: day + clock for convention, day in days.items()}

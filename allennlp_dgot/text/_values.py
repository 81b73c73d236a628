"""Cells that hold a number or a date, as people type them.

Some spellings have two readings: 1,250 and 03/04/2021. A cell gives all of its readings, each under
the name of its convention, and the other cells of its column decide between them.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

from dateutil.parser import parse

Readings = dict[str, str]
"""The value in its standard spelling, under each convention that can read the cell."""

DECIMAL_POINT, DECIMAL_COMMA = "a decimal point", "a decimal comma"
DAY_FIRST, MONTH_FIRST = "the day first", "the month first"

_LONGEST_VALUE = 40
_CURRENCY = re.compile(r"(?i)\b(?:usd|eur|gbp|chf|cad|aud|jpy|inr|kr|zł|us|rs?)(?![a-z])\.?|,-$|%$")
_SPACE_IN_NUMBER = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
# For each convention: the form of a number, and its mark between thousands.
_NUMBER_FORMS = {
    DECIMAL_POINT: (
        re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:e[-+]?\d\d?)?"),
        ",",
    ),
    DECIMAL_COMMA: (
        re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?(?:e[-+]?\d\d?)?"),
        ".",
    ),
}
_TIME = r"(?:[T ,]+\d\d?:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"([12]\d{{3}})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d)){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}|\d\d){_TIME}")
_NAMED_MONTH = re.compile(r"(?i)(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
# POSIX reads a year of two digits from this one as of the last century.
_FIRST_SHORT_YEAR = 69


def number_readings(cell: str) -> Readings:
    """Currency signs are dropped, and brackets make a number negative, as in accounts.

    >>> number_readings("€ 1.250,50")
    {'a decimal comma': '1250.5'}
    >>> number_readings("$1,250")
    {'a decimal point': '1250', 'a decimal comma': '1.25'}
    """
    if len(cell) > _LONGEST_VALUE or not any(map(str.isdecimal, cell)):
        return {}
    plain = unicodedata.normalize("NFKC", cell).replace("−", "-").lower()
    plain = "".join(each for each in plain if unicodedata.category(each) != "Sc")
    plain = _SPACE_IN_NUMBER.sub("", _CURRENCY.sub("", plain).strip())
    plain = re.sub(r"^\((.*)\)$|^- +", r"-\1", plain)
    return {
        convention: f"{Decimal(plain.replace(mark, '').replace(',', '.')).normalize():f}"
        for convention, (form, mark) in _NUMBER_FORMS.items()
        if form.fullmatch(plain) and re.match(r"[-+]?[.,]?\d", plain)
    }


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
        if year < 100:
            year += 1900 if year >= _FIRST_SHORT_YEAR else 2000
        orders = {DAY_FIRST: (year, second, first), MONTH_FIRST: (year, first, second)}
    elif len(cell) <= _LONGEST_VALUE and _NAMED_MONTH.search(cell):
        with suppress(ValueError, OverflowError):
            # A part that the cell lacks would come from the default, and so differ between these.
            one, other = (parse(cell, default=datetime(n, n, n), ignoretz=True) for n in (1, 3))
            if one == other:
                orders = dict.fromkeys((DAY_FIRST, MONTH_FIRST), (one.year, one.month, one.day))
    readings = {}
    for convention, parts in orders.items():
        with suppress(ValueError):
            readings[convention] = date(*parts).isoformat()
    return readings

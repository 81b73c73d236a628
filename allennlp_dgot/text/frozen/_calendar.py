"""Dates as "March 1, 2027", and times of day as "3:30 pm"."""

import re

from allennlp_dgot.text.frozen._numbers import ORDINALS, STARTS_NUMBER, folded

_MONTH_NAMES = """January February March April May June July August September October November
December"""
_MONTHS = _MONTH_NAMES.split()
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(_MONTHS, 1)}

# In lower case "may" is the verb.
_LONG_NAMES = "|".join(name for name in _MONTHS if name != "May")
_SHORT_NAMES = "|".join(name for name in _MONTH_NUMBERS if name != "may")
_MONTH = rf"(?P<month>(?-i:May|MAY)|{_LONG_NAMES}|(?:sept|{_SHORT_NAMES})(?:\.(?= \d))?)(?!\w)"
_DAY = rf"(?P<day>(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?|{'|'.join(ORDINALS)})\b(?![.:,]\d)"
_YEAR = r"(?:,? (?P<year>[12]\d{3})\b)?"
_NOT_A_COUNT = r"(?! ?[ap]\.?m\b)"
_NAMED_DATES = [
    re.compile(rf"\b{_MONTH} (?:the )?{_DAY}{_NOT_A_COUNT}{_YEAR}", re.IGNORECASE),
    re.compile(
        rf"{STARTS_NUMBER}(?:the )?{_DAY}(?: of)? {_MONTH}(?! \d\d?\b){_YEAR}", re.IGNORECASE
    ),
]
_ENDS_DATE = r"(?![\w/-]|\.\d)"
_YEAR_FIRST = re.compile(rf"{STARTS_NUMBER}(?<!-)([12]\d{{3}})([-/])(\d\d)\2(\d\d){_ENDS_DATE}")
_YEAR_LAST = re.compile(rf"{STARTS_NUMBER}(?<!-)(\d\d?)([./])(\d\d?)\2([12]\d{{3}}){_ENDS_DATE}")

_HALVES_OF_DAY = {"morning": "am", "afternoon": "pm", "evening": "pm"}
_NAMED_TIMES = {"noon": "12 pm", "midday": "12 pm", "midnight": "12 am"}
_HOUR = r"(?P<hour>1[0-2]|0?[1-9])"
_NAMED_TIME = re.compile(
    rf"\b(?:12 |(?<=\bat )|(?<=\bby )|(?<=\buntil )|(?<=\bbefore )|(?<=\bafter ))"
    rf"((?-i:{'|'.join(_NAMED_TIMES)}))\b",
    re.IGNORECASE,
)
_SPOKEN_TIME = re.compile(
    rf"\b(?:(?:a )?(?P<part>half past|quarter past|quarter to) {_HOUR}\b(?![.:,]\d)"
    r"|(?P<full>1[0-2]|[1-9]) o['’]? ?clock\b)",
    re.IGNORECASE,
)
_TWELVE_HOURS = re.compile(
    rf"{STARTS_NUMBER}{_HOUR}(?:[:.](?P<minute>[0-5]\d))?"
    rf"(?: ?(?P<half>[ap])(?:m\b|\.m\b(?:\.(?=,| (?-i:[a-z])))?)"
    rf"| in the (?P<part>{'|'.join(_HALVES_OF_DAY)})\b)",
    re.IGNORECASE,
)
# From 1:00 to 12:59 without a leading zero, a time does not say which half of the day it is in.
_TWENTY_FOUR_HOURS = re.compile(
    rf"{STARTS_NUMBER}(0\d|1[3-9]|2[0-3]):([0-5]\d)(?![\w:]|\.\d| [ap]m\b)"
)


def standard_dates(text: str) -> str:
    """A date such as 03/04/2021, which has two readings, stays as it is."""
    for pattern in _NAMED_DATES:
        text = pattern.sub(_named_date, text)
    text = _YEAR_FIRST.sub(_year_first, text)
    return _YEAR_LAST.sub(_year_last, text)


def _date(month: int, day: int, year: str) -> str:
    return f"{_MONTHS[month - 1]} {day}" + (f", {year}" if year else "")


def _named_date(found: re.Match[str]) -> str:
    day = folded(found["day"])
    number = ORDINALS.get(day) or int(day.rstrip("stndrh"))
    return _date(_MONTH_NUMBERS[folded(found["month"][:3])], number, found["year"])


def _year_first(found: re.Match[str]) -> str:
    month, day = int(found[3]), int(found[4])
    return _date(month, day, found[1]) if 1 <= month <= 12 and 1 <= day <= 31 else found[0]


def _year_last(found: re.Match[str]) -> str:
    month, day = sorted((int(found[1]), int(found[3])))
    has_one_reading = 1 <= month <= 12 < day <= 31
    return _date(month, day, found[4]) if has_one_reading else found[0]


def standard_times(text: str) -> str:
    text = _NAMED_TIME.sub(lambda found: _NAMED_TIMES[found[1]], text)
    text = _SPOKEN_TIME.sub(_spoken_time, text)
    text = _TWELVE_HOURS.sub(_twelve_hours, text)
    return _TWENTY_FOUR_HOURS.sub(_twenty_four_hours, text)


def _time(hour: int, minute: str, half: str) -> str:
    return f"{hour} {half}" if minute == "00" else f"{hour}:{minute} {half}"


def _spoken_time(found: re.Match[str]) -> str:
    if found["full"]:
        return f"{found['full']}:00"
    hour, part = int(found["hour"]), folded(found["part"])
    if part == "quarter to":
        return f"{hour - 1 or 12}:45"
    return f"{hour}:30" if part == "half past" else f"{hour}:15"


def _twelve_hours(found: re.Match[str]) -> str:
    half = f"{found['half'].lower()}m" if found["half"] else _HALVES_OF_DAY[folded(found["part"])]
    return _time(int(found["hour"]), found["minute"] or "00", half)


def _twenty_four_hours(found: re.Match[str]) -> str:
    hour = int(found[1])
    return _time(hour % 12 or 12, found[2], "am" if hour < 12 else "pm")

"""Telephone numbers, e-mail addresses and URLs, which are the same or differ, and never alike."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from email.utils import parseaddr
from typing import Optional
from urllib.parse import parse_qsl, unquote, urlsplit

_PHONE = re.compile(r"(?i)(?:tel:)?\+?[\d\s()./-]{7,25}(?:(?:ext\.?|x|#) ?\d{1,6})?")
# A bare run of digits is more often an order's number than a telephone's, and 1.5 is an amount.
_DIALLED = re.compile(r"[+(]|^0\d.{7}|\d{3}[ .-]\d{4}$")
_HEADER_OF_PHONES = re.compile(r"(?i)phone|mobile|\btel|fax")
_EMAIL = re.compile(r"[^@/]+@[^@\s/]+\.[^@\s/]+")
_URL = re.compile(r"(?i)(?:https?://|www\.)\S+|[a-z\d.-]+\.[a-z]{2,}/\S*")
# These parameters say where a visitor came from, and do not choose the page.
_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|msclkid|mc_[ce]id")
# Some cells of a real column are mistyped, or hold a remark.
_SHARE_READABLE, _SHARE_DIALLED = 0.9, 0.3


def address_kind(cells: Sequence[str], header: str = "") -> Optional[str]:
    """Which of `ADDRESS_KEYS` nearly all of these cells are, if any.

    >>> address_kind(["(202) 555-0143", "2025550134"]), address_kind(["SO-10004", "SO-10005"])
    ('phone', None)
    """

    def share(test: Callable) -> float:
        return sum(test(cell) is not None for cell in cells) / max(1, len(cells))

    is_dialled = _HEADER_OF_PHONES.search(header) or share(_DIALLED.search) >= _SHARE_DIALLED
    if is_dialled and share(_PHONE.fullmatch) >= _SHARE_READABLE:
        return "phone"
    patterns = {"email": _EMAIL, "url": _URL}
    return next((k for k, p in patterns.items() if share(p.fullmatch) >= _SHARE_READABLE), None)


def _phone_keys(cells: Sequence[str]) -> list[str]:
    """A number without its country is of the country in which the column has it, or most others."""
    import phonenumbers

    def dialled(cell: str, region: Optional[str]) -> Optional[tuple[int, str]]:
        try:
            number = phonenumbers.parse(re.sub(r"^00(?=[1-9])", "+", cell), region)
        except phonenumbers.NumberParseException:
            return None
        extension = f"x{number.extension}" if number.extension else ""
        return number.country_code or 0, f"{number.national_number}{extension}"

    whole = {cell: number for cell in cells if (number := dialled(cell, None))}
    known = set(whole.values())
    countries = [code for code, _ in Counter(code for code, _ in sorted(known)).most_common()]
    # With no country in sight, North America's rules drop a leading 0 or 1 and nothing else.
    regions = list(map(phonenumbers.region_code_for_country_code, countries)) or ["US"]
    trunks = {each: phonenumbers.ndd_prefix_for_region(each, True) for each in regions}

    def key(cell: str) -> str:
        # A leading 0 belongs to a country that dials one.
        has_zero = cell.lstrip("(").startswith("0")
        likeliest = sorted(regions, key=lambda each: (trunks[each] == "0") != has_zero)
        readings = [whole[cell]] if cell in whole else [dialled(cell, each) for each in likeliest]
        number = next((each for each in readings if each in known), readings[0])
        return cell.casefold() if number is None else f"+{number[0]} {number[1]}"

    return list(map(key, cells))


def _email_keys(cells: Sequence[str]) -> list[str]:
    """Without a name in front, and in lower case."""
    plain = (cell.casefold().removeprefix("mailto:") for cell in cells)
    return [
        parseaddr(cell[cell.rfind("<") :])[1] or cell if "<" in cell else cell for cell in plain
    ]


def _url_key(cell: str) -> str:
    """Without what does not choose the page. The case of a path does, as in a shortened link."""
    try:
        url = urlsplit(cell if "://" in cell else f"//{cell}")
        port = "" if url.port in (None, 80, 443) else f":{url.port}"
    except ValueError:
        return cell
    host = (url.hostname or "").removeprefix("www.")
    asked = sorted(each for each in parse_qsl(url.query, True) if not _TRACKING.fullmatch(each[0]))
    query = "".join(f"&{name}={value}" for name, value in asked)
    # A fragment is a place on the page, unless an application uses it as a path.
    route = f"#{url.fragment}" if url.fragment.startswith(("/", "!")) else ""
    return f"{host}{port}{unquote(url.path).rstrip('/')}{query}{route}"


ADDRESS_KEYS: dict[str, Callable[[Sequence[str]], list[str]]] = {
    "phone": _phone_keys,
    "email": _email_keys,
    "url": lambda cells: list(map(_url_key, cells)),
}
"""For each kind, from a column's cells to keys that are equal for one address."""

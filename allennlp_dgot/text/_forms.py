"""Forms of a text that differ from it only in white space and in how Unicode spells it."""

import re
import unicodedata

# NFKC would make 10² the same as 102, and 1½ as 11⁄2.
_RAISED_OR_FRACTION = re.compile("([²³¹¼-¾\u2070-\u209f\u2150-\u215f])")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;:]*[mK]")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def tidy(text: str) -> str:
    """With uniform white space and Unicode composition, and without a terminal's colour codes."""
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text).strip() or text
    return " ".join(unicodedata.normalize("NFC", text).split())


def plain_form(text: str) -> str:
    """With full-width letters, ligatures and the like as the plain characters they stand for."""
    return tidy(unicodedata.normalize("NFKC", text)) or text


def visible_form(text: str) -> str:
    """Like `plain_form`, but with its white space, and with nothing changed that a reader sees.

    >>> visible_form("Ｃafé  ﬁne 10²")
    'Café  fine 10²'
    """
    if text.isascii():
        return text
    parts = _RAISED_OR_FRACTION.split(text.translate(_INVISIBLE))
    parts[::2] = (unicodedata.normalize("NFKC", part) for part in parts[::2])
    return "".join(parts)


def copy_key(text: str) -> str:
    """The same for two texts that differ only in case, spacing and Unicode form.

    It is quick, and only finds the texts that may be copies. `Wording` says whether they are.

    >>> copy_key(" Ｃafé  ﬁne") == copy_key("CAFÉ fine"), copy_key("10²") == copy_key("102")
    (True, False)
    """
    return tidy(visible_form(text).casefold())

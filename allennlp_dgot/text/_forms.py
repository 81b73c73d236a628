"""Forms of a text that differ from it only in white space and in how Unicode spells it."""

import unicodedata


def tidy(text: str) -> str:
    """With uniform white space and Unicode composition."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def plain_form(text: str) -> str:
    """With full-width letters, ligatures and the like as the plain characters they stand for."""
    return tidy(unicodedata.normalize("NFKC", text)) or text

"""Whether a text is a sentence, and whether in another language than English, which CLD2 tells."""

import re
from collections.abc import Sequence

import pycld2

from allennlp_dgot.text._lexicon import FUNCTION_WORDS, NEGATIONS
from allennlp_dgot.text._wording import is_ordinary

_CHARACTERS_READ = 1000
_PUNCTUATION = ".,;:!?\"'()"
# Chinese, Japanese and Thai have no spaces, and about two characters a word.
_UNSPACED_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{2}")
# German, whose nouns have capitals, has about 60% other words, and names and titles have few.
_FEWEST_WORDS, _SHARE_WITHOUT_CAPITAL = 3, 1 / 3


def is_sentence(text: str) -> bool:
    """In English, it has a function word, and half its words are ordinary and in lower case.

    >>> [is_sentence(text) for text in ("App fails on start", "Bank of New York", "red wool scarf")]
    [True, False, False]
    """
    words = [word.strip(_PUNCTUATION) for word in text[:_CHARACTERS_READ].split()]
    # The first word has a capital in any case.
    plain = [word for word in (*map(str.lower, words[:1]), *words[1:]) if is_ordinary(word)]
    is_plain = len(words) >= _FEWEST_WORDS and 2 * (len(plain) + words[1:].count("I")) >= len(words)
    has_function_word = any(word in FUNCTION_WORDS or word in NEGATIONS for word in plain)
    return (is_plain and has_function_word) or is_foreign_sentence(text)


def is_foreign_sentence(text: str) -> bool:
    """Names, codes and titles of products are not sentences, whatever their language.

    >>> is_foreign_sentence("Wo ist mein Paket?"), is_foreign_sentence("Hotel zur alten Post 12")
    (True, False)
    """
    start = text[:_CHARACTERS_READ]
    has_full_stop = start.rstrip().endswith((".", "?", "!"))
    # CLD2 finds a language for many a name, address or product that is written in lower case.
    may_be_name = start.isascii() and not has_full_stop
    if _language_of(start, may_guess=not may_be_name) in ("en", "un"):
        return False
    if may_be_name and any(map(str.isdigit, start)):
        return False
    words = [word.strip(_PUNCTUATION) for word in _UNSPACED_WORD.sub(" 字 ", start).split()]
    without_capital = sum(word[:1].isalpha() and not word[0].isupper() for word in words)
    fewest = 1 if has_full_stop else _SHARE_WITHOUT_CAPITAL * len(words)
    # CLD2 takes one short English text in a hundred for another language.
    is_english = 2 * sum(is_ordinary(word.lower()) for word in words) > len(words)
    return len(words) >= _FEWEST_WORDS and without_capital >= fewest and not is_english


def foreign_sentences(texts: Sequence[str]) -> list[bool]:
    """For each text of a list. Where most are foreign, so is each that is not clearly English."""
    found = list(map(is_foreign_sentence, texts))
    if 2 * sum(found) <= len(texts):
        return found
    return [
        is_foreign or _language_of(text[:_CHARACTERS_READ], may_guess=False) != "en"
        for text, is_foreign in zip(texts, found, strict=True)
    ]


def _language_of(text: str, may_guess: bool) -> str:
    """Its ISO code, or "un" for unknown."""
    if not text.isprintable():
        # CLD2 refuses control characters.
        text = "".join(each if each.isprintable() else " " for each in text)
    _, _, languages = pycld2.detect(text, isPlainText=True, bestEffort=may_guess)
    return languages[0][1]

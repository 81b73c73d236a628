"""A text without the differences that are known to be harmless, and with all the others.

`words_of` forgets much, in order to find texts that are alike. This reading forgets only spacing,
Unicode form, the case of words, sentence punctuation and the spelling of values.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from allennlp_dgot.text._forms import visible_form
from allennlp_dgot.text._lexicon import FUNCTION_WORDS, ordinary_words
from allennlp_dgot.text.frozen import standard_values

# The quotes and the sentence punctuation of other keyboards, as those of ASCII.
_IN_ASCII = str.maketrans(
    {"‘": "'", "’": "'", "“": '"', "”": '"', "¿": "", "¡": ""}
    | dict.fromkeys("，、،", ", ")
    | dict.fromkeys("。।？؟！", ". ")
)
_SPACE_IN_UNSPACED = re.compile(r"(?<=[\u3040-\u9fff])[.,]? (?=[\u3040-\u9fff])")
# In a program, case and punctuation are syntax.
_CODE = re.compile(r"[={}]|&&|\|\||\w\(")
_INDENTED = re.compile(r"(?m)^[ \t]+\S")

# Spaces around these marks change nothing. Around others they may, as in "rm /tmp" and "5 -3".
_MARKS = r"""()\[\]{}<>=,;:!?&|\""""
_TOKEN = re.compile(
    rf"""
      (?P<stop> (?<=[^\s.!])\.+ (?=[\s")]|$)        # but not as in "git add ."
              | (?<=[^\d!])!+ (?=[\s"?]|$)          # but not as in "5!" and "!ready"
              | (?<=.)[?:]+ (?=[\s"!]|$) )
    | (?P<pause> [,;] (?=\s|$|[^\W\d]) )
    | (?: [^\s.{_MARKS}] | \.+(?=[^\s.")]) | (?<=\d)[,:](?=\d) )+
    | \S
    """,
    re.VERBOSE,
)
_STOP = ""
_ANY_TOKEN = re.compile(rf"[^\s{_MARKS}]+|\S")
_WORD = re.compile(r"'?[^\W\d_]+(?:['.-][^\W\d_]+)*'?")
_EMAIL_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+")
_NO_LETTER = re.compile(r"\d|^\W|\W$|_")
_CONTRACTED = re.compile(r"'(?:s|m|re|ve|ll|d)?$|^'")

# A short word after a number may be a unit, in which M is mega and m is milli.
_AFTER_A_NUMBER = re.compile(r"\d ?([^\W\d_]{1,3})\b")
_NO_UNITS = "am pm st nd rd th usd eur gbp jan feb mar apr jun jul aug sep oct nov dec"


@dataclass(frozen=True)
class Wording:
    """Two texts say the same if `says_the_same`, and then they have equal keys."""

    tokens: tuple[str, ...]
    """Its words in lower case, and all else as it is written."""
    units: tuple[str, ...] = ()
    """Those that have a capital."""
    spellings: frozenset[str] = frozenset()
    """Its words that folding the case would make into others, as it would US and Maße."""
    is_shouted: bool = False
    """Whether it has no small letter, so that its capitals say nothing."""
    names: frozenset[str] = frozenset()
    """Those of its tokens that have a capital within a sentence."""
    is_code: bool = False

    @property
    def key(self) -> tuple[tuple[str, ...], ...]:
        return self.tokens, self.units

    def says_the_same(self, other: "Wording") -> bool:
        """
        >>> wording_of("Take 1500 ml, twice.").says_the_same(wording_of("take 1.5 l  twice"))
        True
        >>> wording_of("100 Mb").says_the_same(wording_of("100 MB"))
        False
        """
        return self.key == other.key and self._has_the_spellings_of(other)

    def differs_only_in_ordinary_words(self, other: "Wording") -> bool:
        """Whether all else, such as numbers, symbols and names, is the same and in one order."""
        if self.is_code or other.is_code or self.units != other.units:
            return False
        names = self.names | other.names
        has_same_details = list(self._details(names)) == list(other._details(names))
        return has_same_details and self._has_the_spellings_of(other)

    def _has_the_spellings_of(self, other: "Wording") -> bool:
        return self.spellings == other.spellings or self.is_shouted or other.is_shouted

    def _details(self, names: frozenset[str]) -> Iterator[str]:
        for before, token in zip(("", *self.tokens), self.tokens, strict=False):
            # The word after a number is its unit, and the word after a symbol may be its argument.
            is_bound = bool(_NO_LETTER.search(before)) and token not in FUNCTION_WORDS
            if is_bound or token in names or not is_ordinary(token):
                yield token


@lru_cache(maxsize=1 << 16)
def wording_of(text: str) -> Wording:
    if _CODE.search(text):
        return Wording(_in_lines(visible_form(text), is_code=True), is_code=True)
    plain = text if text.isascii() else visible_form(text.translate(_IN_ASCII))
    plain = _SPACE_IN_UNSPACED.sub("", plain)
    units = tuple(filter(_is_cased_unit, _AFTER_A_NUMBER.findall(plain)))
    written = _in_lines(plain, is_code=False)
    is_shouted = plain.isupper()

    tokens, names, spellings, starts_sentence = [], set(), set(), True
    for token in written:
        if token != _STOP:
            tokens.append(folded := _folded(token))
            if token != folded and not is_shouted:
                if _is_acronym(token):
                    spellings.add(token)
                elif token.lower() != folded:
                    spellings.add(token.lower())
                elif not starts_sentence and _may_be_name(folded):
                    names.add(folded)
        starts_sentence = token == _STOP
    # A text of nothing but punctuation is not empty.
    tokens = tokens or plain.split()
    return Wording(tuple(tokens), units, frozenset(spellings), is_shouted, frozenset(names))


def _in_lines(text: str, is_code: bool) -> tuple[str, ...]:
    """The tokens. In a program, and wherever a line is indented, each line's start is one."""
    tokens_of = _ANY_TOKEN.findall if is_code else _tokens_of_prose
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) < 2 or not (is_code or _INDENTED.search(text)):
        return tuple(tokens_of(" ".join(text.split())))
    tokens = []
    for line in lines:
        indentation = line.removesuffix(line.lstrip())
        tokens += [f"\n{indentation}", *tokens_of(" ".join(line.split()))]
    return tuple(tokens)


def _tokens_of_prose(text: str) -> list[str]:
    """Without commas, and with `_STOP` for each end of a sentence."""
    return [
        _STOP if found["stop"] else found[0]
        for found in _TOKEN.finditer(standard_values(text))
        if not found["pause"]
    ]


@lru_cache(maxsize=1 << 16)
def _folded(token: str) -> str:
    """In lower case if it is a word. A code, such as aBcD or A4, stays as it is."""
    parts = re.split("['.-]", token)
    is_word = _WORD.fullmatch(token) and all(_has_usual_case(part) for part in parts)
    return token.casefold() if is_word or _EMAIL_ADDRESS.fullmatch(token) else token


def _has_usual_case(word: str) -> bool:
    return word.isupper() or word[1:] == word[1:].lower()


def _is_acronym(word: str) -> bool:
    """A longer ordinary word is in capitals only for emphasis."""
    is_emphasis = word == "OK" or (len(word) > 2 and is_ordinary(word.lower()))
    return bool(re.fullmatch("[A-Z]{2,}", word)) and not is_emphasis


def _may_be_name(word: str) -> bool:
    """A title gives a capital even to "the". A single letter may be a grade or a vitamin."""
    return word == "a" or word.partition("'")[0] not in FUNCTION_WORDS


def _is_cased_unit(word: str) -> bool:
    lowered = word.lower()
    is_other_word = lowered in _NO_UNITS.split() or (len(word) > 1 and is_ordinary(lowered))
    return word != lowered and not is_other_word


@lru_cache(maxsize=1 << 16)
def is_ordinary(token: str) -> bool:
    """Whether a token in lower case is a common English word, or is made of those."""
    stem = _CONTRACTED.sub("", token)
    return all(part in ordinary_words() for part in stem.split("-")) or token.endswith("n't")

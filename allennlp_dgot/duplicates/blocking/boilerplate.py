"""Footers and greetings: sentences that many texts of a list share, and that say nothing."""

import re
from collections import Counter
from collections.abc import Iterable

from allennlp_dgot.text import Kind, kind_of, words_of

# A full stop after a short word or a capital may end an abbreviation, and so parts nothing.
_BOUNDARY = re.compile(r" (?:(?<=[a-z\d]{3}[.:] )|(?<=[!?] )|(?:-{2,}|—|_{2,}|\|) )")
_FEWEST_TEXTS = 3
# A footer must stand in this share of a list. An opening sentence is often the message itself, so
# it must be far commoner.
_FOOTER_SHARE, _OPENING_SHARE = 0.01, 0.3
_FEWEST_CONTENT_WORDS = 2


class Boilerplate:
    """Counts the sentences of a list, to remove the common ones from the ends of its texts."""

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()
        self._texts = 0

    def update(self, texts: Iterable[str], sign: int = 1) -> None:
        """Count more texts, or with a `sign` of -1 fewer."""
        for text in texts:
            self._texts += sign
            if len(sentences := _BOUNDARY.split(text)) > 1:
                self._counts.update(dict.fromkeys(map(_key, sentences), sign))

    def copy(self) -> "Boilerplate":
        copied = Boilerplate()
        copied._counts, copied._texts = self._counts.copy(), self._texts
        return copied

    def removed_from(self, text: str) -> str:
        """The text without its boilerplate. Its rarest sentence with some content always stays."""
        sentences = _BOUNDARY.split(text)
        if len(sentences) == 1:
            return text
        counts = [self._counts[_key(sentence)] for sentence in sentences]
        if max(counts) < _FEWEST_TEXTS:
            return text
        messages = [place for place, sentence in enumerate(sentences) if _has_content(sentence)]
        if not messages:
            return text
        rarest = min(messages, key=counts.__getitem__)

        def is_boilerplate(place: int) -> bool:
            is_opening = place < rarest and place in messages
            share = _OPENING_SHARE if is_opening else _FOOTER_SHARE
            return counts[place] >= max(_FEWEST_TEXTS, share * self._texts, counts[rarest] + 1)

        kept = [each for place, each in enumerate(sentences) if not is_boilerplate(place)]
        return text if len(kept) == len(sentences) else " ".join(kept)


def _key(sentence: str) -> int:
    return hash(sentence.casefold())


def _has_content(sentence: str) -> bool:
    """Whether it is more than a greeting or a signature, whose other words are names."""
    words = words_of(sentence)
    content = sum(kind_of(word) is not Kind.FUNCTION_WORD for word in words)
    has_plain_word = any(word.islower() for word in sentence.split())
    return content >= _FEWEST_CONTENT_WORDS and len(words) > 2 and has_plain_word

"""spaCy's English tokens, with no pipeline to download."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, Optional

from allennlp.data import Token, Tokenizer

# spaCy takes quadratic time on a long run of punctuation, so such runs are cut.
_CHUNK = re.compile(r"\S{1,100}")
# spaCy remembers every string that it has seen.
_MAX_REMEMBERED_STRINGS = 100_000


@lru_cache(maxsize=1)
def _english() -> Any:
    import spacy

    tokenizer = spacy.blank("en").tokenizer
    # Word shapes and the like take most of the time, and nothing reads them.
    tokenizer.vocab.lex_attr_getters = {}
    return tokenizer


@lru_cache(maxsize=1 << 16)
def _words(chunk: str) -> tuple[str, ...]:
    if len(_english().vocab.strings) > _MAX_REMEMBERED_STRINGS:
        _english.cache_clear()
    return tuple(word.text for word in _english()(chunk))


@Tokenizer.register("english_words")
class WordTokenizer(Tokenizer):
    """Splits English into words. White space and Unicode composition make no difference.

    `end_tokens` are put after the words of each text, as in AllenNLP's own tokenizers.
    """

    def __init__(self, end_tokens: Optional[list[str]] = None) -> None:
        self._end_tokens = end_tokens or []

    def tokenize(self, text: str) -> list[Token]:
        chunks = _CHUNK.findall(unicodedata.normalize("NFC", text))
        words = [word for chunk in chunks for word in _words(chunk)]
        return [Token(word) for word in words + self._end_tokens]

    def _to_params(self) -> dict[str, Any]:
        settings = {"end_tokens": self._end_tokens} if self._end_tokens else {}
        return {"type": "english_words", **settings}

"""Write the list of ordinary English words, from the word frequencies in a cased vocabulary.

Run `python -m recipes.ordinary_words`. A word is ordinary if it is common, and is much commoner in
lower case than with capitals. That leaves out acronyms and names, also such names as Bill. The
vocabulary also has common words of other languages, so a word must be in a spelling dictionary
too. Those of SCOWL are in Debian's packages wamerican and wbritish.
"""

import json
import re
import textwrap
from math import inf
from pathlib import Path

from allennlp_dgot import text
from allennlp_dgot.inference.runtime import pretrained_tokenizer

_SOURCE = "cross-encoder/nli-deberta-v3-xsmall"
# The cross-encoder of `fast` has so many subwords. It reads a rarer word only in pieces, and then
# cannot tell sulfite from sulfate.
_SUBWORDS = 40_000
# In nats. Bill, Grace, Mark and Rose lie under 0.4, and most nouns and verbs over 1.
_LEAD_OF_LOWER_CASE = 0.5
# These often start a sentence, and so have a capital without being names.
_OPENERS = """however hello hey please pls thanks thank dear yes yeah okay sorry unfortunately cant
although meanwhile furthermore moreover additionally nevertheless besides anyway regards whats
dont doesnt didnt isnt thats"""
# Any two letters are in the vocabulary, and nearly all of them are abbreviations.
_SHORT_WORDS = """a i am an as at be by do go he hi if im in is it me my no of oh ok on or so to up
us we"""
_DICTIONARIES = Path("/usr/share/dict/american-english"), Path("/usr/share/dict/british-english")
_HEADER = "# Ordinary English words. `python -m recipes.ordinary_words` writes this file.\n"


def ordinary_words() -> list[str]:
    pieces = json.loads(pretrained_tokenizer(_SOURCE))["model"]["vocab"]
    log_frequency = dict(pieces)
    english = {word for file in _DICTIONARIES for word in file.read_text("utf-8").split()}
    words = {*_OPENERS.split(), *_SHORT_WORDS.split()}
    for piece, own in pieces[:_SUBWORDS]:
        if re.fullmatch("▁[a-z]{3,}", piece) and piece[1:] in english:
            with_capital = max(
                log_frequency.get(form, -inf) for form in (piece.title(), piece.upper())
            )
            if own - with_capital >= _LEAD_OF_LOWER_CASE:
                words.add(piece[1:])
    return sorted(words)


if __name__ == "__main__":
    lines = textwrap.fill(" ".join(ordinary_words()), 100)
    Path(text.__file__).with_name("ordinary_words.txt").write_text(f"{_HEADER}{lines}\n")

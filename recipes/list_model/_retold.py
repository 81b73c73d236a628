"""Lists in which each copy of a real title keeps only some of its words, and adds others.

Sellers and reporters who have not seen each other's text differ this much. The public lists that
may be fitted on hold few such duplicates, and without these the model takes a few unshared words
on each side as proof of another thing.
"""

import random
import string
from collections.abc import Sequence
from dataclasses import dataclass

from recipes.list_model._labelled import Entities, entities_of

_FEWEST_WORDS = 5
# An English encoder can make nothing of these letters, as of a language that it does not know.
_CIPHER = str.maketrans(string.ascii_lowercase, "ukgtipbsedjnramhclwfoyvqxz")


@dataclass(frozen=True)
class Retelling:
    kept: float
    """The chance that a copy has a word of the title."""
    kept_code: float
    """The same for a word with digits."""
    most_added: int
    copies: Sequence[int]
    """An entity has one of these numbers of texts."""
    is_foreign: bool = False

    def of(self, titles: Sequence[str], size: int) -> Entities:
        """About `size` texts, from titles of different things."""
        chance = random.Random(repr(self))
        usable = [title.lower().split() for title in titles if len(title.split()) >= _FEWEST_WORDS]
        chance.shuffle(usable)
        stock = [word for words in usable for word in words if word.isalpha()]
        rows = []
        for entity, words in enumerate(usable):
            rows += [
                (self._told(words, stock, chance), entity)
                for _ in range(chance.choice(self.copies))
            ]
            if len(rows) >= size:
                break
        return entities_of(rows)

    def _told(self, words: list[str], stock: list[str], chance: random.Random) -> str:
        # The first word, which is often the maker, stays.
        told = words[:1] + [
            word
            for word in words[1:]
            if chance.random() < (self.kept if word.isalpha() else self.kept_code)
        ]
        if len(told) < _FEWEST_WORDS - 1:
            told = words.copy()
        if chance.random() < 0.4:
            turn = chance.randrange(1, len(told))
            told = told[:1] + told[turn:] + told[1:turn]
        for word in chance.choices(stock, k=chance.randint(0, self.most_added)):
            told.insert(chance.choice([0, len(told), chance.randrange(len(told))]), word)
        text = " ".join(told).translate(_CIPHER if self.is_foreign else {})
        return chance.choice([text, text.title(), text.upper()])

"""What a whole list says about its texts."""

from collections.abc import Sequence
from copy import copy
from typing import Optional

from allennlp_dgot.duplicates.blocking.boilerplate import Boilerplate
from allennlp_dgot.duplicates.blocking.vocabulary import Frequencies, Vocabulary


class ListStatistics:
    """The frequencies of a list's words and sentences. An index keeps them as it grows."""

    def __init__(self) -> None:
        self.frequencies, self.boilerplate = Frequencies(), Boilerplate()

    def update(
        self, texts: Sequence[str], sign: int = 1, words: Optional[Vocabulary] = None
    ) -> None:
        """Count more distinct texts, or with a `sign` of -1 fewer. `words` may be known already."""
        if texts:
            self.frequencies.update(words or Vocabulary(texts), sign)
            self.boilerplate.update(texts, sign)

    def including(self, texts: Sequence[str]) -> "ListStatistics":
        """Those of the list with more texts. These stay as they are."""
        longer = copy(self)
        longer.frequencies, longer.boilerplate = self.frequencies.copy(), self.boilerplate.copy()
        longer.update(texts)
        return longer

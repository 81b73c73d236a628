"""A file of pairs under review. Its groups are the texts that its accepted pairs connect."""

from collections.abc import Iterable, Mapping

import numpy as np

from allennlp_dgot.duplicates.editing.edits import Edit, edited_groups, move_of_texts
from allennlp_dgot.duplicates.grouping.clustering import components, first_of_groups


class PairGroups:
    """`links` are the accepted pairs, by the numbers of `size` texts."""

    def __init__(
        self, size: int, links: np.ndarray, edits: Iterable[Edit], numbers: Mapping[str, int]
    ) -> None:
        self._before = components(size, links)
        self._after = edited_groups(self._before, (move_of_texts(edit, numbers) for edit in edits))
        self._degrees = np.bincount(links.ravel(), minlength=size)

    def heads(self) -> np.ndarray:
        """For each text, the first of its group that has the most links."""
        return first_of_groups(self._after, np.argsort(-self._degrees, kind="stable"))

    def verdict(self, one: int, other: int, is_accepted: bool) -> bool:
        """An edit decides the pairs that it parts or brings together, and no other."""
        were_together = self._before[one] == self._before[other]
        are_together = self._after[one] == self._after[other]
        return bool(is_accepted if were_together == are_together else are_together)

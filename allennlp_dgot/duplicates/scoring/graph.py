"""The third step for one list: agglomerative clustering of a sparse graph of scores."""

from dataclasses import dataclass
from functools import cached_property
from typing import Optional

import numpy as np


@dataclass(frozen=True)
class Graph:
    """Scored pairs of `size` texts. Each pair stands once, with its lower number first."""

    size: int
    pairs: np.ndarray
    scores: np.ndarray
    complete: bool = False
    """Whether two groups are as alike as their worst pair, and not as their average one."""
    is_apart: Optional[np.ndarray] = None
    """The pairs, such as opposites, that share no group unless they score the cut-off."""
    is_checked: Optional[np.ndarray] = None
    """The pairs that the paraphrase model has read. None if none needs to be."""
    is_contrast: Optional[np.ndarray] = None
    """The pairs that are alike but for one telling word, whatever the model says of them."""
    is_chained: bool = False
    """Whether one pair that reaches the cut-off joins two groups, unless another pair is apart."""

    def unchecked(self, places: np.ndarray) -> np.ndarray:
        """Those of some places of pairs that the paraphrase model has still to read."""
        return places[:0] if self.is_checked is None else places[~self.is_checked[places]]

    def best_first(self, places: np.ndarray) -> np.ndarray:
        return places[np.argsort(-self.scores[places], kind="stable")]

    def reaching(self, threshold: float) -> np.ndarray:
        """The places of the pairs with at least this score, best first."""
        return self.best_first(np.flatnonzero(self.scores >= threshold))

    @cached_property
    def floors(self) -> np.ndarray:
        """Each text's lowest score, which stands in for those of its pairs that were not scored."""
        floors = np.ones(self.size, self.scores.dtype)
        for side in self.pairs.T:
            np.minimum.at(floors, side, self.scores)
        return floors

    def capped(self, threshold: float) -> int:
        """The number of texts with as many duplicates as candidates, which may have more."""
        if self.is_chained:
            return 0
        tried = np.bincount(self.pairs.ravel(), minlength=self.size)
        return int(((self.floors >= threshold) & (tried > 0) & (tried < self.size - 1)).sum())

    def groups(
        self, threshold: float, start: np.ndarray, apart: np.ndarray, is_fixed: np.ndarray
    ) -> np.ndarray:
        """For each text, the number of one text of its group.

        `start` holds groups of that form to begin with, and `apart` pairs that may share none. No
        two groups with fixed texts merge. In each round, all that are each other's best do.
        """
        group, is_open = start, np.zeros(self.size, bool)
        is_open[group[self.pairs[self.scores >= threshold]]] = True
        kept = np.logical_and(*is_open[group][self.pairs.T])
        if self.is_chained and self.is_apart is not None:
            kept &= (self.scores >= threshold) | self.is_apart
        values = self.scores[kept]
        if self.is_apart is not None:
            values = np.where(self.is_apart[kept] & (values < threshold), -np.inf, values)
        links = np.concatenate([self.pairs[kept], apart])
        values = np.concatenate([values, np.full(len(apart), -np.inf)])
        counts = np.ones(len(links))
        while len(links):
            links, values, counts = self._merged(group[links], values, counts)
            alike = self._linkage(group, links, values, counts)
            has_fixed = np.bincount(group[is_fixed], minlength=self.size) > 0
            strong = np.flatnonzero(
                (alike >= np.float32(threshold)) & ~has_fixed[links].all(axis=1)
            )
            # Ties fall as if by chance, so that a crowd of equals halves in each round.
            chance = (links[strong] @ [0x9E3779B1, 0x85EBCA77]) ** 2 % 1_000_003
            ranked = links[strong[np.lexsort((chance, -alike[strong]))]]
            best = np.full(self.size, len(ranked))
            np.minimum.at(best, ranked.ravel(), np.arange(len(ranked)).repeat(2))
            mutual = ranked[best[ranked[:, 0]] == best[ranked[:, 1]]]
            renamed = np.arange(self.size)
            renamed[mutual[:, 1]] = mutual[:, 0]
            group = renamed[group]
            # A group with no strong link now will never have one.
            kept = (best[links] < len(ranked)).all(axis=1)
            links, values, counts = links[kept], values[kept], counts[kept]
        return group

    def _merged(
        self, links: np.ndarray, values: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One link between each two groups, with the sum or the lowest of its scores."""
        low, high = np.minimum(*links.T), np.maximum(*links.T)
        between = low != high
        keys, owners = np.unique((low * self.size + high)[between], return_inverse=True)
        totals = np.full(len(keys), np.inf if self.complete else 0.0)
        (np.minimum if self.complete else np.add).at(totals, owners, values[between])
        links = np.stack(np.divmod(keys, self.size), axis=1)
        return links, totals, np.bincount(owners, counts[between], len(keys))

    def _linkage(
        self, group: np.ndarray, links: np.ndarray, values: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        if self.is_chained:
            return values / counts
        sizes = np.bincount(group, minlength=self.size)[links]
        floors = (np.bincount(group, self.floors, self.size)[links] / sizes).min(axis=1)
        missing = (sizes.prod(axis=1) - counts).clip(min=0)
        if self.complete:
            return np.where(missing > 0, np.minimum(values, floors), values)
        return (values + missing * np.minimum(floors, values / counts).clip(0)) / (counts + missing)

    def spanning_links(self, group: np.ndarray, threshold: float, start: np.ndarray) -> np.ndarray:
        """The places of the fewest pairs that hold the groups together, by Kruskal's algorithm.

        Texts that share a group of `start` need no link. Pairs that are checked already are taken
        first, and among the others the best.
        """
        first, second = group[self.pairs.T]
        places = self.best_first(np.flatnonzero((first == second) & (self.scores >= threshold)))
        if self.is_checked is not None:
            places = places[np.argsort(~self.is_checked[places], kind="stable")]
        parents: dict[int, int] = {}

        def root(text: int) -> int:
            while (parent := parents.get(text, text)) != text:
                grandparent = parents.get(parent, parent)
                parents[text], text = grandparent, grandparent
            return text

        chosen = []
        for place, ends in zip(places.tolist(), start[self.pairs[places]].tolist(), strict=True):
            one, other = map(root, ends)
            if one != other:
                parents[other] = one
                chosen.append(place)
        return np.array(chosen, np.int64)

    def centrality(self, group: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Each text's summed score with the rows of its group, where text i has `counts[i]`."""
        within = group[self.pairs[:, 0]] == group[self.pairs[:, 1]]
        pairs, scores = self.pairs[within], self.scores[within]
        weights = scores[:, None] * counts[pairs[:, ::-1]]
        return counts + np.bincount(pairs.ravel(), weights.ravel(), self.size)

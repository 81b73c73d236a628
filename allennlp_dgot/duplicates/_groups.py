"""Groups in which every two texts are duplicates, so that no chain joins unrelated ones."""

from collections.abc import Callable
from itertools import product

import numpy as np

# Of a larger group, this many members speak for it.
_WITNESSES = 25
# Every 29th pair is checked first. Primes do not keep meeting the same member.
_STRIDES = (29, 7, 3, 1)

_Judge = Callable[[np.ndarray], np.ndarray]


def complete_groups(size: int, links: np.ndarray, are_duplicates: _Judge) -> np.ndarray:
    """For each of `size` texts, the lowest number in its group.

    `links` are the known pairs of duplicates, best first. In each round every group proposes to its
    best free neighbour, and the pairs that the proposals depend on are checked in a few batches.
    """
    group = np.arange(size)
    members: dict[int, list[int]] = {}
    refused = np.empty((0, 2), np.int64)
    while len(links := _open_links(links, refused, group)):
        busy: set[int] = set()
        proposals = []
        for one, other in group[links].tolist():
            if one not in busy and other not in busy:
                busy.update((one, other))
                proposals.append((min(one, other), max(one, other)))
        sides = [[_witnesses(members, each) for each in pair] for pair in proposals]
        agreed = _all_agree([list(product(*each)) for each in sides], are_duplicates)
        for (one, other), is_agreed in zip(proposals, agreed.tolist(), strict=True):
            if is_agreed:
                joining = members.pop(other, [other])
                members.setdefault(one, [one]).extend(joining)
                group[joining] = one
        refused = np.concatenate([refused, np.array(proposals)[~agreed]])
    return group


def _all_agree(checks: list[list[tuple[int, ...]]], are_duplicates: _Judge) -> np.ndarray:
    """For each list of pairs, whether all are duplicates. A sample settles most of them."""
    agreed = np.ones(len(checks), bool)
    owners = np.repeat(np.arange(len(checks)), list(map(len, checks)))
    pairs = np.array([pair for check in checks for pair in check])
    is_asked = np.zeros(len(pairs), bool)
    for stride in _STRIDES:
        due = np.arange(0, len(pairs), stride)
        due = due[agreed[owners[due]] & ~is_asked[due]]
        is_asked[due] = True
        agreed[owners[due[~are_duplicates(pairs[due])]]] = False
    return agreed


def _witnesses(members: dict[int, list[int]], group: int) -> list[int]:
    everyone = members.get(group, [group])
    return everyone[:: -(-len(everyone) // _WITNESSES)]


def _open_links(links: np.ndarray, refused: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The best link between each two groups that could still be joined."""

    def keys(pairs: np.ndarray) -> np.ndarray:
        one, other = group[pairs].T
        return np.minimum(one, other) * len(group) + np.maximum(one, other)

    links = links[group[links[:, 0]] != group[links[:, 1]]]
    distinct, first = np.unique(keys(links), return_index=True)
    return links[np.sort(first[~np.isin(distinct, keys(refused))])]

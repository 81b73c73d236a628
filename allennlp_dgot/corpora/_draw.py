"""Drawing the three splits of one corpus.

Pairs are ranked by a seeded SHA-256 of their identity, so a draw depends neither on a random
number generator nor on the order, the layout or the tokenisation of the files.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from allennlp_dgot.inputs import Pair

# For each split, the number of non-paraphrases and of paraphrases: indexed by label.
Sizes = Mapping[str, tuple[int, int]]
Splits = dict[str, list[Pair]]

# The test split is filled first, so that it stays the same when the training size changes.
_FILL_ORDER = ("test", "validation", "train")


def _digest(*parts: object) -> str:
    return hashlib.sha256("\t".join(map(str, parts)).encode("utf-8")).hexdigest()


def sentences(pair: Pair) -> list[str]:
    """The two texts, in a form that copies share whatever their order, case and spacing."""
    return sorted("".join(text.casefold().split()) for text in (pair.text1, pair.text2))


def content_id(pair: Pair) -> str:
    """An id for corpora that publish none. It ignores the order of the two texts."""
    return _digest(*sentences(pair))[:16]


def distinct(pairs: Iterable[Pair]) -> tuple[list[Pair], dict[str, int]]:
    """Keep one copy of each pair, and none where the copies' labels disagree.

    Returns the pairs, with runs of white space made one space, and the counts left out.
    """
    copies = defaultdict(list)
    for pair in pairs:
        text1, text2 = " ".join(pair.text1.split()), " ".join(pair.text2.split())
        untidy = (text1, text2) != (pair.text1, pair.text2)
        copies[content_id(pair)].append(replace(pair, text1=text1, text2=text2) if untidy else pair)
    kept = []
    left_out = {"repeated": 0, "contradictory": 0}
    for group in copies.values():
        if len({pair.label for pair in group}) > 1:
            left_out["contradictory"] += len(group)
        else:
            left_out["repeated"] += len(group) - 1
            kept.append(min(group, key=lambda pair: (pair.id, pair.text1, pair.text2)))
    return kept, left_out


def draw(pairs: Iterable[Pair], sizes: Sizes, seed: int) -> Splits:
    """Sample each split without replacement. A split is short if the pairs run out."""
    ranked = _ordered(pairs, seed, "rank")
    splits: Splits = {split: [] for split in sizes}
    for label in (0, 1):
        pool = [pair for pair in ranked if pair.label == label]
        for split in _FILL_ORDER:
            count = sizes[split][label]
            splits[split] += pool[:count]
            pool = pool[count:]
    return _shuffled(splits, seed)


def draw_disjoint(pairs: Iterable[Pair], sizes: Sizes, seed: int) -> Splits:
    """Deal the pairs of `draw` again, so that no sentence is in two splits.

    Pairs that are linked by shared sentences move together. Where such groups do not add up to
    the sizes, other pairs fill the gaps if they can, and a split that is still short stays so.
    """
    ranked = _ordered(pairs, seed, "rank")
    drawn = [pair for split in draw(ranked, sizes, seed).values() for pair in split]
    room = {split: Counter(dict(enumerate(sizes[split]))) for split in sizes}
    splits: Splits = {split: [] for split in sizes}
    home: dict[str, str] = {}
    placed: set[Pair] = set()

    def place(pair: Pair, split: str) -> None:
        keys, label = sentences(pair), int(pair.label == 1)
        if room[split][label] and all(home.get(key, split) == split for key in keys):
            room[split][label] -= 1
            home.update(dict.fromkeys(keys, split))
            splits[split].append(pair)
            placed.add(pair)

    for group in _linked_groups(drawn, seed):
        needs = Counter(int(pair.label == 1) for pair in group)
        split = next((split for split in _FILL_ORDER if needs <= room[split]), "train")
        for pair in group:
            place(pair, split)
    for split in _FILL_ORDER:
        for pair in ranked:
            if room[split].total() and pair not in placed:
                place(pair, split)
    return _shuffled(splits, seed)


def deal_all(pairs: Iterable[Pair], sizes: Sizes, seed: int, disjoint: bool) -> Splits:
    """Put every pair in a split. Train takes what the other two have no room for.

    Copies of a pair stay together, and with `disjoint` so do all pairs that sentences link.
    """
    copies = defaultdict(list)
    for pair in pairs:
        copies[content_id(pair)].append(pair)
    # A user's ids may be line numbers, and the draw must not depend on the order of rows.
    firsts = _ordered((replace(own[0], id=key) for key, own in copies.items()), seed, "rank")
    groups = _linked_groups(firsts, seed) if disjoint else [[first] for first in firsts]
    room = {split: Counter(dict(enumerate(sizes[split]))) for split in sizes}
    splits: Splits = {split: [] for split in sizes}
    for group in groups:
        members = [pair for first in group for pair in copies[first.id]]
        needs = Counter(int(pair.label == 1) for pair in members)
        split = next((split for split in _FILL_ORDER if needs <= room[split]), "train")
        room[split] -= needs
        splits[split] += members
    return {split: shuffled_by_content(own, seed) for split, own in splits.items()}


def shuffled_by_content(pairs: Iterable[Pair], seed: int) -> list[Pair]:
    """A budget reads the first pairs of a split, and a user's file may be sorted by label."""
    return sorted(pairs, key=lambda pair: _digest(seed, "order", content_id(pair)))


def _linked_groups(pairs: Iterable[Pair], seed: int) -> list[list[Pair]]:
    from scipy.cluster.hierarchy import DisjointSet

    pairs = _ordered(pairs, seed, "rank")
    linked = DisjointSet(key for pair in pairs for key in sentences(pair))
    for pair in pairs:
        linked.merge(*sentences(pair))
    groups = defaultdict(list)
    for pair in pairs:
        groups[linked[sentences(pair)[0]]].append(pair)
    # In order of rank the large groups would come first.
    return sorted(groups.values(), key=lambda group: _digest(seed, "group", group[0].id))


def _ordered(pairs: Iterable[Pair], seed: int, purpose: str) -> list[Pair]:
    return sorted(pairs, key=lambda pair: _digest(seed, pair.domain, purpose, pair.id))


def _shuffled(splits: Splits, seed: int) -> Splits:
    # In order of rank the commoner class would come first.
    return {split: _ordered(pairs, seed, "order") for split, pairs in splits.items()}

"""The sentences of two long texts that answer to each other, for a judge of short pairs."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from allennlp_dgot.runtime._passages import Texts

# Up to this many characters in all, a pair is no longer than those that the reader was taught on.
_LONGEST_WHOLE_PAIR = 500
# A full stop after an initial or a title, as in "J. Smith" and "Dr. Ito", ends no sentence.
_SENTENCE_END = re.compile(r"(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)(?<=[.!?]) (?=\w)")
_WORD = re.compile(r"\w+")
# The start of a word stands for all its forms.
_STEM_LENGTH = 5
# The worth of standing at the same place in the two texts, beside a cosine of their words. It
# decides only between sentences that share few words.
_PLACE_WEIGHT = 0.2
# Comparing every sentence with every other stays quick up to so many.
_MOST_SENTENCES = 300


def sentence_groups(pair: Texts) -> list[Texts]:
    """The sentences that differ, each beside those of the other text that are most like it.

    A sentence that both texts have is left out, wherever it stands. One that was split, merged or
    added shares a group with its neighbours in meaning.
    """
    if sum(map(len, pair)) <= _LONGEST_WHOLE_PAIR:
        return [pair]
    first, second = (_SENTENCE_END.split(text) for text in pair)
    shared = set(first) & set(second)
    own = [[each for each in side if each not in shared] for side in (first, second)]
    if not any(own) or max(len(first), len(second)) > _MOST_SENTENCES:
        return [pair]
    if not all(own):
        return _additions(own[0] or own[1], [each for each in first if each in shared])

    likeness = _likeness(*own)
    links = set(enumerate(likeness.argmax(axis=1).tolist()))
    links |= {(row, column) for column, row in enumerate(likeness.argmax(axis=0).tolist())}
    return [
        (_joined(own[0], rows), _joined(own[1], columns)) for rows, columns in _connected(links)
    ]


def _joined(sentences: Sequence[str], numbers: set[int]) -> str:
    return " ".join(sentences[number] for number in sorted(numbers))


def _additions(added: Sequence[str], shared: Sequence[str]) -> list[Texts]:
    """For each added sentence, the shared one that is most like it, alone and with the addition."""
    nearest = [shared[number] for number in _likeness(added, shared).argmax(axis=1)]
    return [(kept, f"{kept} {new}") for kept, new in zip(nearest, added, strict=True)]


def _likeness(first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    """The cosine of each two sentences' words. A word counts less the more sentences have it."""
    stems = [{word[:_STEM_LENGTH] for word in _WORD.findall(s.lower())} for s in (*first, *second)]
    counts = Counter(stem for own in stems for stem in own)
    columns = {stem: column for column, stem in enumerate(sorted(counts))}
    vectors = np.zeros((len(stems), len(columns)))
    for row, own in enumerate(stems):
        for stem in own:
            vectors[row, columns[stem]] = max(counts[stem], 2) ** -0.5
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
    places1, places2 = ((np.arange(len(side)) + 0.5) / len(side) for side in (first, second))
    apart = np.abs(places1[:, None] - places2)
    return vectors[: len(first)] @ vectors[len(first) :].T - _PLACE_WEIGHT * apart


def _connected(links: set[tuple[int, int]]) -> list[tuple[set[int], set[int]]]:
    """The rows and the columns of each set of links that touch one another."""
    groups: list[tuple[set[int], set[int]]] = []
    for row, column in sorted(links):
        touched = [group for group in groups if row in group[0] or column in group[1]]
        groups = [group for group in groups if group not in touched]
        rows = {row}.union(*(group[0] for group in touched))
        columns = {column}.union(*(group[1] for group in touched))
        groups.append((rows, columns))
    return groups

"""The sentences of two long texts that answer to each other, for a judge of short pairs."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from allennlp_dgot.inference.runtime._passages import Texts

# Up to this many characters in all, a pair is no longer than those that the reader was taught on.
_LONGEST_WHOLE_PAIR = 500
# A full stop after an initial or a title, as in "J. Smith" and "Dr. Ito", ends no sentence.
_SENTENCE_END = re.compile(r"(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)(?<=[.!?]) (?=\w)")
_WORD = re.compile(r"\w+")
# The start of a word stands for all its forms.
_STEM_LENGTH = 5
# The next three were chosen on validation texts. Two sentences at other places in their texts lose
# this much of their cosine for each whole text between them, and at most the second number.
_PLACE_WEIGHT, _MOST_FOR_PLACE = 3.0, 0.4
# From this cosine one sentence is taken for a part of another.
_PART_OF_ANOTHER = 0.3
# Comparing every sentence with every other stays quick up to so many.
_MOST_SENTENCES = 300


def sentence_groups(pair: Texts) -> list[Texts]:
    """The sentences that differ, each beside those of the other text that are most like it.

    A sentence that both texts have is left out, wherever it stands. One that was split, merged or
    added shares a group with its neighbours in meaning. A short pair is one group.
    """
    first, second = (_SENTENCE_END.split(text) for text in pair)
    shared = set(first) & set(second)
    own = [[each for each in side if each not in shared] for side in (first, second)]
    if sum(map(len, pair)) <= _LONGEST_WHOLE_PAIR:
        return [(" ".join(own[0]), " ".join(own[1])) if all(own) else pair]
    if not any(own) or max(len(first), len(second)) > _MOST_SENTENCES:
        return [pair]
    if not all(own):
        return _additions(own[0] or own[1], [each for each in first if each in shared])

    places1, places2 = (_places_of_own(side, shared) for side in (first, second))
    links = _links(_likeness(*own), np.abs(places1[:, None] - places2))
    return [
        (_joined(own[0], rows), _joined(own[1], columns)) for rows, columns in _connected(links)
    ]


def _places_of_own(sentences: Sequence[str], shared: set[str]) -> np.ndarray:
    """Where the sentences that are not shared stand in their text, from 0 to 1."""
    return (np.flatnonzero([each not in shared for each in sentences]) + 0.5) / len(sentences)


def _links(likeness: np.ndarray, apart: np.ndarray) -> set[tuple[int, int]]:
    """Each sentence with one of the other text, as a row and a column of `likeness`.

    Sentences that resemble nothing are paired with each other. In a group of sentences that do
    match, the judge would overlook them.
    """
    merit = likeness - (_PLACE_WEIGHT * apart).clip(max=_MOST_FOR_PLACE)
    of_rows, of_columns = _best_of_each(merit)
    links = of_rows & of_columns
    links |= {link for link in of_rows | of_columns if likeness[link] >= _PART_OF_ANOTHER}

    linked_rows, linked_columns = map(set, zip(*links, strict=True))
    # Cosines and places span less than this, so a free sentence wins over any that is taken.
    taken_penalty = 2
    merit[list(linked_rows)] -= taken_penalty
    merit[:, list(linked_columns)] -= taken_penalty
    of_rows, of_columns = _best_of_each(merit)
    links |= {link for link in of_rows if link[0] not in linked_rows}
    return links | {link for link in of_columns if link[1] not in linked_columns}


def _best_of_each(merit: np.ndarray) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
    """The best cell of each row, and that of each column."""
    of_rows = set(enumerate(merit.argmax(axis=1).tolist()))
    return of_rows, {(row, column) for column, row in enumerate(merit.argmax(axis=0).tolist())}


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
    return vectors[: len(first)] @ vectors[len(first) :].T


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

"""How alike the cells of a table's candidate pairs are, column by column."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Optional

import numpy as np

from allennlp_dgot.duplicates._schema import KINDS, Schema
from allennlp_dgot.duplicates.blocking.candidates import Candidates
from allennlp_dgot.duplicates.blocking.rows import prose_vectors, spelling_vectors
from allennlp_dgot.duplicates.blocking.vocabulary import Frequencies, Vocabulary
from allennlp_dgot.duplicates.scoring.column_weights import chance_shares
from allennlp_dgot.duplicates.scoring.list_model import ListModel, logit
from allennlp_dgot.duplicates.scoring.similarities import Values, edit_likeness
from allennlp_dgot.duplicates.scoring.spelling import Estimates

_RANDOM_PAIRS = 20_000
_MOST_WORDS_IF_SWAPPED = 3


class Compared(NamedTuple):
    similarities: np.ndarray
    """Shape: (columns, pairs)"""
    u: np.ndarray
    """The share of each level among random pairs. Shape: (columns, levels)"""
    is_swapped: np.ndarray
    """The similarities that are of cells in two different columns."""


@dataclass(frozen=True)
class Rows:
    """The candidate pairs of a table, with the values and words of the rows that they name."""

    schema: Schema
    candidates: Candidates
    columns: list[Values]
    """The compared ones, in the order of the schema."""
    vocabulary: Vocabulary
    frequencies: Frequencies

    @staticmethod
    def columns_of(
        schema: Schema, cells: Sequence[Sequence[str]], row_vectors: np.ndarray
    ) -> list[Values]:
        prose: dict[int, Optional[np.ndarray]] = {**prose_vectors(schema, row_vectors)}
        kinds = {place: schema.columns[place].kind or "" for place in schema.places_of(*KINDS)}
        return [Values(cells[place], kind, prose.get(place)) for place, kind in kinds.items()]

    def compared(self) -> Compared:
        pairs, size = self.candidates.pairs, len(self.candidates.texts)
        similarities = np.array([values.similarities(pairs) for values in self.columns])
        count = min(_RANDOM_PAIRS, size * (size - 1) // 2)
        random = np.random.default_rng(0).integers(size, size=(count, 2))
        random = random[random[:, 0] != random[:, 1]]
        u = [
            chance_shares(values, values.similarities(random), own)
            for values, own in zip(self.columns, similarities, strict=True)
        ]
        return Compared(similarities, np.array(u), self._undo_swaps(similarities))

    def _undo_swaps(self, similarities: np.ndarray) -> np.ndarray:
        """Where a row has two names in each other's columns, compare them crosswise."""
        is_swapped = np.zeros(similarities.shape, bool)
        short = [
            place
            for place, values in enumerate(self.columns)
            if values.role == "name" and 0 < values.mean_words <= _MOST_WORDS_IF_SWAPPED
        ]
        for one, other in combinations(short, 2):
            places, crossed = _crossed(
                self.columns[one], self.columns[other], self.candidates.pairs
            )
            cells = np.ix_(np.array([one, other]), places)
            is_better = np.nansum(crossed, axis=0) > np.nansum(similarities[cells], axis=0) + 0.5
            similarities[cells] = np.where(is_better, crossed, similarities[cells])
            is_swapped[cells] |= is_better
        return is_swapped


def _crossed(one: Values, other: Values, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs in which a value has changed between two columns, and their crosswise likeness."""
    numbers = {key: number for number, key in enumerate(one.keys)}
    in_one = np.array([*(numbers.get(key, -2) for key in other.keys), -2])[other.of_row]
    places = np.flatnonzero((one.of_row[pairs] == in_one[pairs[:, ::-1]]).any(axis=1))
    ours = np.array([*one.keys, ""], object)[one.of_row[pairs[places].T]]
    theirs = np.array([*other.keys, ""], object)[other.of_row[pairs[places].T[::-1]]]
    alike = edit_likeness(ours.ravel(), theirs.ravel()).clip(min=0).reshape(2, -1)
    return places, np.where((ours == "") | (theirs == ""), np.nan, alike)


def title_odds(values: Values, rows: Candidates, model: ListModel) -> np.ndarray:
    """The list model's log-odds for one column's cells in each pair, and 0 where one is empty."""
    odds = (values.of_row[rows.pairs] >= 0).all(axis=1) * logit(1)
    places, pairs, inverse = values.unequal(rows.pairs)
    if len(places):
        vectors = values.vectors
        if vectors is None:
            vectors = spelling_vectors(values.vocabulary, values.frequencies)
        # Values are numbered in the order of the rows, so those of the new rows come first.
        new = values.of_row[: rows.new].max() + 1
        old = np.arange(len(values.cells) - new)
        cells = Candidates(values.cells, vectors, new, old, pairs, rows.is_within)
        odds[places] = Estimates(model, cells, values.vocabulary, values.frequencies).odds[inverse]
    return odds

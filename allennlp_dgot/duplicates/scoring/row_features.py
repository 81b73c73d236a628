"""What the row model knows of a pair of rows: the columns' evidence, and the spelling of the whole.

No feature names a column, so the model carries over to tables that it has not seen.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._schema import KINDS, Schema
from allennlp_dgot.duplicates.blocking.candidates import Candidates
from allennlp_dgot.duplicates.blocking.neighbours import cosines, in_parts
from allennlp_dgot.duplicates.blocking.rows import prose_vectors, spelling_vectors
from allennlp_dgot.duplicates.blocking.vocabulary import Frequencies, Vocabulary
from allennlp_dgot.duplicates.scoring.column_weights import Agreement, ColumnWeights
from allennlp_dgot.duplicates.scoring.list_model import ListModel, logit
from allennlp_dgot.duplicates.scoring.overlap import Features, neighbour_features, spelling_features
from allennlp_dgot.duplicates.scoring.similarities import MOST_IF_UNEQUAL, Values
from allennlp_dgot.duplicates.scoring.spelling import LONG_ENOUGH, Estimates
from allennlp_dgot.inference.runtime import unit
from allennlp_dgot.statistics import sigmoid

# The list model was fitted on titles and sentences, and so reads columns of about their length.
_WORDS_OF_A_TITLE, _MOST_WORDS_OF_A_SENTENCE = 4.5, 40
_RANDOM_PAIRS = 20_000
_PAIRS_AT_A_TIME = 1 << 17


@dataclass(frozen=True)
class Rows:
    """The candidate pairs of a table, with the values and words of the rows that they name."""

    schema: Schema
    candidates: Candidates
    values: dict[int, Values]
    """At the place of each column that is compared."""
    vocabulary: Vocabulary
    frequencies: Frequencies

    @staticmethod
    def values_of(schema: Schema, cells: Sequence[Sequence[str]]) -> dict[int, Values]:
        kinds = {place: schema.columns[place].kind or "" for place in schema.places_of(*KINDS)}
        return {place: Values(cells[place], kind) for place, kind in kinds.items()}


class ComparedColumn:
    """The similarity of one column's cells in each candidate pair."""

    def __init__(
        self,
        values: Values,
        rows: Candidates,
        row_vectors: Optional[np.ndarray],
        model: ListModel,
        random_pairs: np.ndarray,
    ) -> None:
        self.values, self._pairs = values, values.between(rows.pairs)
        self._vectors = None if row_vectors is None else unit(row_vectors[values.first_rows])
        self.estimates = self._estimated(rows, model)
        self._nearness = self._nearness_of(self._pairs.distinct)
        at_random = values.between(random_pairs)
        of_random = self._nearness_of(at_random.distinct)
        self.odds = np.full(len(rows.pairs), np.nan, np.float32)
        """The list model's log-odds, if it reads this column."""
        if self.estimates is None:
            is_contrast = values.contrasts(self._pairs.distinct, self._nearness)
            similarities = self._pairs.of_rows(self._nearness)
        else:
            is_contrast = self.estimates.cases["contrast"]
            self.odds = self._pairs.of_rows(self.estimates.odds, float(logit(1)))
            similarities = self._pairs.of_rows(_blended(self._nearness, self.estimates.odds))
            of_random = _blended(of_random, np.array(-np.inf))
        self.is_contrast = self._pairs.of_rows(is_contrast, if_equal=0) == 1
        self.agreement = Agreement(values, similarities, at_random.of_rows(of_random))

    def _estimated(self, rows: Candidates, model: ListModel) -> Optional[Estimates]:
        values = self.values
        fewest = {"text": 0, "name": _WORDS_OF_A_TITLE}.get(values.kind, np.inf)
        is_read = fewest <= values.mean_words <= _MOST_WORDS_OF_A_SENTENCE
        if not is_read or not len(self._pairs.distinct):
            return None
        vectors = self._vectors
        if vectors is None:
            vectors = spelling_vectors(values.vocabulary, values.frequencies)
        new = int((values.first_rows < rows.new).sum())
        old = np.arange(len(values.cells) - new)
        own = Candidates(values.cells, vectors, new, old, self._pairs.distinct, rows.is_within)
        return Estimates(model, own, values.vocabulary, values.frequencies)

    def _nearness_of(self, pairs: np.ndarray) -> np.ndarray:
        alike = self.values.similarities(pairs)
        if self._vectors is not None:
            alike = (alike + cosines(self._vectors, pairs).clip(0, MOST_IF_UNEQUAL)) / 2
        return alike

    def unequal_values(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of some pairs of rows whose cells differ, and the pairs of values in them."""
        places = places[self._pairs.differ[places]]
        return places, self._pairs.distinct[self._pairs.places_of_rows[places]]

    def check(self, places: np.ndarray, model_odds: np.ndarray) -> np.ndarray:
        """Take in what the paraphrase model says of these rows. Gives the contrasts it refuses."""
        assert self.estimates is not None
        own = self._pairs.places_of_rows[places]
        self.odds[places], features = self.estimates.checked(own, model_odds)
        self.agreement.similarities[places] = _blended(self._nearness[own], self.odds[places])
        return (features["contrast"] > 0) & (model_odds < 0)


def _blended(nearness: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The log-odds tell close pairs apart, and the nearness distant ones."""
    return ((nearness + sigmoid(odds / 2)) / 2).clip(max=MOST_IF_UNEQUAL)


class RowFeatures:
    """`labels` and `earlier` are those of `ColumnWeights`."""

    def __init__(
        self, rows: Rows, model: ListModel, labels: np.ndarray, earlier: Optional[np.ndarray] = None
    ) -> None:
        self._candidates = candidates = rows.candidates
        size, prose = len(candidates.texts), prose_vectors(rows.schema, candidates.vectors)
        random_pairs = _random_pairs(candidates)
        self.columns = [
            ComparedColumn(values, candidates, prose.get(place), model, random_pairs)
            for place, values in rows.values.items()
        ]
        agreements = [column.agreement for column in self.columns]
        self.weights = ColumnWeights(agreements, candidates.pairs, candidates.new, labels, earlier)
        self._order = np.argsort(-self.weights.information, kind="stable")
        read = [self.columns[number] for number in self._order if self.columns[number].estimates]
        self.title = read[0] if read else None
        """The most telling column that the list model reads."""
        self.sentence = next((each for each in read if each.values.kind == "text"), None)
        """The most telling of those that hold prose."""

        parts = [
            spelling_features(some, rows.vocabulary, rows.frequencies)
            for some in in_parts(candidates.pairs, _PAIRS_AT_A_TIME)
        ]
        self._fixed = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        # The columns' mean similarity takes the place that a cosine has in a list of texts.
        everywhere = in_parts(np.arange(len(candidates.pairs)), _PAIRS_AT_A_TIME)
        self._fixed["cosine"] = np.concatenate([self._mean_similarity(own) for own in everywhere])
        self._fixed |= neighbour_features(size, candidates.pairs, self._fixed)
        if candidates.is_within:
            self._fixed["first_text_lead"] = self._fixed["both_lead"]

    def column_weights(self, places: np.ndarray) -> np.ndarray:
        """Shape: (columns, places)"""
        pairs = self._candidates.pairs[places]
        similarities = enumerate(self._similarities(places))
        return np.array([self.weights.of(number, own, pairs) for number, own in similarities])

    def at(self, places: np.ndarray) -> Features:
        """The features of the pairs at these places."""
        weights, similarities = self.column_weights(places), self._similarities(places)
        information = self.weights.information[:, None]
        is_filled, mean = ~np.isnan(similarities), self._mean_similarity(places)
        total = weights.sum(axis=0) + self.weights.prior
        # The most telling column comes first. An empty cell says no more than the others do.
        ranked = np.where(is_filled, similarities, mean)[self._order]
        shares = information / information.max()
        features = {
            "total": total,
            "without_best": total - weights.max(axis=0),
            "against": weights.clip(max=0).sum(axis=0),
            "most_against": weights.min(axis=0).clip(max=0),
            "of_expected": weights.sum(axis=0) / ((information * is_filled).sum(axis=0) + 1),
            "filled": (information * is_filled).sum(axis=0) / information.sum(),
            "cosine": mean,
            "first_column": ranked[0],
            "second_column": ranked[min(1, len(ranked) - 1)],
            "worst_column": np.nan_to_num(shares * (1 - similarities)).max(axis=0),
            "contrast": (shares * [own.is_contrast[places] for own in self.columns]).max(axis=0),
            "title": self._title_odds(places),
            "same_words": (np.nan_to_num(similarities, nan=1) == 1).all(axis=0) & (total > 0),
        }
        constants = {
            "title_share": 0 if self.title is None else self._share_of(self.title),
            "is_prose": self.title is not None and self.title is self.sentence,
            "crowding": self.weights.crowding,
            "is_within": self._candidates.is_within,
            "list_size": min(len(self._candidates.texts), LONG_ENOUGH),
        }
        return (
            {name: values[places] for name, values in self._fixed.items()}
            | {name: np.full(len(places), value, np.float32) for name, value in constants.items()}
            | features
        )

    def _share_of(self, column: ComparedColumn) -> float:
        information = self.weights.information
        return information[self.columns.index(column)] / information.sum()

    def _title_odds(self, places: np.ndarray) -> np.ndarray:
        return (
            np.zeros(len(places)) if self.title is None else np.nan_to_num(self.title.odds[places])
        )

    def _similarities(self, places: np.ndarray) -> np.ndarray:
        return np.array([column.agreement.similarities[places] for column in self.columns])

    def _mean_similarity(self, places: np.ndarray) -> np.ndarray:
        similarities = self._similarities(places)
        shares = self.weights.information[:, None] * ~np.isnan(similarities)
        mean = np.nansum(shares * similarities, axis=0) / shares.sum(axis=0).clip(min=1e-9)
        return mean.astype(np.float32)


def _random_pairs(candidates: Candidates) -> np.ndarray:
    size = len(candidates.texts)
    count = min(_RANDOM_PAIRS, size * (size - 1) // 2)
    pairs = np.random.default_rng(0).integers(size, size=(count, 2))
    return pairs[pairs[:, 0] != pairs[:, 1]]

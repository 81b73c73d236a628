"""What the row model knows of a pair of rows, at each of its stages.

No feature names a column, so the model carries over to tables that it has not seen.
"""

import re
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates.blocking.neighbours import in_parts
from allennlp_dgot.duplicates.scoring.column_weights import CLOSE, EMPTY, EQUAL, ColumnWeights
from allennlp_dgot.duplicates.scoring.differences import Differences
from allennlp_dgot.duplicates.scoring.list_model import ListModel
from allennlp_dgot.duplicates.scoring.overlap import Features, leads_over_rivals, spelling_features
from allennlp_dgot.duplicates.scoring.relatives import Relatives
from allennlp_dgot.duplicates.scoring.row_comparison import Rows, title_odds
from allennlp_dgot.duplicates.scoring.similarities import MOST_IF_UNEQUAL, ROLES, Values
from allennlp_dgot.duplicates.scoring.standing import standing
from allennlp_dgot.inference.runtime import in_threads
from allennlp_dgot.statistics import sigmoid

# Pairs whose columns give lower log-odds are scored 0.
_HOPELESS = -13
_PAIRS_AT_A_TIME = 1 << 16
# Aligning words is slow. It is done for cells of at most so many words, and for pairs that are
# among the best few of a row or have these log-odds.
_MOST_WORDS_ALIGNED, _BEHIND_THE_BEST, _WORTH_ALIGNING = 30, 3, -3
# Cells that are alike but for a number, a letter, an opposite or a name get at most this.
_CONTRAST = 0.5
_UNRELATED = 0.2
# Short names that differ only by an initial, an abbreviation or a slip get at least this.
_ABRIDGED = 0.65
# The list model was fitted on titles and sentences, and so reads columns of about their length.
_WORDS_OF_A_TITLE = 3
# Beyond these log-odds the list model is as sure as it can be.
_SURE = 4
_HEADER_OF_NAMES = re.compile(r"(?i)name|first|given|person|customer|contact")
_MOST_WORDS_OF_A_NAME = 4
_OF_WORDS = (
    *("less_words", "more_words", "less_share", "more_share", "less_codes", "less_numbers"),
    *("exclusive", "opposed", "contrast", "slips_to_words"),
)


class RowFeatures:
    """Those of the pairs at `places`. `first` has those of the first stage.

    `labels` and `earlier` are as in `ColumnWeights`.
    """

    def __init__(
        self, rows: Rows, model: ListModel, labels: np.ndarray, earlier: Optional[np.ndarray]
    ) -> None:
        self._roles = np.array([values.role for values in rows.columns])
        self._size, self._new = len(rows.candidates.texts), rows.candidates.new
        self._is_within = rows.candidates.is_within
        pairs, new = rows.candidates.pairs, self._new
        similarities, u, is_swapped = rows.compared()
        self.weights = ColumnWeights(rows.columns, u, pairs, similarities, earlier)
        self.weights.learn(new, labels)
        self.of_all_pairs = self.weights.of_pairs()
        total = self.of_all_pairs.sum(axis=0) + self.weights.prior
        self.places = np.flatnonzero((total > _HOPELESS) | (labels == 1) | (total == total.max()))

        self._pairs, self._labels = pairs[self.places], labels[self.places]
        self._similarities = similarities[:, self.places]
        self._is_swapped = is_swapped[:, self.places]
        self.first = self._word_features(rows, total[self.places])
        self.first |= self._title_features(rows, model)
        self.weights = ColumnWeights(rows.columns, u, self._pairs, self._similarities, earlier)
        votes = self.weights.learn(new, self._labels)
        self.level_counts = self.weights.counts
        self.first |= self._spelling(rows) | self._evidence()
        self._relatives = Relatives(
            self._roles, self.weights, self._pairs, self.first["total"], votes
        )
        ceiling = self._relatives.ceiling(self._is_within)
        is_naming = np.array(list(map(_is_naming, rows.schema.headers(), rows.columns)))
        of_households = self._relatives.ceiling_of_households(is_naming)
        self.ceiling = np.minimum(ceiling, of_households)
        """The highest probability that each pair can have."""
        self.first |= self._relatives.signs() | {"ceiling": np.log(ceiling)}
        for name in ("total", "spelling", "alike", "title"):
            self.first |= self._leads(name, self.first[name])
        self.first["is_within"] = np.full(len(self._pairs), self._is_within)

    def later(self, odds: np.ndarray) -> Features:
        """Those of a later stage, which learns the table from the log-odds of the one before."""
        self.weights.count(np.exp(odds.clip(max=50)), self._labels)
        found = {f"new_{name}": values for name, values in self._evidence().items()}
        found |= self._relatives.odds_against(sigmoid(odds))
        found["both"] = -np.logaddexp(-found["new_total"], -found["not_relatives"])
        found |= standing(self._size, self._new, self._is_within, self._pairs, odds)
        found |= self._leads("odds", odds)
        return self.first | found | {"odds": odds}

    def _evidence(self) -> Features:
        weights, levels = self.weights.of_pairs(), self.weights.levels
        information = self.weights.information[:, None]
        shares = information * (levels < EMPTY)
        alike = np.nansum(shares * self._similarities, axis=0) / shares.sum(axis=0).clip(min=1e-9)
        # The most telling column comes first. An empty cell says no more than the others do.
        ranked = np.where(levels < EMPTY, self._similarities, alike)[np.argsort(-information[:, 0])]
        total = weights.sum(axis=0) + self.weights.prior
        return {
            "total": total,
            "without_best": total - weights.max(axis=0),
            "against": weights.clip(max=0).sum(axis=0),
            "most_against": weights.min(axis=0).clip(max=0),
            "of_expected": weights.sum(axis=0) / (shares.sum(axis=0) + 1),
            "filled": shares.sum(axis=0) / information.sum(),
            "alike": alike,
            "first_column": ranked[0],
            "second_column": ranked[min(1, len(ranked) - 1)],
            "worst_column": np.nan_to_num(shares / shares.max() * (1 - self._similarities)).max(0),
            "differing": (levels < CLOSE).sum(axis=0),
            "agreeing": ((levels >= CLOSE) & (levels < EMPTY)).sum(axis=0),
            "unequal": (levels < EQUAL).sum(axis=0),
            **{f"of_{role}": weights[self._roles == role].sum(axis=0) for role in ROLES},
        }

    def _spelling(self, rows: Rows) -> Features:
        """That of the whole row, which finds a word also in the wrong cell."""
        parts = in_threads(
            lambda some: spelling_features(some, rows.vocabulary, rows.frequencies),
            in_parts(self._pairs, _PAIRS_AT_A_TIME),
        )
        # The length of a row would only tell the model which table this is.
        names = [name for name in parts[0] if name != "words"]
        return {name: np.concatenate([part[name] for part in parts]) for name in names}

    def _leads(self, name: str, values: np.ndarray) -> Features:
        floor = 0 if name in ("spelling", "alike") else _HOPELESS
        leads = leads_over_rivals(self._size, self._pairs, (values - floor).clip(min=0))
        return {
            f"{name}_lead": leads.min(axis=1),
            f"{name}_best_lead": leads.max(axis=1),
            # In another table a row has few partners, so there a lead says more.
            f"{name}_lead_across": leads.min(axis=1) * (not self._is_within),
        }

    def _word_features(self, rows: Rows, total: np.ndarray) -> Features:
        """Align the words of names and titles, correct their similarities, and sum what is left."""
        is_worth = (total > _WORTH_ALIGNING) | (
            self._leads("total", total)["total_best_lead"] > -_BEHIND_THE_BEST
        )
        features = {name: np.zeros(len(total), np.float32) for name in _OF_WORDS}
        shares = self.weights.information / self.weights.information.max()
        columns = zip(rows.columns, self._similarities, self._is_swapped, shares, strict=True)
        for values, alike, is_swapped, share in columns:
            if not _is_worded(values):
                continue
            # Bob has few letters of Robert.
            is_alike = (alike > _UNRELATED) | (total > _WORTH_ALIGNING) & (values.mean_words < 1.5)
            asked = np.flatnonzero(is_worth & (alike < 1) & is_alike & ~is_swapped)
            places, pairs, inverse = values.unequal(self._pairs[asked])
            words = Differences(values.cells, values.vocabulary, values.frequencies)
            found = {name: own[inverse] for name, own in words.features(pairs).items()}
            places = asked[places]
            for name in _OF_WORDS:
                features[name][places] += share * found[name]
            is_contrast = found["contrast"] + found["exclusive"] > 0
            if values.mean_words < _WORDS_OF_A_TITLE:
                # In so short a name, any word in place of another makes it another name.
                is_contrast |= found["less_words"] > 0
            abridged = places[(found["more_words"] == 0) & (values.mean_words < _WORDS_OF_A_TITLE)]
            alike[abridged] = alike[abridged].clip(min=_ABRIDGED)
            alike[places[is_contrast]] = alike[places[is_contrast]].clip(max=_CONTRAST)
            alike[places[found["same_words"]]] = MOST_IF_UNEQUAL
        return features

    def _title_features(self, rows: Rows, model: ListModel) -> Features:
        """Blend in what the list model says of titles, and give that of the most telling column."""
        shares = self.weights.information / self.weights.information.sum()
        odds, share = np.zeros(len(self._pairs)), 0.0
        for place in np.argsort(shares, kind="stable"):
            values, alike = rows.columns[place], self._similarities[place]
            if _is_worded(values) and values.mean_words >= _WORDS_OF_A_TITLE:
                odds, share = (
                    title_odds(values, rows.candidates, model)[self.places],
                    shares[place],
                )
                # The log-odds tell close pairs apart, and the nearness distant ones.
                blended = ((alike + sigmoid(odds / 2)) / 2).clip(max=MOST_IF_UNEQUAL)
                np.copyto(alike, blended, where=(alike < 1) & ~self._is_swapped[place])
        return {"title": odds, "title_by_share": odds.clip(-_SURE, _SURE) * share}


def _is_naming(header: str, values: Values) -> bool:
    """No count tells a first name that differs from a cuisine that does, but the header can."""
    is_short = values.mean_words <= _MOST_WORDS_OF_A_NAME
    return _is_worded(values) and is_short and _HEADER_OF_NAMES.search(header) is not None


def _is_worded(values: Values) -> bool:
    is_spelled = values.kind in ("name", "text") and values.role == "name"
    return is_spelled and values.mean_words <= _MOST_WORDS_ALIGNED

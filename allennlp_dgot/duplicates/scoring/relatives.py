"""Rows that have much in common and are not duplicates: a household, or a year's rent.

Fellegi and Sunter's model takes the columns to be independent, so a shared surname, street and
telephone number outweigh any first name. The table itself shows where that is wrong.
"""

import numpy as np

from allennlp_dgot.duplicates.scoring.column_weights import (
    EMPTY,
    EQUAL,
    USUAL_M,
    ColumnWeights,
    level_counts,
)
from allennlp_dgot.duplicates.scoring.overlap import Features
from allennlp_dgot.duplicates.scoring.similarities import ROLES
from allennlp_dgot.statistics import sigmoid

# An excess of double errors is shrunk as if so many more pairs had had none.
_UNSEEN_PAIRS = 5
# Before a table is seen: the shares of the levels among duplicates and among relatives, which agree
# in some columns and differ in others, and the number of pairs that this is worth.
_USUAL_SHARES = np.array([USUAL_M, [0.25, 0.08, 0.05, 0.06, 0.1, 0.46]])
_USUAL_PAIRS = 5
# For each role, so many pairs that differ in a column get the benefit of the doubt. An amount may
# always drift, and two tables may each have their own words for a category.
_BENEFITS_ACROSS = {"date": 1, "code": 1}
_BENEFITS_WITHIN = {**_BENEFITS_ACROSS, "count": 3, "name": 3}
# Errors are not quite independent, so duplicates may have a few more double ones than by chance.
_MOST_OVER_CHANCE, _BENEFIT_OF_A_NAME = 2, 0.2


class Relatives:
    """What the cells in which pairs differ say of them. `total` has the columns' log-odds."""

    def __init__(
        self,
        roles: np.ndarray,
        weights: ColumnWeights,
        pairs: np.ndarray,
        total: np.ndarray,
        votes: np.ndarray,
    ) -> None:
        self._weights, self._pairs, self._total = weights, pairs, total
        self._roles, self._votes = roles, votes
        self._differs = weights.levels < weights.bounds
        self._agrees = ~self._differs & (weights.levels < EMPTY)
        self._is_respelled = (self._agrees & (weights.levels < EQUAL))[roles == "name"].any(axis=0)
        self._double_errors = _double_errors(self._differs, self._agrees, votes)

    def signs(self) -> Features:
        """How poorly the errors of duplicates explain each pair's differences. 0 if it has none."""
        # Duplicates mostly agree in a column, so few that agree leave room for few that differ.
        counts = self._weights.counts + self._weights.earlier
        differing, agreeing = self._weights.differing_and_agreeing(counts)
        usual = np.log1p(differing / (agreeing + 0.5))[:, None] * self._differs
        # The same holds among the relatives of one row, where a series has a new value in each.
        unlike, alike = (
            np.array(list(map(self._of_rows, m))) for m in (self._differs, self._agrees)
        )
        series = np.log1p(unlike / (1 + alike), dtype=np.float32)[:, self._pairs].min(axis=2)
        both, expected = self._double_errors
        excess = np.log1p(both / (expected + 0.5))
        features = {"differ_together": _most_of_two(self._differs, excess)}
        for role in ROLES:
            is_own = self._roles == role
            features[f"differ_in_{role}"] = self._differs[is_own].any(axis=0)
            features[f"usual_{role}"] = usual[is_own].max(axis=0, initial=0)
            features[f"series_{role}"] = (series * self._differs)[is_own].max(axis=0, initial=0)
        return features

    def ceiling(self, is_within: bool) -> np.ndarray:
        """The highest probability that each pair can have, since a column is meant to agree.

        Duplicates either agree in a column, or were written apart and so have respellings
        elsewhere. Far more pairs that differ in it and have none are a series, however alike.
        """
        votes = self._votes
        _, earlier = self._weights.differing_and_agreeing(self._weights.earlier)
        shown = self._agrees @ votes + earlier + self._differs @ (votes * self._is_respelled)
        unshown = self._differs @ (votes * ~self._is_respelled)
        benefits = _BENEFITS_WITHIN if is_within else _BENEFITS_ACROSS
        allowed = shown + [benefits.get(role, np.inf) for role in self._roles]
        shares = (allowed / unshown.clip(min=1e-9)).clip(max=1)
        return np.where(self._differs, shares[:, None], 1).min(axis=0)

    def ceiling_of_households(self, is_naming: np.ndarray) -> np.ndarray:
        """The same for pairs with another name, as far as the table shows no such errors.

        `is_naming` marks the columns that say who a row is, as against a town or a category.
        """
        both, expected = self._double_errors
        shares = (_MOST_OVER_CHANCE * expected + _BENEFIT_OF_A_NAME) / both.clip(min=1)
        is_asked = np.outer(self._roles == "date", self._roles == "name")
        with_two_dates = 1 - _most_of_two(self._differs, (1 - shares).clip(min=0) * is_asked)

        # With no date or amount to vouch for it, a name is wrong about as often as another cell.
        votes = self._votes
        is_bare = ~self._agrees[np.isin(self._roles, ("date", "amount"))].any(axis=0)
        bare, vouched = self._differs @ (votes * is_bare), self._differs @ (votes * ~is_bare)
        elsewhere = self._agrees @ (votes * self._differs.sum(axis=0)) / max(1, len(bare) - 1)
        shares = ((vouched + elsewhere + _BENEFIT_OF_A_NAME) / bare.clip(min=1)).clip(max=1)
        is_asked = self._differs & is_naming[:, None] & is_bare
        return np.minimum(with_two_dates, np.where(is_asked, shares[:, None], 1).min(axis=0))

    def _of_rows(self, marks: np.ndarray) -> np.ndarray:
        """For each row, how many of its duplicates and relatives are in marked pairs."""
        ends = self._pairs[marks & (self._total > 0)].ravel()
        return np.bincount(ends, minlength=self._weights.rows)

    def odds_against(self, scores: np.ndarray) -> Features:
        """The log-odds that a pair is of duplicates and not of relatives, given first scores.

        A column that relatives share counts for nothing here, however rare its value. So columns
        that follow from each other count once: they show that the rows are related, and no more.
        """
        # Squares leave the choice to the pairs that are clear.
        are_duplicates = scores**2
        are_relatives = (1 - scores) ** 2 * sigmoid(self._total) * self._differs.any(axis=0)
        prior = np.log((are_duplicates.sum() + 1) / (are_relatives.sum() + 0.3))
        odds = np.full(len(scores), prior)
        for levels in self._weights.levels:
            seen = [level_counts(levels, own) for own in (are_duplicates, are_relatives)]
            counts = np.array(seen) + _USUAL_PAIRS * _USUAL_SHARES
            m, r = counts / counts.sum(axis=1, keepdims=True)
            odds += np.append(np.log(m / r), 0)[levels]
        return {"not_relatives": odds, "few_relatives": np.full(len(odds), prior)}


def _double_errors(
    differs: np.ndarray, agrees: np.ndarray, votes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each two columns, how many pairs differ in both, and how many would by chance.

    The errors of duplicates are independent, so an excess of double errors is of relatives.
    """
    counted = np.flatnonzero(votes > 1e-3)
    unlike, alike = (marks[:, counted] * np.sqrt(votes[counted]) for marks in (differs, agrees))
    both, one, neither = unlike @ unlike.T, unlike @ alike.T, alike @ alike.T
    np.fill_diagonal(both, 0)
    return both, (one + 0.5) * (one.T + 0.5) / (neither + _UNSEEN_PAIRS)


def _most_of_two(differs: np.ndarray, by_columns: np.ndarray) -> np.ndarray:
    """For each pair, the highest entry for two columns in which it differs, or 0."""
    by_column = [(own[:, None] * differs).max(axis=0) for own in by_columns.astype(np.float32)]
    return (np.array(by_column) * differs).max(axis=0)

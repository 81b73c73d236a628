"""Members of one household, whose rows agree in all but a name and a birth date.

Fellegi and Sunter's model takes columns to be independent, so a shared surname, street, town and
telephone number outweigh any first name. Rows that name two people therefore get a ceiling on their
score. Some of them are duplicates with a wrong name, and the table's own birth dates tell how many.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import OSA

from allennlp_dgot.duplicates.scoring.row_features import RowFeatures, Rows
from allennlp_dgot.duplicates.scoring.similarities import Values
from allennlp_dgot.text import GIVEN_NAMES, Relation, relation, words_of

_HEADER_OF_GIVEN_NAMES = re.compile(r"(?:first|given|fore|full)[\W_]?name", re.IGNORECASE)
_TITLES = {"dr", "prof", "sir", "rev"}
# Under a tenth of surnames, streets or firms hold a listed given name, and a list of authors has
# more words than one person's name.
_SHARE_OF_GIVEN_NAMES, _MOST_WORDS_OF_A_NAME = 0.2, 4
_CELLS_SEEN = 500
# Names with this share of their letters in common are one name with slips.
_ONLY_SLIPS = 0.7
# Pairs that score less are no duplicates whatever their names are.
_LOWEST_SCORE = 0.05
# Before a table is seen, most rows with two names are taken for two people. That assumption is
# worth this many pairs.
_USUAL_SHARE_OF_DUPLICATES, _USUAL_PAIRS = 0.2, 3
# Twins share their birth date, and a father and his son may share their name. So rows with two
# names or with two birth dates are never sure to be one person.
_MOST_IF_RELATED = 0.85


def score_ceiling(rows: Rows, features: RowFeatures, scores: np.ndarray) -> np.ndarray:
    """The highest score that each pair may have: 1, unless its rows may be of two people."""
    most, places = np.ones(len(scores), np.float32), np.flatnonzero(scores >= _LOWEST_SCORE)
    names = {place: own for place, own in rows.values.items() if _has_short_names(own)}
    headers = {place: rows.schema.columns[place].header for place in names}
    of_people = [own for place, own in names.items() if _names_people(headers[place], own)]
    if not of_people:
        return most
    pairs, scores = rows.candidates.pairs[places], scores[places]
    names_two = _name_two_people(list(names.values()), of_people, pairs)
    agrees, differs = _compared_dates(features, pairs)
    # A date on which most duplicates differ is that of a visit or an order, and not of a birth.
    one_name = scores * ~names_two
    if one_name @ agrees >= one_name @ differs:
        most[places[differs]] = _MOST_IF_RELATED
    chances = _chances_of_duplicates(names_two, agrees, differs, scores)
    most[places[names_two]] = chances[names_two].clip(max=_MOST_IF_RELATED)
    return most


def _compared_dates(features: RowFeatures, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which pairs agree in the most telling column of dates, but for a slip, and which differ."""
    columns = zip(features.weights.information, features.columns, strict=True)
    dates = [(weight, column.values) for weight, column in columns if column.values.kind == "date"]
    if not dates:
        return np.zeros(len(pairs), bool), np.zeros(len(pairs), bool)
    _, most_telling = max(dates, key=lambda each: each[0])
    between = most_telling.between(pairs)
    agreement = between.of_rows(most_telling.slips(between.distinct))
    return agreement == 1, agreement == 0


def _chances_of_duplicates(
    names_two: np.ndarray, agrees: np.ndarray, differs: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """For each pair, the chance that it is of duplicates if it has two names, by its dates.

    Relatives seldom share a birth date. So the pairs with two names and one date are duplicates,
    and the pairs with one name show how many more duplicates have two dates.
    """
    one_name, two_names = scores * ~names_two, scores * names_two
    odds_of_differing = (one_name @ differs + 1) / (one_name @ agrees + _USUAL_PAIRS)
    agreeing, differing = two_names @ agrees, two_names @ differs
    hidden = min(agreeing * odds_of_differing, differing)
    usual = _USUAL_SHARE_OF_DUPLICATES * _USUAL_PAIRS
    if_differs = (hidden + usual) / (differing + _USUAL_PAIRS)
    if_unknown = (agreeing + hidden + usual) / (agreeing + differing + _USUAL_PAIRS)
    return np.select([agrees, differs], [1, if_differs], if_unknown)


def _name_two_people(
    names: Sequence[Values], of_people: Sequence[Values], pairs: np.ndarray
) -> np.ndarray:
    """For each pair of rows, whether a column of people's names holds two different ones."""
    found = np.zeros(len(pairs), bool)

    def words_of_row(row: int) -> set[str]:
        cells = (own.cells[own.of_row[row]] for own in names if own.of_row[row] >= 0)
        return {word for cell in cells for word in _words(cell)}

    for values in of_people:
        for at in np.flatnonzero(values.between(pairs).differ).tolist():
            one, other = (_words(values.cells[value]) for value in values.of_row[pairs[at]])
            if _are_two_names(one, other):
                # A first name and a surname may have changed columns.
                ours, theirs = map(words_of_row, pairs[at])
                found[at] |= not (set(one) <= theirs or set(other) <= ours)
    return found


def _has_short_names(values: Values) -> bool:
    return values.kind == "name" and 0 < values.mean_words <= _MOST_WORDS_OF_A_NAME


def _names_people(header: str, values: Values) -> bool:
    seen = sorted(values.cells)[:: len(values.cells) // _CELLS_SEEN + 1]
    listed = sum(not GIVEN_NAMES.isdisjoint(_words(cell)) for cell in seen)
    is_said = _HEADER_OF_GIVEN_NAMES.search(header) is not None
    return is_said or listed >= _SHARE_OF_GIVEN_NAMES * len(seen)


@lru_cache(maxsize=1 << 16)
def _words(cell: str) -> tuple[str, ...]:
    return tuple(word for word in words_of(cell) if word not in _TITLES)


def _are_two_names(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether each has a word for which the other has no spelling, short form or initial."""
    ours, theirs = [w for w in one if w not in other], [w for w in other if w not in one]
    for word in list(ours):
        if twin := next((twin for twin in theirs if _may_be_one_name(word, twin)), None):
            ours.remove(word)
            theirs.remove(twin)
    if not ours or not theirs:
        return False
    # A slip may also have put a space into a name.
    is_slip = OSA.normalized_similarity("".join(ours), "".join(theirs)) >= _ONLY_SLIPS
    return not is_slip or {*ours, *theirs} <= GIVEN_NAMES


def _may_be_one_name(word: str, twin: str) -> bool:
    found = relation(word, twin)
    # Paul and Paula are a letter apart, and both are names.
    return found < Relation.OPPOSITE and not (
        found is Relation.SLIP and {word, twin} <= GIVEN_NAMES
    )

"""Scoring names, codes and titles, which the list model judges by their spelling."""

import numpy as np

from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.candidates import Candidates
from allennlp_dgot.duplicates.blocking.neighbours import in_parts, places_of
from allennlp_dgot.duplicates.blocking.vocabulary import Frequencies, Vocabulary
from allennlp_dgot.duplicates.scoring.differences import Differences
from allennlp_dgot.duplicates.scoring.list_model import PLAIN_CASES, ListModel, Trees, logit
from allennlp_dgot.duplicates.scoring.overlap import (
    Features,
    Neighbours,
    leads_over_rivals,
    pair_features,
)
from allennlp_dgot.duplicates.scoring.scores import MOST_IF_IN_CONFLICT, Earlier, PairScores
from allennlp_dgot.inference import list_traits
from allennlp_dgot.inference.runtime import in_threads

# A pair is aligned if the screen gives it these log-odds. In a table of unusual rows even the best
# pair may fall short, so a short job aligns more.
_SCREEN_ODDS, _LOWEST_ODDS, _FREE_ALIGNMENTS_A_TEXT, _FREE_ALIGNMENTS = -4.5, -7.0, 3, 20_000
# A long list aligns at most its best pairs. Among 100,000 questions, these hold 99.8% of the pairs
# that alignment would give a score of 0.5.
_MOST_ALIGNMENTS_A_TEXT, _ALWAYS_ALLOWED_ALIGNMENTS = 4, 200_000
# A static model is chosen for its speed, and aligning would take most of its time.
_ALIGNMENTS_A_TEXT_IF_STATIC = 0.5
_PAIRS_AT_A_TIME, _FEATURES_AT_A_TIME = 1 << 18, 1 << 16
# A text counts as a duplicate, for the list's share of them, from these log-odds.
_SURE_ODDS = 1.0
# The fit has too few duplicates from lists with a lower share to tell how little that leaves.
_LOWEST_SHARE = 0.02
# A few look-alikes must not make a short list seem full of duplicates, so its share is taken as if
# it had this many more texts, with the share of a usual list.
_USUAL_TEXTS, _USUAL_SHARE = 30, 0.15
# A list of under this many texts says little of its share of duplicates.
LONG_ENOUGH = 200


class ListScores(PairScores):
    """The list model's probabilities, given how common duplicates are in this list.

    No paraphrase model reads these pairs. On names and titles its verdicts made the groups worse.
    """

    threshold = 0.5

    def __init__(
        self,
        work: Work,
        candidates: Candidates,
        is_copy: np.ndarray,
        vocabulary: Vocabulary,
        frequencies: Frequencies,
        earlier: Earlier,
    ) -> None:
        super().__init__(work, candidates, is_copy)
        self._is_checked[:] = True
        if not len(candidates.pairs):
            return
        traits = list_traits(work.scorer)
        model = ListModel.load(traits.list_model)
        estimates = Estimates(model, candidates, vocabulary, frequencies, traits.is_static)
        odds = estimates.odds
        odds[is_copy] = logit(1)
        self._is_apart, self._is_opposed = estimates.cases["contrast"].copy(), estimates.conflicts
        context, scores = list_context(candidates, odds, earlier) | estimates.cases, []
        # For all pairs at once, the calibration's terms would be the peak of a long list's memory.
        for places in in_parts(np.arange(len(odds)), _FEATURES_AT_A_TIME):
            own = {name: values[places] for name, values in context.items()}
            scores.append(model.align.probabilities(odds[places], own))
        most = np.where(estimates.conflicts, MOST_IF_IN_CONFLICT, 1)
        self._scores = np.concatenate(scores).clip(max=most)


class Estimates:
    """The log-odds that the list model's trees give each pair from its spelling."""

    def __init__(
        self,
        model: ListModel,
        candidates: Candidates,
        vocabulary: Vocabulary,
        frequencies: Frequencies,
        is_static: bool = False,
    ) -> None:
        found = ListFeatures(candidates, vocabulary, frequencies)
        self.odds = found.screen_odds(model.screen)
        self.cases = {name: np.zeros(len(self.odds), bool) for name in PLAIN_CASES}
        self.conflicts = np.full(len(self.odds), is_static)
        """The pairs that cannot both be true, as of two sizes or two editions.

        A static model's lists hold sentences too, so there any changed number, name or negation
        counts, and so does a pair that was not aligned.
        """
        conflicts = ("contrast", "negated", "less_numbers") if is_static else ("opposed",)
        for places in in_parts(screened(self.odds, candidates.new, is_static), _FEATURES_AT_A_TIME):
            features = found.aligned(places)
            self.odds[places] = model.align.trees.odds(features)
            for name, values in self.cases.items():
                values[places] = features[name]
            self.conflicts[places] = sum(features[name] for name in conflicts) > 0


class ListFeatures:
    """What the list model knows of the candidate pairs. Its recipe fits on the same."""

    def __init__(
        self, candidates: Candidates, vocabulary: Vocabulary, frequencies: Frequencies
    ) -> None:
        self._pairs, self._is_within = candidates.pairs, candidates.is_within
        self._list_size = min(frequencies.texts, LONG_ENOUGH)
        self._differences = Differences(candidates.texts, vocabulary, frequencies)
        size, context = len(candidates.texts), candidates.with_context()
        parts = in_threads(
            lambda some: pair_features(some, candidates.vectors, vocabulary, frequencies),
            in_parts(context, _PAIRS_AT_A_TIME),
        )
        # Each feature's parts are let go as it is joined, since a long list has little room.
        features = {
            name: np.concatenate([part.pop(name) for part in parts]) for name in [*parts[0]]
        }
        self._neighbours = Neighbours(size, context, features)
        if len(context) > len(self._pairs):
            own = places_of(self._pairs, context, size)
            features = {name: values[own] for name, values in features.items()}
        self.of_pairs: Features = features
        """Those that depend on no other pair."""

    def cheap(self, places: np.ndarray) -> Features:
        """What the screen reads of the pairs at these places."""
        features = {name: values[places] for name, values in self.of_pairs.items()}
        features |= self._neighbours.features(self._pairs[places], features)
        if self._is_within:
            # Only where one table is looked up in another does a pair have a first text.
            features["first_text_lead"] = features["both_lead"]
        features["is_within"] = np.full(len(places), self._is_within, np.float32)
        features["list_size"] = np.full(len(places), self._list_size, np.float32)
        return features

    def screen_odds(self, screen: Trees) -> np.ndarray:
        parts = in_parts(np.arange(len(self._pairs)), _FEATURES_AT_A_TIME)
        return np.concatenate([screen.odds(self.cheap(places)) for places in parts])

    def aligned(self, places: np.ndarray) -> Features:
        """The cheap features of the pairs at these places, and those of their word alignment."""
        return self.cheap(places) | self._differences.features(self._pairs[places])


def screened(odds: np.ndarray, new: int, is_static: bool = False) -> np.ndarray:
    """The places of the pairs whose words are worth aligning, by the log-odds of the screen."""
    free = min(_FREE_ALIGNMENTS, _FREE_ALIGNMENTS_A_TEXT * new, len(odds))
    reached = np.partition(odds, -free)[-free] if free else _SCREEN_ODDS
    lowest = np.clip(reached, _LOWEST_ODDS, _SCREEN_ODDS)
    each = _ALIGNMENTS_A_TEXT_IF_STATIC if is_static else _MOST_ALIGNMENTS_A_TEXT
    most = max(_ALWAYS_ALLOWED_ALIGNMENTS, round(each * new))
    if len(odds) > most:
        lowest = max(lowest, np.partition(odds, -most)[-most])
    return np.flatnonzero(odds >= lowest)


def list_context(candidates: Candidates, odds: np.ndarray, earlier: Earlier) -> Features:
    """What the estimates of all pairs say about each, for `calibration_terms`."""
    pairs, new = candidates.pairs, candidates.new
    linked = np.unique(pairs[odds >= _SURE_ODDS])
    duplicates, texts = int((linked < new).sum()) + earlier.grouped, new + earlier.texts
    if candidates.is_within:
        share = (duplicates + _USUAL_SHARE * _USUAL_TEXTS) / (texts + _USUAL_TEXTS)
        prior = np.log(max(share, _LOWEST_SHARE))
    else:
        # This is Laplace's rule of succession, for the share of texts that have a partner.
        prior = logit(max((duplicates + 1) / (texts + 2), _LOWEST_SHARE))
    leads = np.zeros((len(pairs), 2), np.float32)
    if len(pairs) and not candidates.is_within:
        leads = leads_over_rivals(len(candidates.texts), pairs, (odds - _LOWEST_ODDS).clip(0))
    return {
        "prior": np.broadcast_to(prior, len(pairs)),
        "is_within": np.broadcast_to(float(candidates.is_within), len(pairs)),
        "first_lead": leads[:, 0],
        "second_lead": leads[:, 1],
    }

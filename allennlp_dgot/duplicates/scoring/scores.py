"""A probability for each candidate pair of texts.

Scores start as estimates. `check` has the cross-encoder read some pairs, and replaces theirs.
"""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import dataclass
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.candidates import Candidates
from allennlp_dgot.duplicates.blocking.neighbours import cosines, in_parts, places_of
from allennlp_dgot.duplicates.blocking.vocabulary import Frequencies, Vocabulary
from allennlp_dgot.duplicates.scoring.differences import Differences
from allennlp_dgot.duplicates.scoring.graph import Graph, Linkage
from allennlp_dgot.duplicates.scoring.list_model import PLAIN_CASES, ListModel, logit
from allennlp_dgot.duplicates.scoring.overlap import (
    Features,
    leads_over_rivals,
    neighbour_features,
    pair_features,
)
from allennlp_dgot.duplicates.scoring.topics import topic_graph
from allennlp_dgot.inference import Scorer, list_traits
from allennlp_dgot.inference.runtime import in_threads
from allennlp_dgot.statistics import sigmoid

# Only the very same text scores 1, and so comes before a copy in other capitals.
BEST_OF_OTHERS = 0.9999
# A pair is aligned if the screen gives it these log-odds. In a table of unusual rows even the best
# pair may fall short, so a short job aligns more.
_SCREEN_ODDS, _LOWEST_ODDS, _FREE_ALIGNMENTS_A_TEXT, _FREE_ALIGNMENTS = -4.5, -7.0, 3, 20_000
# A long list aligns at most its best pairs. Among 100,000 questions, these hold 99.8% of the pairs
# that alignment would give a score of 0.5.
_MOST_ALIGNMENTS_A_TEXT, _ALWAYS_ALLOWED_ALIGNMENTS = 4, 200_000
# A static model is chosen for its speed, and aligning would take most of its time.
_ALIGNMENTS_A_TEXT_IF_STATIC = 0.5
# The cross-encoder can lift a pair over the threshold from about this estimate.
_PROMISING = 0.03
_MOST_IF_IN_CONFLICT = 0.25
# Sentences have at least this share of function words, and most product titles have less.
_SENTENCE = 0.25
# So many pairs are read in some seconds, and so are read whether or not a group needs them.
_FREE_CHECKS, _FREE_CHECKS_A_TEXT, _FREE_CHARACTERS = 2000, 5, 500_000
_PAIRS_AT_A_TIME = 1 << 18
# A text counts as a duplicate, for the list's share of them, from these log-odds.
_SURE_ODDS = 1.0
# The fit has too few duplicates from lists with a lower share to tell how little that leaves.
_LOWEST_SHARE = 0.02
# A few look-alikes must not make a short list seem full of duplicates, so its share is taken as if
# it had this many more texts, with the share of a usual list.
_USUAL_TEXTS, _USUAL_SHARE = 30, 0.15
# A list of under this many texts says little of its share of duplicates.
LONG_ENOUGH = 200


@dataclass(frozen=True)
class Earlier:
    """What is known of the texts that an index holds already."""

    texts: int = 0
    grouped: int = 0
    """How many of them share their group with another."""
    level_counts: Optional[np.ndarray] = None
    """What `ColumnEvidence` has of this name, summed over the earlier rows."""


@dataclass(frozen=True)
class ColumnEvidence:
    """What each column of a table says."""

    weights: dict[str, np.ndarray]
    """Under each header, the log-likelihood ratio that the column gives each pair."""
    level_counts: np.ndarray
    """How many duplicates each column has at each level of similarity."""


class PairScores(ABC):
    """The current score of each candidate pair."""

    threshold: float
    checks_by_default = True
    """Whether the paraphrase model reads the links unless `rereads` says otherwise."""
    _linkage = Linkage.AVERAGE

    def __init__(self, work: Work, candidates: Candidates, is_copy: np.ndarray) -> None:
        self._work, self._candidates, self._is_copy = work, candidates, is_copy
        self._scores = np.zeros(len(candidates.pairs))
        texts, copied = candidates.texts, candidates.pairs[is_copy].tolist()
        are_equal = [texts[one] == texts[other] for one, other in copied]
        self._scores_of_copies = np.where(are_equal, 1, BEST_OF_OTHERS)
        self._is_checked = is_copy.copy()
        self._is_apart = np.zeros(len(candidates.pairs), bool)
        self._is_contrast = self._is_apart.copy()
        self._settled = np.full(len(candidates.pairs), np.nan, np.float32)
        self._free_checks = min(_FREE_CHECKS, _FREE_CHECKS_A_TEXT * candidates.new)

    def graph(self) -> Graph:
        scores = np.where(np.isnan(self._settled), self._scores, self._settled)
        scores = scores.clip(0, BEST_OF_OTHERS)
        scores[self._is_copy] = self._scores_of_copies
        return Graph(
            size=len(self._candidates.texts),
            pairs=self._candidates.pairs,
            scores=scores.astype(np.float32),
            linkage=self._linkage,
            is_apart=(self._is_apart | (self._settled == 0)) & ~self._is_copy,
            is_checked=self._is_checked.copy(),
            is_contrast=self._is_contrast,
        )

    def copy(self) -> "PairScores":
        """Scores that can be checked further while these stay as they are."""
        copied = copy(self)
        copied._scores, copied._is_apart = self._scores.copy(), self._is_apart.copy()
        copied._is_checked = self._is_checked.copy()
        return copied

    def check(self, places: np.ndarray) -> None:
        """Have the paraphrase model read the pairs at these places."""
        self._scores[places] = self._checked_scores(places)
        self._is_checked[places] = True

    def settle(self, places: np.ndarray, scores: np.ndarray) -> None:
        """Give these pairs scores that no model changes. Those with 0 never share a group."""
        self._settled = self._settled.copy()
        self._settled[places], self._is_checked[places] = scores, True

    def evidence(self) -> Optional[ColumnEvidence]:
        """None unless the texts are rows of several columns."""
        return None

    @abstractmethod
    def promising(self) -> np.ndarray:
        """The places of the pairs that are worth reading even if they join no rows yet."""

    @abstractmethod
    def _checked_scores(self, places: np.ndarray) -> np.ndarray: ...

    def _best_estimates(self) -> np.ndarray:
        best = self._best_for_free()
        return best[self._scores[best] >= _PROMISING]

    def _best_for_free(self) -> np.ndarray:
        best = np.argsort(-self._scores, kind="stable")[: self._free_checks]
        texts, pairs = self._candidates.texts, self._candidates.pairs[best].tolist()
        characters = np.cumsum([len(texts[one]) + len(texts[other]) for one, other in pairs])
        return best[characters <= _FREE_CHARACTERS]

    def _read(self, places: np.ndarray, scorer: Optional[Scorer] = None) -> np.ndarray:
        return self._work.scores(self._candidates.texts, self._candidates.pairs[places], scorer)


class ListScores(PairScores):
    """The list model's probabilities, given how common duplicates are in this list."""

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
        if not len(candidates.pairs):
            return
        self._traits = list_traits(work.scorer)
        self._model = ListModel.load(self._traits.list_model)
        self.checks_by_default = not self._traits.is_static
        self._estimates = Estimates(
            self._model, candidates, vocabulary, frequencies, self._traits.is_static
        )
        odds = self._estimates.odds
        odds[is_copy] = logit(1)
        self._is_contrast = self._estimates.cases["contrast"]
        self._is_apart = self._is_contrast.copy()
        self._context = list_context(candidates, odds, earlier)
        self._scores = self._model.align.probabilities(odds, self._context | self._estimates.cases)
        if self._traits.is_static:
            # No model may ever read these pairs, so their words alone must keep them apart.
            self._scores = np.where(
                self._estimates.may_conflict,
                self._scores.clip(max=_MOST_IF_IN_CONFLICT),
                self._scores,
            )

    def promising(self) -> np.ndarray:
        return self._best_estimates()

    def _checked_scores(self, places: np.ndarray) -> np.ndarray:
        checker = self._work.checker
        model_odds = logit(self._read(places, checker)) - logit(list_traits(checker).threshold)
        odds, features = self._estimates.checked(places, model_odds)
        features |= {name: values[places] for name, values in self._context.items()}
        scores = self._model.check.probabilities(odds, features)
        self._is_apart[places] = is_refused = refused_contrasts(features)
        # The model was taught on sentences, so on those it knows better than the list does.
        is_refused = is_refused | (self._are_sentences(places, features) & (model_odds < 0))
        return np.where(is_refused, np.minimum(scores, sigmoid(model_odds)), scores)

    def _are_sentences(self, places: np.ndarray, features: Features) -> np.ndarray:
        """Names have function words too, as in "The Birth of Venus", but they have capitals."""
        texts, pairs = self._candidates.texts, self._candidates.pairs[places].tolist()
        in_lower_case = [_is_in_lower_case(f"{texts[one]} {texts[other]}") for one, other in pairs]
        return (features["prose"] >= _SENTENCE) & np.array(in_lower_case, bool)


def _is_in_lower_case(text: str) -> bool:
    """Whether most of its long words are. A title leaves its short ones without a capital too."""
    long_words = [word for word in text.split() if len(word) > 3 and word[0].isalpha()]
    return 2 * sum(word[0].islower() for word in long_words) > len(long_words)


def refused_contrasts(checked: Features) -> np.ndarray:
    """Where the model refuses a changed number, size, direction, negation or name.

    Nothing that the list says may overrule that.
    """
    return (checked["contrast"] > 0) & (checked["model"] < 0)


class Estimates:
    """The log-odds that the list model's trees give each pair before the cross-encoder reads it."""

    def __init__(
        self,
        model: ListModel,
        candidates: Candidates,
        vocabulary: Vocabulary,
        frequencies: Frequencies,
        is_static: bool = False,
    ) -> None:
        self._model = model
        self.features = ListFeatures(candidates, vocabulary, frequencies)
        self.odds = model.screen.odds(self.features.cheap)
        self.cases = {name: np.zeros(len(self.odds), bool) for name in PLAIN_CASES}
        self.may_conflict = np.ones(len(self.odds), bool)
        """The pairs that differ in a number, a negation or the like, or that were not aligned."""
        for places in in_parts(screened(self.odds, candidates.new, is_static), _PAIRS_AT_A_TIME):
            features = self.features.aligned(places)
            self.odds[places] = model.align.trees.odds(features)
            for name, values in self.cases.items():
                values[places] = features[name]
            conflicts = (features[name] for name in ("contrast", "negated", "less_numbers"))
            self.may_conflict[places] = sum(conflicts) > 0

    def checked(self, places: np.ndarray, model_odds: np.ndarray) -> tuple[np.ndarray, Features]:
        """The log-odds and features of some pairs that the paraphrase model has read."""
        features = self.features.checked(places, self.odds[places], model_odds)
        return self._model.check.trees.odds(features), features


class ListFeatures:
    """What the list model knows of the candidate pairs. Its recipe fits on the same."""

    def __init__(
        self, candidates: Candidates, vocabulary: Vocabulary, frequencies: Frequencies
    ) -> None:
        self._pairs = candidates.pairs
        self._differences = Differences(candidates.texts, vocabulary, frequencies)
        size, context = len(candidates.texts), candidates.with_context()
        parts = in_threads(
            lambda some: pair_features(some, candidates.vectors, vocabulary, frequencies),
            in_parts(context, _PAIRS_AT_A_TIME),
        )
        features = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        features |= neighbour_features(size, context, features)
        if len(context) > len(self._pairs):
            own = places_of(self._pairs, context, size)
            features = {name: values[own] for name, values in features.items()}
        if candidates.is_within:
            # Only where one table is looked up in another does a pair have a first text.
            features["first_text_lead"] = features["both_lead"]

        def for_all(value: float) -> np.ndarray:
            return np.broadcast_to(np.float32(value), len(self._pairs))

        self.cheap: Features = features | {
            "is_within": for_all(candidates.is_within),
            "list_size": for_all(min(frequencies.texts, LONG_ENOUGH)),
        }

    def aligned(self, places: np.ndarray) -> Features:
        """The cheap features of the pairs at these places, and those of their word alignment."""
        cheap = {name: values[places] for name, values in self.cheap.items()}
        return cheap | self._differences.features(self._pairs[places])

    def checked(self, places: np.ndarray, estimates: np.ndarray, model: np.ndarray) -> Features:
        """Those of `aligned`, with the log-odds of that stage and of the paraphrase model."""
        features = self.aligned(places) | {"estimate": estimates, "model": model}
        # A function word can change the meaning, which only the paraphrase model sees.
        is_accepted = (model >= 0) | (features["more_function_words"] == 0)
        return features | {"same_words": features["same_words"] & is_accepted}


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


class ModelScores(PairScores):
    """The scores of `dgot score`, which depend on no other row."""

    # These scores know nothing of the list, so a group is only as good as its worst pair.
    _linkage = Linkage.COMPLETE

    def __init__(self, work: Work, candidates: Candidates, is_copy: np.ndarray) -> None:
        super().__init__(work, candidates, is_copy)
        scorer = work.scorer
        self.threshold = scorer.threshold
        self._has_estimates = scorer.is_separable and scorer.backend.rereads is not None
        if self._has_estimates and len(candidates.pairs):
            self._scores = work.encoded_scores(candidates.texts, candidates.pairs, np.inf)

    def promising(self) -> np.ndarray:
        candidates = self._candidates
        if not self._has_estimates:
            return np.argsort(-cosines(candidates.vectors, candidates.pairs), kind="stable")
        return self._best_for_free()

    def _checked_scores(self, places: np.ndarray) -> np.ndarray:
        if self._work.scorer.is_separable and not self._has_estimates:
            pairs = self._candidates.pairs[places]
            return self._work.encoded_scores(self._candidates.texts, pairs, 0.0)
        return self._read(places)


class TopicScores(PairScores):
    """Scores that come from the list alone, on pairs of their own. No model checks them."""

    def __init__(self, work: Work, candidates: Candidates, count: int) -> None:
        super().__init__(work, candidates, np.zeros(len(candidates.pairs), bool))
        self._graph, self.threshold = topic_graph(candidates.vectors, count)

    def graph(self) -> Graph:
        return self._graph

    def promising(self) -> np.ndarray:
        return np.empty(0, np.int64)

    def _checked_scores(self, places: np.ndarray) -> np.ndarray:
        return self._graph.scores[places]

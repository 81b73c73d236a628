"""Scoring sentences by the pair model and the cosine, with a prior from the list."""

from collections.abc import Sequence
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.candidates import Candidates
from allennlp_dgot.duplicates.blocking.neighbours import cosines
from allennlp_dgot.duplicates.scoring.differences import Differences
from allennlp_dgot.duplicates.scoring.list_model import logit
from allennlp_dgot.duplicates.scoring.overlap import margins
from allennlp_dgot.duplicates.scoring.scores import MOST_IF_IN_CONFLICT, Earlier, PairScores
from allennlp_dgot.inference import list_traits
from allennlp_dgot.statistics import sigmoid
from allennlp_dgot.text import is_sentence

# Lists of names and titles have up to 25% texts that read as sentences, and bug titles have 67%.
_SHARE_OF_SENTENCES, _SAMPLED_TEXTS = 0.4, 1000
# The log-odds that the cosine gives a pair, by a logistic regression on the graded near pairs of
# the training pool. People link pairs more by their cosine than the model does, so both count.
_SLOPE, _EVEN_COSINE = 8.3, 0.81
# A pair that stands out from its texts' fifth nearest is likelier the same, and one in a crowd from
# one template less so. These were chosen on lists made from validation pairs.
_SLOPE_OF_MARGIN, _EVEN_MARGIN, _MOST_MARGIN, _RANK = 8, 0.0875, 0.25, 5
# In a shorter list the fifth nearest text is about something else, whatever the pair is.
_FEWEST_FOR_MARGINS = 200
# The share of duplicates is estimated as if the list had so many more texts, half of them with one.
_USUAL_TEXTS, _USUAL_SHARE = 10, 0.5
_EM_STEPS = 50
# No model is sure enough to find a duplicate against a lower share, and over the higher one it
# joins what is only alike. Both were chosen on lists made from validation pairs.
_LOWEST_SHARE, _HIGHEST_SHARE = 0.3, 0.6
# Margins make the few duplicates of a long list stand out, so there the share may be lower.
_LOWEST_SHARE_WITH_MARGINS = 0.1
# A text's nearest pair is read from these log-odds, a cosine of 0.6, also if it joins no rows yet.
_PROMISING_ODDS = -1.8
# So are this many others, which take a few seconds.
_FURTHER_PAIRS = 1000


def is_list_of_sentences(texts: Sequence[str]) -> bool:
    """In any other list, the few texts that read as sentences are titles."""
    sample = texts[:: len(texts) // _SAMPLED_TEXTS + 1]
    return sum(map(is_sentence, sample)) >= _SHARE_OF_SENTENCES * len(sample)


def are_sentences(candidates: Candidates) -> np.ndarray:
    """For each pair, whether it is judged by its meaning and not by its spelling."""
    if not is_list_of_sentences(candidates.texts):
        return np.zeros(len(candidates.pairs), bool)
    return np.array(list(map(is_sentence, candidates.texts)), bool)[candidates.pairs].any(axis=1)


def odds_of_cosines(alike: np.ndarray) -> np.ndarray:
    return _SLOPE * (alike.astype(float) - _EVEN_COSINE)


def _has_margins(candidates: Candidates) -> bool:
    return candidates.is_within and candidates.new >= _FEWEST_FOR_MARGINS


def odds_of_margins(candidates: Candidates, alike: np.ndarray) -> np.ndarray:
    if not _has_margins(candidates):
        return np.zeros(len(alike))
    found = margins(len(candidates.texts), candidates.pairs, alike, _RANK)
    return _SLOPE_OF_MARGIN * np.nan_to_num(found.clip(0, _MOST_MARGIN) - _EVEN_MARGIN)


class SentenceScores(PairScores):
    """Their odds hold where half of all pairs are the same, and Bayes' rule adapts them."""

    threshold = 0.5

    def __init__(
        self,
        work: Work,
        candidates: Candidates,
        is_copy: np.ndarray,
        differences: Differences,
        earlier: Earlier,
        if_unread: Optional[np.ndarray] = None,
        odds: Optional[np.ndarray] = None,
    ) -> None:
        """`if_unread` has safer scores than the cosine's, for a job that may not read all links.

        `odds` replace the log-odds of the cosine, where more is known than the sentences.
        """
        super().__init__(work, candidates, is_copy)
        self._differences, self._earlier, self._if_unread = differences, earlier, if_unread
        alike = cosines(candidates.vectors, candidates.pairs)
        if odds is None:
            odds = odds_of_cosines(alike) + odds_of_margins(candidates, alike)
        self._odds_of_cosine = odds
        self._odds = self._odds_of_cosine.copy()
        self._nearest = _nearest_pairs(candidates, np.flatnonzero(~is_copy), alike)
        self._score_under(_USUAL_SHARE)

    def copy(self) -> PairScores:
        copied = super().copy()
        assert isinstance(copied, SentenceScores)
        copied._odds = self._odds.copy()
        return copied

    def promising(self) -> np.ndarray:
        nearest = self._nearest[self._odds[self._nearest] >= _PROMISING_ODDS]
        return np.concatenate([nearest, self._best_estimates()[:_FURTHER_PAIRS]])

    def check(self, places: np.ndarray) -> None:
        checker = self._work.checker
        even = logit(list_traits(checker).threshold)
        odds_of_model = logit(self._read(places, checker)) - even
        odds = odds_of_model + self._odds_of_cosine[places]
        # The cosine cannot tell "lock" from "unlock", so it must not lift such a pair.
        words = self._differences.features(self._candidates.pairs[places])
        conflicts = words["opposites"] * words["contrast"] > 0
        self._odds[places] = np.where(conflicts, odds.clip(max=logit(MOST_IF_IN_CONFLICT)), odds)
        self._is_checked[places] = True
        share = share_of_duplicates(self._odds[self._nearest], self._earlier)
        lowest = _LOWEST_SHARE_WITH_MARGINS if _has_margins(self._candidates) else _LOWEST_SHARE
        self._score_under(float(np.clip(share, lowest, _HIGHEST_SHARE)))

    def _score_under(self, share: float) -> None:
        self._scores = sigmoid(self._odds + logit(share))
        if self._if_unread is not None:
            self._scores = np.where(self._is_checked, self._scores, self._if_unread)


def _nearest_pairs(candidates: Candidates, places: np.ndarray, alike: np.ndarray) -> np.ndarray:
    """For each new text, the place of its nearest pair among those at `places`."""
    places = places[np.argsort(-alike[places], kind="stable")]
    texts, firsts = np.unique(candidates.pairs[places], return_index=True)
    return places[firsts[texts < candidates.new] // 2]


def share_of_duplicates(odds: np.ndarray, earlier: Earlier) -> float:
    """The share of texts whose nearest text is the same, from the model's log-odds of those pairs.

    This is the expectation-maximisation of Saerens et al. 2002 for a prior that has shifted.
    """
    known = earlier.grouped + _USUAL_SHARE * _USUAL_TEXTS
    texts, share = len(odds) + earlier.texts + _USUAL_TEXTS, _USUAL_SHARE
    for _ in range(_EM_STEPS):
        share = (sigmoid(odds + logit(share)).sum() + known) / texts
    return float(share)

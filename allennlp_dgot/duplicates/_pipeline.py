"""The pipeline that every job on a list runs: block, score, and check the links that it needs."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from math import ceil
from typing import Optional, Union

import numpy as np

from allennlp_dgot.duplicates._blocking import (
    blocked,
    blocked_by_address,
    blocked_by_spelling,
    blocked_for_list_model,
    blocked_rows,
    copies,
)
from allennlp_dgot.duplicates._job import Job
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._schema import KINDS
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.candidates import (
    Candidates,
)
from allennlp_dgot.duplicates.blocking.neighbours import places_among
from allennlp_dgot.duplicates.blocking.statistics import ListStatistics
from allennlp_dgot.duplicates.blocking.vocabulary import Vocabulary
from allennlp_dgot.duplicates.editing.corrections import Answer
from allennlp_dgot.duplicates.scoring.addresses import AddressScores, address_numbers
from allennlp_dgot.duplicates.scoring.copies import CopyScores, Spelled
from allennlp_dgot.duplicates.scoring.differences import Differences
from allennlp_dgot.duplicates.scoring.foreign import spelling_scores
from allennlp_dgot.duplicates.scoring.graph import Graph
from allennlp_dgot.duplicates.scoring.prose_rows import prose_scores, title_of
from allennlp_dgot.duplicates.scoring.row_comparison import Rows
from allennlp_dgot.duplicates.scoring.row_scores import RowScores
from allennlp_dgot.duplicates.scoring.scores import (
    ColumnEvidence,
    ColumnWeight,
    JoinedScores,
    ModelScores,
    PairScores,
    TopicScores,
)
from allennlp_dgot.duplicates.scoring.sentences import (
    SentenceScores,
    are_sentences,
    is_list_of_sentences,
)
from allennlp_dgot.duplicates.scoring.spelling import ListScores
from allennlp_dgot.inference import list_traits
from allennlp_dgot.text import foreign_sentences

logger = logging.getLogger(__name__)

# The cross-encoder can lift a pair that the estimate just misses, so the first round of checks
# looks for links from this share of the threshold.
_FIRST_ROUND_SHARE = 0.6


@dataclass(frozen=True)
class Comparison:
    """What the pipeline found. In the graph the new texts come first, and then some old ones."""

    graph: Graph
    threshold: float
    old: np.ndarray
    """The place of each old text of the graph among all old texts."""
    evidence: Optional[ColumnEvidence] = None

    @property
    def weights(self) -> list[ColumnWeight]:
        return [] if self.evidence is None else self.evidence.learned

    def shares(self, place: Optional[int]) -> dict[str, Optional[float]]:
        """Each column's share of the evidence on a pair, under `share_` and its header.

        A share is negative if the column speaks against the pair. A `place` of None stands for a
        pair that was not scored, such as two copies.
        """
        by_header = {} if self.evidence is None else self.evidence.weights
        if place is None:
            return {f"share_{header}": None for header in by_header}
        weights = {header: float(own[place]) for header, own in by_header.items()}
        total = sum(map(abs, weights.values())) or 1
        return {f"share_{header}": round(weight / total, 3) for header, weight in weights.items()}


Links = Callable[[Comparison], np.ndarray]
"""Gives the places of the pairs that a job's result would rest on."""


class Checking:
    """Scores of which the model has read some. It may read `allowed` more pairs."""

    def __init__(self, scores: PairScores, found: Comparison, allowed: int) -> None:
        self._scores, self._found, self._allowed = scores, found, allowed

    def comparison(self) -> Comparison:
        evidence = self._scores.evidence()
        return self._found if evidence is None else replace(self._found, evidence=evidence)

    def continued(self, links: Links) -> "Checking":
        """A copy in which these links are read too."""
        further = Checking(self._scores.copy(), self._found, self._allowed)
        further.read(links)
        return further

    def read(self, links: Links, first: Optional[np.ndarray] = None) -> None:
        """Read the pairs at the places `first`, and then the links that the result rests on.

        A link that the model refuses gives way to the next best one, so this takes some rounds.
        """
        if self._found.graph.is_checked is None:
            return
        if first is not None:
            self._check(first[np.sort(np.unique(first, return_index=True)[1])])
        while len(due := self._found.graph.unchecked(np.unique(links(self._found)))):
            if not self._allowed:
                cause = "%d links are unchecked; raise --rereads, or leave it out."
                logger.warning(cause, len(due))
                return
            self._check(self._found.graph.best_first(due))

    def _check(self, places: np.ndarray) -> None:
        places = self._found.graph.unchecked(places)[: self._allowed]
        if len(places):
            self._scores.check(np.sort(places))
            self._found = replace(self._found, graph=self._scores.graph())
            self._allowed -= len(places)


class Pipeline:
    """A job whose candidates are found and estimated."""

    def __init__(self, work: Work, options: Options, job: Job) -> None:
        self._work, self._job = work, job
        self._estimates: Union[PairScores, Rows]
        if options.level == "topic":
            found = blocked(work, options, job)
            self._estimates = TopicScores(work, found, options.candidates_for(found.new))
        elif options.compares_spelling:
            spelled = Spelled.of([*job.texts, *job.old.texts], options.level == "near")
            found = blocked_by_spelling(job, spelled)
            self._estimates = CopyScores(work, found, spelled)
        elif (numbers := _addresses(options, job)) is not None:
            found, numbers = blocked_by_address(work, options, job, numbers)
            self._estimates = AddressScores(work, found, copies(job, found), numbers)
        elif options.compares_columns:
            self._estimates = blocked_rows(work, options, job)
            found = self._estimates.candidates
        elif options.uses_model_scores(work.scorer):
            found = blocked(work, options, job)
            self._estimates = ModelScores(work, found, copies(job, found))
        else:
            found, vocabulary, statistics = blocked_for_list_model(work, options, job)
            self._estimates = _text_scores(work, options, job, found, vocabulary, statistics)
        self.candidates = found
        self._foreign = _foreign_pairs(work, options, found)

    def checked(self, options: Options, answers: Sequence[Answer], links: Links) -> Checking:
        """The scores once `links` are read. The weights of columns learn from the `answers`."""
        candidates, scores = self.candidates, self._unchecked_scores(answers)
        found = Comparison(scores.graph(), options.threshold_or(scores.threshold), candidates.old)
        allowed = len(candidates.pairs)
        if options.rereads is not None:
            allowed = ceil(options.rereads * len(candidates.texts))
        checking = Checking(scores, found, allowed)
        if found.graph.is_checked is not None:
            hopeful = links(replace(found, threshold=found.threshold * _FIRST_ROUND_SHARE))
            first = np.concatenate([found.graph.best_first(hopeful), scores.promising()])
            checking.read(links, first)
        return checking

    def _unchecked_scores(self, answers: Sequence[Answer]) -> PairScores:
        if isinstance(self._estimates, PairScores):
            scores = self._estimates.copy()
        else:
            is_copy, labels = copies(self._job, self.candidates), _labels(answers, self.candidates)
            work, rows, earlier = self._work, self._estimates, self._job.old.earlier
            scores = by_columns = RowScores(work, rows, is_copy, labels, earlier)
            if (title := title_of(rows)) is not None:
                scores = prose_scores(work, rows, title, by_columns, is_copy, earlier)
        scores.settle(*self._foreign)
        return scores


def _addresses(options: Options, job: Job) -> Optional[np.ndarray]:
    if options.scores == "model":
        return None
    return address_numbers(options.schema, job.texts, job.old.texts)


def _text_scores(
    work: Work,
    options: Options,
    job: Job,
    found: Candidates,
    vocabulary: Vocabulary,
    statistics: ListStatistics,
) -> PairScores:
    """Sentences are judged by their meaning, and names, codes and titles by their spelling."""
    is_copy, earlier = copies(job, found), job.old.earlier

    def by_spelling(is_own: np.ndarray) -> PairScores:
        own = replace(found, pairs=found.pairs[is_own])
        return ListScores(work, own, is_copy[is_own], vocabulary, statistics.frequencies, earlier)

    # A static model does not see what a sentence means, so `fast` reads for it, but only if asked.
    is_read = not list_traits(work.scorer).is_static or options.rereads
    if not is_read or not (is_sentence := are_sentences(found)).any():
        return ListScores(work, found, is_copy, vocabulary, statistics.frequencies, earlier)
    sentences = replace(found, pairs=found.pairs[is_sentence])
    if_unread = None if options.rereads is None else by_spelling(is_sentence).graph().scores
    words = Differences(found.texts, vocabulary, statistics.frequencies)
    by_meaning = SentenceScores(work, sentences, is_copy[is_sentence], words, earlier, if_unread)
    parts = [
        (np.flatnonzero(is_sentence), by_meaning),
        (np.flatnonzero(~is_sentence), by_spelling(~is_sentence)),
    ]
    return JoinedScores(work, found, is_copy, parts)


def _foreign_pairs(
    work: Work, options: Options, found: Candidates
) -> tuple[np.ndarray, np.ndarray]:
    """The places of the pairs that the job's model cannot read, and their scores by spelling."""
    # In a table, the names, numbers and dates beside a sentence still say what they did.
    has_other_cells = options.schema and options.schema.places_of(*set(KINDS) - {"text"})
    is_read = options.level == "same" and not has_other_cells and is_list_of_sentences(found.texts)
    if not is_read or not work.scorer.knows_standard_domains:
        return np.empty(0, np.int64), np.empty(0)
    is_foreign = np.array(foreign_sentences(found.texts), bool)
    work.scorer.warn_of_languages(compress(found.texts, is_foreign))
    places = np.flatnonzero(is_foreign[found.pairs].any(axis=1))
    return places, spelling_scores(found.texts, found.pairs[places])


def compare(
    work: Work, options: Options, job: Job, links: Links, answers: Sequence[Answer] = ()
) -> tuple[Comparison, Candidates]:
    """Score the job's pairs once."""
    pipeline = Pipeline(work, options, job)
    compared = pipeline.checked(options, answers, links).comparison()
    return compared, pipeline.candidates


def _labels(answers: Sequence[Answer], candidates: Candidates) -> np.ndarray:
    """The user's answer on each pair, or NaN."""
    labels = np.full(len(candidates.pairs), np.nan)
    numbers = {text: number for number, text in enumerate(candidates.texts)} if answers else {}
    known = [each for each in answers if each.text1 in numbers and each.text2 in numbers]
    if known:
        pairs = np.sort([[numbers[each.text1], numbers[each.text2]] for each in known])
        places = places_among(pairs, candidates.pairs, len(candidates.texts))
        labels[places[places >= 0]] = np.array([each.label for each in known])[places >= 0]
    return labels

"""The pipeline that every job on a list runs: block, score, and check the links that it needs.

A job says which texts are new, which are old, and whether the new ones meet each other:

| job | new | old | within |
|---|---|---|---|
| `dedupe`, `review` | the list | none | yes |
| `--against`, `match` | the list | the other table | no |
| `--index`, `Index.add` | the list | the index | yes |
| `Index.search` | one text | the index | no |
"""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from math import ceil
from typing import Optional, Union

import numpy as np

from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.candidates import (
    Candidates,
    Side,
    nearest_candidates,
    sharing_a_rare_word,
)
from allennlp_dgot.duplicates.blocking.neighbours import distinct_pairs, places_among
from allennlp_dgot.duplicates.blocking.rows import (
    agreeing_in_two_columns,
    blocks_of,
    row_vectors,
    spelled_rows,
    spelling_vectors,
)
from allennlp_dgot.duplicates.blocking.statistics import ListStatistics
from allennlp_dgot.duplicates.blocking.vocabulary import Vocabulary
from allennlp_dgot.duplicates.editing.corrections import Answer
from allennlp_dgot.duplicates.scoring.copies import CopyScores, Spelled
from allennlp_dgot.duplicates.scoring.differences import Differences
from allennlp_dgot.duplicates.scoring.foreign import spelling_scores
from allennlp_dgot.duplicates.scoring.graph import Graph
from allennlp_dgot.duplicates.scoring.row_features import Rows
from allennlp_dgot.duplicates.scoring.row_scores import RowScores
from allennlp_dgot.duplicates.scoring.scores import (
    ColumnEvidence,
    Earlier,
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
from allennlp_dgot.text import foreign_sentences, is_placeholder

logger = logging.getLogger(__name__)

# The cross-encoder can lift a pair that the estimate just misses, so the first round of checks
# looks for links from this share of the threshold.
_FIRST_ROUND_SHARE = 0.6


@dataclass(frozen=True)
class Old:
    """The texts that new ones are compared with."""

    texts: Sequence[str] = ()
    numbers: Mapping[str, int] = field(default_factory=dict)
    """The place of each text."""
    vectors: Optional[np.ndarray] = None
    """None if the texts are still to be encoded."""
    statistics: Optional[ListStatistics] = None
    """None if the texts are still to be counted."""
    earlier: Earlier = Earlier()
    skipped: Collection[int] = ()
    """The places of texts that are to be in no pair."""
    wanted: Collection[int] = ()
    """The places of texts that are to be in the graph even if they are in no pair."""
    searched: Optional[np.ndarray] = None
    """The places of the only texts that may be candidates. None for all."""


@dataclass(frozen=True)
class Job:
    texts: Sequence[str]
    """The new texts, each once."""
    old: Old = Old()
    is_within: bool = True
    both_ways: bool = False
    """Whether each old text also gets candidates of its own."""


@dataclass(frozen=True)
class Comparison:
    """What the pipeline found. In the graph the new texts come first, and then some old ones."""

    graph: Graph
    threshold: float
    old: np.ndarray
    """The place of each old text of the graph among all old texts."""
    evidence: Optional[ColumnEvidence] = None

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
            found = _blocked(work, options, job)
            self._estimates = TopicScores(work, found, options.candidates_for(found.new))
        elif options.compares_spelling:
            spelled = Spelled.of([*job.texts, *job.old.texts], options.level == "near")
            found = _blocked_by_spelling(job, spelled)
            self._estimates = CopyScores(work, found, spelled)
        elif options.compares_columns:
            self._estimates = blocked_rows(work, options, job)
            found = self._estimates.candidates
        elif options.uses_model_scores(work.scorer):
            found = _blocked(work, options, job)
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
            scores = RowScores(self._work, self._estimates, is_copy, labels, self._job.old.earlier)
        scores.settle(*self._foreign)
        return scores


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
    has_other_cells = options.schema and options.schema.places_of("name", "exact", "number", "date")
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


def blocked_for_list_model(
    work: Work, options: Options, job: Job
) -> tuple[Candidates, Vocabulary, ListStatistics]:
    """Candidates without their boilerplate, with the pairs that share a rare word among them."""
    texts, vocabulary = [*job.texts], None
    if job.old.statistics is None:
        texts += job.old.texts
        statistics, vocabulary = ListStatistics(), Vocabulary(texts)
        statistics.update(texts, words=vocabulary)
    else:
        unseen = [text for text in job.texts if text not in job.old.numbers]
        statistics = job.old.statistics.including(unseen)
    if list_traits(work.scorer).is_static:
        options = options.with_fewer_candidates(len(job.texts))
    candidates = _blocked(work, options, job, statistics)
    if vocabulary is None or candidates.texts != texts:
        vocabulary = Vocabulary(candidates.texts)
    coded = sharing_a_rare_word(vocabulary, statistics.frequencies)
    return _with_pairs(job, candidates, coded), vocabulary, statistics


def blocked_rows(work: Work, options: Options, job: Job) -> Rows:
    """Rows that are near as a whole, that share a rare word, or that agree in two columns."""
    schema, is_stored = options.schema, job.old.vectors is not None
    assert schema is not None
    texts = [*job.texts] if is_stored else [*job.texts, *job.old.texts]
    statistics = (job.old.statistics or ListStatistics()).including([])
    if prose := schema.places_of("text"):
        statistics.boilerplate.update(texts)

    def read(texts: Sequence[str]) -> tuple[list[Sequence[str]], Vocabulary]:
        cells = schema.cells(texts)
        for place in prose:
            cells[place] = list(map(statistics.boilerplate.removed_from, cells[place]))
        return cells, Vocabulary(spelled_rows(schema, cells))

    cells, vocabulary = read(texts)
    statistics.frequencies.update(vocabulary)
    vectors = row_vectors(work, schema, cells, spelling_vectors(vocabulary, statistics.frequencies))
    if not is_stored:
        # The weights of the columns are learned from both tables whole.
        stored = vectors[len(job.texts) :]
        job = replace(job, old=replace(job.old, vectors=stored, wanted=range(len(stored))))
    found = _nearest(options, job, Side(job.texts, vectors[: len(job.texts)]), job.old.texts)
    if len(found.texts) != len(texts):
        cells, vocabulary = read(found.texts)
    values = Rows.values_of(schema, cells)
    coded = sharing_a_rare_word(vocabulary, statistics.frequencies)
    agreeing = agreeing_in_two_columns([column.of_row for column in values.values()])
    found = _with_pairs(job, found, np.concatenate([coded, agreeing]))
    if blocks := blocks_of(schema, cells):
        first, second = np.unique(np.array(blocks, object), return_inverse=True)[1][found.pairs.T]
        found = replace(found, pairs=found.pairs[first == second])
    return Rows(schema, found, values, vocabulary, statistics.frequencies)


def _blocked_by_spelling(job: Job, spelled: Spelled) -> Candidates:
    texts, new = [*job.texts, *job.old.texts], len(job.texts)
    no_vectors, no_pairs = np.empty((len(texts), 0)), np.empty((0, 2), np.int64)
    found = Candidates(texts, no_vectors, new, np.arange(len(texts) - new), no_pairs, job.is_within)
    return _with_pairs(job, found, spelled.candidate_pairs(new, job.is_within))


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


def copies(job: Job, candidates: Candidates) -> np.ndarray:
    """For each pair, whether its texts differ at most in case, spacing and Unicode form."""
    first, second = _as_given(job, candidates).keys[candidates.pairs.T]
    return first == second


def _as_given(job: Job, candidates: Candidates) -> Spelled:
    """The candidates' texts with their boilerplate, which is part of an exact copy."""
    old = [job.old.texts[place] for place in candidates.old.tolist()]
    return Spelled.of([*job.texts, *old], is_near=False)


def _blocked(
    work: Work, options: Options, job: Job, statistics: Optional[ListStatistics] = None
) -> Candidates:
    """With `statistics`, the texts lose their boilerplate before they are encoded."""

    def shortened(texts: Sequence[str]) -> list[str]:
        return list(
            texts if statistics is None else map(statistics.boilerplate.removed_from, texts)
        )

    if job.old.vectors is None:
        texts = shortened([*job.texts, *job.old.texts])
        vectors, size = work.vectors(texts), len(job.texts)
        job = replace(job, old=replace(job.old, vectors=vectors[size:]))
        return _nearest(options, job, Side(texts[:size], vectors[:size]), texts[size:])
    texts = shortened(job.texts)
    found = _nearest(options, job, Side(texts, work.vectors(texts)), job.old.texts)
    # A stored vector may date from before its text's footer was known to be one.
    for number, text in enumerate(shortened(found.texts[found.new :]), found.new):
        if text != found.texts[number]:
            found.texts[number], found.vectors[number] = text, work.vectors([text])[0]
    return found


def _nearest(options: Options, job: Job, new: Side, old_texts: Sequence[str]) -> Candidates:
    """The nearest pairs by the texts' vectors, and each new text with an exact copy."""
    assert job.old.vectors is not None
    twins = {
        number: place
        for number, text in enumerate(job.texts)
        if (place := job.old.numbers.get(text)) is not None and place not in job.old.skipped
    }
    found = nearest_candidates(
        new,
        Side(old_texts, job.old.vectors, job.old.searched),
        options.candidates_for(len(job.texts)),
        is_within=job.is_within and options.level == "same",
        both_ways=job.both_ways,
        near_copies=options.candidates is None,
        wanted=[*job.old.wanted, *twins.values()],
        skipped=list(job.old.skipped),
    )
    twin_numbers = found.new + np.searchsorted(found.old, list(twins.values()))
    pairs = [np.stack([np.array(list(twins), int), twin_numbers], axis=1)]
    if options.level == "same":
        pairs.append(_as_given(job, found).candidate_pairs(found.new, job.is_within))
    return _with_pairs(job, found, np.concatenate(pairs))


def _with_pairs(job: Job, candidates: Candidates, more: np.ndarray) -> Candidates:
    """Add those of `more` that the job allows. A placeholder is no duplicate of anything."""
    pairs = distinct_pairs(len(candidates.texts), candidates.pairs, more)
    first_is_new, second_is_new = (pairs < candidates.new).T
    is_allowed = first_is_new & (job.is_within | ~second_is_new)
    is_left_out = np.array([is_placeholder(text) for text in candidates.texts])
    if job.old.searched is not None:
        is_left_out[candidates.new :] |= ~np.isin(candidates.old, job.old.searched)
    return replace(candidates, pairs=pairs[is_allowed & ~is_left_out[pairs].any(axis=1)])

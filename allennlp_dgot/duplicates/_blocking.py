"""The candidate pairs of a job, for each way of scoring them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._job import Job
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.candidates import (
    Candidates,
    Side,
    nearest_candidates,
    sharing_a_rare_word,
)
from allennlp_dgot.duplicates.blocking.neighbours import distinct_pairs
from allennlp_dgot.duplicates.blocking.rows import (
    agreeing_in_two_columns,
    blocks_of,
    row_vectors,
    spelled_rows,
    spelling_vectors,
)
from allennlp_dgot.duplicates.blocking.statistics import ListStatistics
from allennlp_dgot.duplicates.blocking.vocabulary import Vocabulary
from allennlp_dgot.duplicates.scoring.copies import Spelled
from allennlp_dgot.duplicates.scoring.row_comparison import Rows
from allennlp_dgot.inference import list_traits
from allennlp_dgot.text import ADDRESS_KEYS, is_placeholder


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
    candidates = blocked(work, options, job, statistics)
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
    columns = Rows.columns_of(schema, cells, found.vectors)
    coded = sharing_a_rare_word(vocabulary, statistics.frequencies)
    # One address says as much as two other cells, so its column stands twice.
    addresses = [values for values in columns if values.kind in ADDRESS_KEYS]
    agreeing = agreeing_in_two_columns([values.of_row for values in columns + addresses])
    found = _with_pairs(job, found, np.concatenate([coded, agreeing]))
    if blocks := blocks_of(schema, cells):
        first, second = np.unique(np.array(blocks, object), return_inverse=True)[1][found.pairs.T]
        found = replace(found, pairs=found.pairs[first == second])
    return Rows(schema, found, columns, vocabulary, statistics.frequencies)


def blocked_by_address(
    work: Work, options: Options, job: Job, numbers: np.ndarray
) -> tuple[Candidates, np.ndarray]:
    """The usual candidates and those with the same number, and the numbers of their texts."""
    ours, theirs = np.split(numbers, [len(job.texts)])
    wanted = [*job.old.wanted, *np.flatnonzero(np.isin(theirs, ours)).tolist()]
    job = replace(job, old=replace(job.old, wanted=wanted))
    by_rows = options.compares_columns
    found = blocked_rows(work, options, job).candidates if by_rows else blocked(work, options, job)
    numbers = np.concatenate([ours, theirs[found.old]])
    same = Spelled(numbers, None).candidate_pairs(found.new, job.is_within)
    return _with_pairs(job, found, same), numbers


def blocked_by_spelling(job: Job, spelled: Spelled) -> Candidates:
    texts, new = [*job.texts, *job.old.texts], len(job.texts)
    no_vectors, no_pairs = np.empty((len(texts), 0)), np.empty((0, 2), np.int64)
    found = Candidates(texts, no_vectors, new, np.arange(len(texts) - new), no_pairs, job.is_within)
    return _with_pairs(job, found, spelled.candidate_pairs(new, job.is_within))


def copies(job: Job, candidates: Candidates) -> np.ndarray:
    """For each pair, whether its texts differ at most in case, spacing and Unicode form."""
    first, second = _as_given(job, candidates).keys[candidates.pairs.T]
    return first == second


def _as_given(job: Job, candidates: Candidates) -> Spelled:
    """The candidates' texts with their boilerplate, which is part of an exact copy."""
    old = [job.old.texts[place] for place in candidates.old.tolist()]
    return Spelled.of([*job.texts, *old], is_near=False)


def blocked(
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

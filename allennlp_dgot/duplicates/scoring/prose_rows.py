"""Scoring rows that are mostly prose, such as a title with a body, by what they mean."""

from dataclasses import replace
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.candidates import Candidates
from allennlp_dgot.duplicates.blocking.neighbours import cosines
from allennlp_dgot.duplicates.blocking.vocabulary import Vocabulary
from allennlp_dgot.duplicates.scoring.differences import Differences
from allennlp_dgot.duplicates.scoring.row_comparison import Rows
from allennlp_dgot.duplicates.scoring.row_scores import RowScores
from allennlp_dgot.duplicates.scoring.scores import Earlier, JoinedScores, PairScores
from allennlp_dgot.duplicates.scoring.sentences import (
    SentenceScores,
    is_list_of_sentences,
    odds_of_cosines,
    odds_of_margins,
)
from allennlp_dgot.duplicates.scoring.similarities import Values
from allennlp_dgot.inference.runtime import unit

_MOST_WORDS_OF_A_TITLE = 40
# The log-odds of the cosine of a title with its body, chosen on the questions and bug reports of
# docs/lists.md.
_SLOPE, _EVEN_COSINE = 16.6, 0.6


def title_of(rows: Rows) -> Optional[Values]:
    """The shortest column of sentences, if the columns beside the prose only hold categories."""
    prose = [values for values in rows.columns if values.kind == "text"]
    others = [values for values in rows.columns if values.kind != "text"]
    if not prose or any(map(_tells_rows_apart, others)):
        return None
    title = min(prose, key=lambda values: values.mean_words)
    is_title = title.mean_words <= _MOST_WORDS_OF_A_TITLE and is_list_of_sentences(title.cells)
    return title if is_title else None


def _tells_rows_apart(values: Values) -> bool:
    """Categories are few. Their number grows at most with the root of that of the rows."""
    return len(values.keys) > 2 * values.counts.sum() ** 0.5


def prose_scores(
    work: Work,
    rows: Rows,
    title: Values,
    by_columns: RowScores,
    is_copy: np.ndarray,
    earlier: Earlier,
) -> PairScores:
    """The paraphrase model reads the titles. A pair that lacks one keeps its score `by_columns`."""
    found, evidence = rows.candidates, by_columns.evidence()
    has_titles = (title.of_row[found.pairs] >= 0).all(axis=1)
    if evidence is None or not has_titles.any():
        return by_columns
    texts = np.array([*title.cells, "?"], object)[title.of_row].tolist()
    titles = replace(found, texts=texts, vectors=_of_rows(title), pairs=found.pairs[has_titles])
    odds = _odds_of_prose(rows, title, titles)
    for values, weights in zip(rows.columns, evidence.weights.values(), strict=True):
        if values.kind != "text":
            # Near rows mostly share their category, so only another one tells anything.
            odds += weights[has_titles].clip(max=0)
    words = Differences(texts, Vocabulary(texts), title.frequencies)
    by_meaning = SentenceScores(work, titles, is_copy[has_titles], words, earlier, odds=odds)
    parts = [(np.arange(len(has_titles)), by_columns), (np.flatnonzero(has_titles), by_meaning)]
    return JoinedScores(work, found, is_copy, parts)


def _of_rows(values: Values) -> np.ndarray:
    """The encoder's vector of each row's cell, which is 0 for an empty one."""
    assert values.vectors is not None
    return np.pad(values.vectors, ((0, 1), (0, 0)))[values.of_row]


def _odds_of_prose(rows: Rows, title: Values, titles: Candidates) -> np.ndarray:
    """From the titles with their bodies, or from the titles alone where a body is missing."""
    bodies = [values for values in rows.columns if values.kind == "text" and values is not title]
    of_bodies = unit(sum(map(_of_rows, bodies), start=0 * titles.vectors))
    has_bodies = (np.abs(of_bodies).sum(axis=1) > 0)[titles.pairs].all(axis=1)
    alone = cosines(titles.vectors, titles.pairs)
    alike = np.where(has_bodies, cosines(unit(titles.vectors + of_bodies), titles.pairs), alone)
    odds = np.where(has_bodies, _SLOPE * (alike - _EVEN_COSINE), odds_of_cosines(alone))
    return odds + odds_of_margins(titles, alike)

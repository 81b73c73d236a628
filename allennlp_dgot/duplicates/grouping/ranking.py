"""The best candidates of each new text, for a search."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from allennlp_dgot.duplicates._job import Job
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import Comparison, compare
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.neighbours import cosines
from allennlp_dgot.duplicates.scoring.list_model import logit

# Among pairs that the model refuses, the cosine is the better guide to what a person would call a
# duplicate. The weight was chosen on half the questions and bug reports that have one.
_WEIGHT_OF_ODDS = 0.02


class Candidate(NamedTuple):
    place: int
    """That of the text among all old ones."""
    score: float


def ranked_candidates(
    work: Work, options: Options, job: Job, k: int
) -> tuple[dict[int, list[Candidate]], float]:
    """For each new text its duplicates by their score, and then the others by their nearness.

    The threshold comes with them.
    """
    compared, candidates = compare(work, options, job, lambda so_far: _duplicates(so_far, k))
    pairs, scores = compared.graph.pairs, compared.graph.scores
    nearness = cosines(candidates.vectors, pairs)
    if options.schema and options.schema.places_of("text"):
        # An encoder makes more of a title and its body together than of each alone.
        nearness = (nearness + 2 * cosines(work.vectors(candidates.texts), pairs)) / 3
    nearness = nearness + _WEIGHT_OF_ODDS * logit(scores)
    order = np.lexsort((-nearness, -scores * (scores >= np.float32(compared.threshold))))
    places = compared.old[pairs[order, 1] - candidates.new].tolist()
    ranked = defaultdict(list)
    for text, place, score in zip(pairs[order, 0].tolist(), places, scores[order], strict=True):
        ranked[text].append(Candidate(place, float(score)))
    return ranked, compared.threshold


def _duplicates(compared: Comparison, k: int) -> np.ndarray:
    """The places of the best pairs that reach the threshold, `k` for each new text on average."""
    return compared.graph.reaching(compared.threshold)[
        : k * (compared.graph.size - len(compared.old))
    ]

"""How a pair stands among all the scored pairs of its table, which calibrates its score there."""

import numpy as np

from allennlp_dgot.duplicates.scoring.overlap import Features
from allennlp_dgot.statistics import logit, sigmoid

# In log-odds, the width of the bands in which pairs are counted.
_BAND = 2
# Weaker links, and the links of larger crowds, are left out of the search for shared partners.
_LOWEST_LINK, _MOST_LINKS = 0.05, 300


def standing(size: int, new: int, is_within: bool, pairs: np.ndarray, odds: np.ndarray) -> Features:
    """Pairs of two entities grow commoner as the score falls, and duplicates grow rarer.

    The first `new` of the `size` rows are those whose duplicates are looked for.
    """
    scores = sigmoid(odds)
    ranked = np.sort(odds)
    lower, low, high, higher = (
        np.searchsorted(ranked, odds + _BAND * step) for step in (-1.5, -0.5, 0.5, 1.5)
    )
    below, beside, above = low - lower + 1, high - low, len(odds) - high + 1
    best = np.zeros(size)
    np.maximum.at(best, pairs.ravel(), scores.repeat(2))
    share = (best[:new].sum() + 0.5) / (new + 3)
    return {
        "slope": np.log(below / beside),
        "upper_slope": np.log(beside / (higher - high + 1)),
        "beside_over_above": np.log(beside / above),
        "share": np.full(len(odds), logit(share)),
        "share_across": np.full(len(odds), logit(share) * (not is_within)),
        **_shared_partners(size, pairs, scores),
    }


def _shared_partners(size: int, pairs: np.ndarray, scores: np.ndarray) -> Features:
    """Two rows of one entity have the same other duplicates."""
    from scipy.sparse import csr_array

    is_link = scores >= _LOWEST_LINK
    is_link &= (np.bincount(pairs[is_link].ravel(), minlength=size)[pairs] <= _MOST_LINKS).all(1)
    links = csr_array((scores[is_link], pairs[is_link].T), (size, size))
    links = links + links.T
    shared = np.asarray((links @ links)[pairs[:, 0], pairs[:, 1]]).ravel()
    others = (links.sum(axis=1)[pairs] - (scores * is_link)[:, None]).clip(min=0)
    fewer, more = others.min(axis=1), others.max(axis=1)
    return {
        "shared_of_fewer": shared / (fewer + 0.3),
        "shared_of_more": shared / (more + 0.3),
        "fewer_unshared": fewer - shared,
        "more_unshared": more - shared,
    }

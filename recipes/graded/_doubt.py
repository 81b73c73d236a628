"""Fitting what lets `accurate` read with its large networks only the pairs that are in doubt."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from more_itertools import chunked

from allennlp_dgot.inputs import Pair
from recipes.graded._lessons import GRADED_OUTPUTS

_QUICK = *GRADED_OUTPUTS, "cosine", "constant"
# The slow judgements. Past these log-odds their terms hardly change, so the fit need not follow.
_SLOW = {"stsb": 3, "nli": 8}
# The large networks read a pair whose estimated log-odds lie in this range. On validation pairs it
# changed at most one decision in 400, and a narrower one began to cost AUROC.
_LOWEST_ODDS, _HIGHEST_ODDS = -2.5, 2.0
# Surer scores than these would pull the estimate away from the pairs near the threshold.
_SUREST_ODDS = 6


@torch.no_grad()
def fitted_doubt(model: Any, pairs: Sequence[Pair]) -> dict[str, Any]:
    """The keys `doubt` and `stand_ins` of a model's backbone, by least squares."""
    parts = []
    for some in chunked(pairs, 512):
        one, other = model.backbone([pair.text1 for pair in some], [pair.text2 for pair in some])
        cosines = torch.cosine_similarity(one.summary, other.summary)
        odds = model.head(one, other).score.logit().clamp(-_SUREST_ODDS, _SUREST_ODDS)
        parts.append({**one.judgements, "cosine": cosines, "constant": 1 + 0 * odds, "odds": odds})
    known = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    is_read = known["cosine"] >= model.backbone.min_cosine
    quick = np.stack([known[name][is_read] for name in _QUICK], axis=1).astype(float)

    def linear(values: np.ndarray) -> dict[str, float]:
        weights, *_ = np.linalg.lstsq(quick, values[is_read], rcond=None)
        return dict(zip(_QUICK, weights.round(3).tolist(), strict=True))

    middle, reach = (_HIGHEST_ODDS + _LOWEST_ODDS) / 2, (_HIGHEST_ODDS - _LOWEST_ODDS) / 2
    return {
        "doubt": linear((known["odds"] - middle) / reach),
        "stand_ins": {name: linear(known[name].clip(max=top)) for name, top in _SLOW.items()},
    }

"""Scoring a list of telephone numbers, e-mail addresses or URLs, which no model judges."""

from collections.abc import Sequence
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates._schema import KINDS, Schema
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.candidates import Candidates
from allennlp_dgot.duplicates.blocking.rows import blocks_of
from allennlp_dgot.duplicates.scoring.graph import Linkage
from allennlp_dgot.duplicates.scoring.scores import PairScores
from allennlp_dgot.text import ADDRESS_KEYS, address_kind, is_placeholder

_SAMPLED_TEXTS = 250


def address_numbers(
    schema: Optional[Schema], new: Sequence[str], old: Sequence[str]
) -> Optional[np.ndarray]:
    """If the texts are only addresses, a number for each that is equal for one address."""
    if schema is None:
        samples = (own[:: len(own) // _SAMPLED_TEXTS + 1] for own in (new, old))
        kind = address_kind([text for own in samples for text in own if not is_placeholder(text)])
    else:
        kind = schema.columns[0].kind if len(schema.places_of(*KINDS)) == 1 else None
    if kind not in ADDRESS_KEYS:
        return None
    texts = [*new, *old]
    cells = [texts] if schema is None else schema.cells(texts)
    keys = ADDRESS_KEYS[kind](cells[0])
    if schema is not None and len(cells) > 1:
        keys = [repr(own) for own in zip(keys, blocks_of(schema, cells), strict=True)]
    return np.unique(np.array(keys, object), return_inverse=True)[1]


class AddressScores(PairScores):
    """Two addresses are the same or not. One that is a character apart is another's."""

    threshold = 0.5
    _linkage = Linkage.SINGLE

    def __init__(
        self, work: Work, candidates: Candidates, is_copy: np.ndarray, numbers: np.ndarray
    ) -> None:
        first, second = numbers[candidates.pairs.T]
        super().__init__(work, candidates, is_copy & (first == second))
        self._scores, self._is_checked[:] = (first == second).astype(float), True

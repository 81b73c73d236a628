"""A job on a list.

It says which texts are new, which are old, and whether the new ones meet each other:

| job | new | old | within |
|---|---|---|---|
| `dedupe`, `review` | the list | none | yes |
| `--against`, `match` | the list | the other table | no |
| `--index`, `Index.add` | the list | the index | yes |
| `Index.search` | one text | the index | no |
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Optional

import numpy as np

from allennlp_dgot.duplicates.blocking.statistics import ListStatistics
from allennlp_dgot.duplicates.scoring.scores import (
    Earlier,
)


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

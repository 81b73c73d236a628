"""The list model: from a pair's features to the probability that its rows are the same.

It is a cascade of two small ensembles of boosted trees. `screen` sees the cheap features of every
candidate, and `align` also the word alignment, for the pairs that pass.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from allennlp_dgot._files import read_versioned, write_text
from allennlp_dgot.duplicates.blocking.neighbours import in_parts
from allennlp_dgot.duplicates.scoring.overlap import Features
from allennlp_dgot.inference.runtime import in_threads
from allennlp_dgot.statistics import sigmoid

_FORMAT_VERSION = 2
_ROWS_AT_A_TIME = 1024
PLAIN_CASES = ("same_words", "contrast")
"""Features that say the same in any list, and so have weights of their own in a calibration."""
_LEADS = ("first_lead", "second_lead")
# A rival whose log-odds are this far behind is as good as none.
_MOST_LEAD = 4


def logit(scores: Any) -> np.ndarray:
    """It clips less than `statistics.logit`, so that a copy stays ahead of a score of 0.9999."""
    scores = np.clip(np.asarray(scores, float), 1e-6, 1 - 1e-6)
    return np.log(scores / (1 - scores))


@dataclass(frozen=True)
class Trees:
    """Complete binary trees of one depth, in which node n has the children 2n + 1 and 2n + 2."""

    features: list[str]
    columns: np.ndarray
    """The feature that each inner node tests. Shape: (trees, inner nodes)"""
    thresholds: np.ndarray
    """A value above the threshold goes to the second child. Shape: (trees, inner nodes)"""
    leaves: np.ndarray
    """Shape: (trees, inner nodes + 1)"""

    def odds(self, features: Features) -> np.ndarray:
        """The log-odds of each pair, which is the sum of the leaves that it reaches."""
        table = np.stack([features[name] for name in self.features], axis=1, dtype=np.float32)
        return np.concatenate(
            [np.empty(0), *in_threads(self._odds, in_parts(table, _ROWS_AT_A_TIME))]
        )

    def _odds(self, table: np.ndarray) -> np.ndarray:
        trees, inner = self.columns.shape
        row_starts = np.arange(0, table.size, table.shape[1])[:, None]
        tree_starts = np.arange(trees) * inner
        # Shape: (rows, trees)
        nodes = np.zeros((len(table), trees), np.intp)
        for _ in range(inner.bit_length()):
            places = tree_starts + nodes
            values = table.take(row_starts + self.columns.take(places))
            nodes = 2 * nodes + 1 + (values > self.thresholds.take(places))
        return self.leaves.take(tree_starts + np.arange(trees) + nodes - inner).sum(axis=1)


@dataclass(frozen=True)
class Stage:
    trees: Trees
    calibration: dict[str, float]
    """The weights of `calibration_terms`, fitted on lists that the trees had not seen."""

    def probabilities(self, odds: np.ndarray, context: Features) -> np.ndarray:
        terms = calibration_terms(odds, context)
        weighted = (weight * terms[name] for name, weight in self.calibration.items())
        return sigmoid(sum(weighted, start=np.zeros(len(odds))))


def calibration_terms(odds: np.ndarray, context: Features) -> Features:
    """The terms of a logistic regression from the trees' log-odds to a probability.

    Bayes' rule adds the list's prior log-odds to those of a pair, and the fit says how much. Texts
    with the same words are duplicates however few others are. Where one table is looked up in
    another, a row has few partners, so a pair's lead over its rivals counts too.
    """
    same_words, is_within = context["same_words"], context["is_within"]
    common = {
        "constant": np.ones(len(odds)),
        "odds": odds,
        "odds_for": odds.clip(min=0),
        "prior": context["prior"] * (1 - same_words),
        **{name: context[name] for name in PLAIN_CASES},
    }
    leads = {name: context[name].clip(-_MOST_LEAD, _MOST_LEAD) for name in _LEADS}
    return {
        **{f"within {name}": term * is_within for name, term in common.items()},
        **{f"across {name}": term * (1 - is_within) for name, term in (common | leads).items()},
    }


@dataclass(frozen=True)
class ListModel:
    screen: Trees
    align: Stage

    def save(self, path: Path) -> None:
        parts = asdict(self)
        stored = {"format_version": _FORMAT_VERSION, "fingerprint": _fingerprint(parts), **parts}
        write_text(path, _as_json(stored) + "\n")

    @classmethod
    @lru_cache(maxsize=8)
    def load(cls, path: Path) -> "ListModel":
        """Version 1 has a third stage, which nothing reads."""

        def build(fingerprint: str, **parts: Any) -> "ListModel":
            if _fingerprint(parts) != fingerprint:
                raise ValueError
            align = Stage(_trees(parts["align"]["trees"]), parts["align"]["calibration"])
            return cls(_trees(parts["screen"]), align)

        remedy = "copy it again, or delete it to use the default one"
        return read_versioned(path, _FORMAT_VERSION, build, "whole list model", remedy)


def _fingerprint(parts: Mapping[str, Any]) -> str:
    return hashlib.sha256(_as_json(parts).encode()).hexdigest()


def _as_json(parts: Mapping[str, Any]) -> str:
    return json.dumps(parts, default=np.ndarray.tolist, separators=(",", ":"))


def _trees(stored: Mapping[str, Any]) -> Trees:
    arrays = (np.array(stored[name]) for name in ("columns", "thresholds", "leaves"))
    return Trees(stored["features"], *arrays)

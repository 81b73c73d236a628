"""The row model: from the features of a pair of rows to the log-odds that they are the same.

Each stage is a monotone min-max network (Sill 1998). A pair must pass every one of some tests, such
as being alike enough and being no relatives, and passes a test in any one of some ways.
"""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from allennlp_dgot._files import write_text
from allennlp_dgot.duplicates.blocking.neighbours import in_parts
from allennlp_dgot.duplicates.scoring.overlap import Features
from allennlp_dgot.duplicates.scoring.row_features import RowFeatures
from allennlp_dgot.inference.runtime import READY_DIRECTORY, in_threads

ROW_MODEL = READY_DIRECTORY / "row_model.json"
_FORMAT_VERSION = 2
# No exponential of such log-odds overflows in float32.
_MOST_ODDS = 60


@dataclass(frozen=True)
class Network:
    """The mean log-odds of some members, which differ only in where their fit began."""

    features: list[str]
    scales: np.ndarray
    """A feature is divided by its scale, and the inverse hyperbolic sine then tames its tails."""
    weights: np.ndarray
    """Shape: (features, members, tests, ways)"""
    biases: np.ndarray
    """Shape: (members, tests, ways)"""

    def odds(self, features: Features) -> np.ndarray:
        table = np.stack([features[name] for name in self.features], axis=1, dtype=np.float32)
        return np.concatenate(in_threads(self._odds, in_parts(table)), dtype=float)

    def _odds(self, table: np.ndarray) -> np.ndarray:
        ways = np.tensordot(np.arcsinh(table / self.scales), self.weights, 1) + self.biases
        odds_of_tests = np.exp(ways.clip(-_MOST_ODDS, _MOST_ODDS)).sum(axis=3)
        return -np.log((1 / odds_of_tests).sum(axis=2)).mean(axis=1)


@dataclass(frozen=True)
class RowModel:
    stages: list[Network]

    def odds(self, features: RowFeatures) -> np.ndarray:
        odds = self.stages[0].odds(features.first)
        for stage in self.stages[1:]:
            odds = stage.odds(features.later(odds))
        return odds

    def save(self, path: Path) -> None:
        stored = {"format_version": _FORMAT_VERSION, **asdict(self)}
        text = json.dumps(stored, default=lambda array: array.astype(float).round(4).tolist())
        write_text(path, text + "\n")

    @classmethod
    @cache
    def load(cls, path: Path) -> "RowModel":
        stages = json.loads(path.read_bytes())["stages"]
        arrays = ("scales", "weights", "biases")
        return cls([Network(s["features"], *(np.array(s[k], "f") for k in arrays)) for s in stages])

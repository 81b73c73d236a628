"""A model that a benchmark has trained, or trains now."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Optional

import numpy as np
from allennlp.common.util import import_module_and_submodules
from filelock import FileLock

import allennlp_dgot.plugin  # noqa: F401
from allennlp_dgot._cache import through_cache
from allennlp_dgot._configs import Config
from allennlp_dgot._trust import trust_own
from allennlp_dgot.corpora.vectors import VectorTable
from allennlp_dgot.experiments._model_configs import relocated
from allennlp_dgot.gapx import PART_OUTPUTS, pairs_key
from allennlp_dgot.inference import Scorer, load
from allennlp_dgot.inputs import Pair
from allennlp_dgot.training import train_once


class TrainedModel:
    """The model of `config`, trained in `directory` unless that was done before."""

    def __init__(
        self, config: Config, data: Path, directory: Path, device: int, packages: Sequence[str]
    ) -> None:
        for package in packages:
            import_module_and_submodules(package)
        directory.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(directory.with_suffix(".lock")):
            summary = train_once(relocated(config, data), directory, device)
            _link_vectors(directory, data / "vectors.npz")
        self.summary: dict[str, Any] = {**summary, "folder": directory.name}
        if "precision" in config["model"]:
            self.summary["precision"] = config["model"]["precision"]
        self._directory, self._device = directory, device

    @cached_property
    def scorer(self) -> Scorer:
        trust_own(self._directory)
        scorer = load(self._directory, device=self._device)
        # The warning about other languages advises someone who chose a model for their own texts.
        scorer.knows_standard_domains = False
        return scorer

    @property
    def threshold(self) -> Optional[float]:
        return getattr(self.scorer.model, "threshold", None)

    def numbers(self, pairs: Sequence[Pair]) -> dict[str, np.ndarray]:
        """The outputs that GAPX's rules read. They are cached, for every variant to use."""

        def compute(_keys: Sequence[str]) -> list[np.ndarray]:
            arrays = self.scorer.arrays(pairs, PART_OUTPUTS)
            columns = [(key, array.dtype, array.shape[1:]) for key, array in arrays.items()]
            return [np.rec.fromarrays(list(arrays.values()), dtype=np.dtype(columns))]

        # Two trainings of one config differ in their rounding, so the time tells them apart.
        name = f"{self._directory.name} of {(self._directory / 'best.th').stat().st_mtime_ns}"
        with FileLock(self._directory.with_suffix(".lock")):
            [table] = through_cache(name, [pairs_key(pairs)], compute)
        return {key: table[key] for key in table.dtype.names or ()}


def _link_vectors(directory: Path, table: Path) -> None:
    """Where the embedder could make no hard link, each run would keep a copy of the table."""
    stored = directory / "word_vectors.npz"
    if not table.exists() or not os.path.lexists(stored):
        return
    if stored.is_symlink() or _is_copy(stored, table):
        link = directory / "link"
        # Where links cannot be made, the copy stays.
        with suppress(OSError):
            link.symlink_to(table)
            link.replace(stored)


def _is_copy(stored: Path, table: Path) -> bool:
    is_equal = VectorTable.describe(stored) == VectorTable.describe(table)
    return is_equal and not stored.samefile(table)

"""A model that a benchmark has trained, or trains now."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Optional

import numpy as np
from allennlp.common.util import import_module_and_submodules
from allennlp.models.archival import load_archive
from filelock import FileLock

import allennlp_dgot.plugin  # noqa: F401
from allennlp_dgot._files import replacing
from allennlp_dgot.corpora import Pair
from allennlp_dgot.experiments._data import pairs_key
from allennlp_dgot.experiments._model_configs import Config, relocated
from allennlp_dgot.inference._scorer import Scorer
from allennlp_dgot.models.gapx import PART_OUTPUTS
from allennlp_dgot.training._run_config import train_once
from allennlp_dgot.vectors import VectorTable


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
        self._directory, self._device = directory, device

    @cached_property
    def scorer(self) -> Scorer:
        archive = load_archive(self._directory, cuda_device=self._device)
        return Scorer(archive.model, archive.validation_dataset_reader)

    @property
    def threshold(self) -> Optional[float]:
        return getattr(self.scorer.model, "threshold", None)

    def numbers(self, pairs: Sequence[Pair]) -> dict[str, np.ndarray]:
        """The outputs that GAPX's rules read. They stay on disk, for every variant to use."""
        path = self._directory / "numbers" / f"{pairs_key(pairs)}.npz"
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                with replacing(path) as temporary:
                    np.savez(temporary, **self.scorer.arrays(pairs, PART_OUTPUTS))  # type: ignore[arg-type]
        with np.load(path) as stored:
            return dict(stored)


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

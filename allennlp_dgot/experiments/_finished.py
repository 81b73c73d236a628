"""Models that a benchmark takes as they are: archives and model folders."""

import json
import logging
import tarfile
import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from allennlp_dgot._configs import WITHOUT_GRADIENTS, Config, fingerprint
from allennlp_dgot._files import sha256
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import is_model_folder

logger = logging.getLogger(__name__)

FINISHED = "finished"

_ENDINGS = (".tar.gz", ".tgz", ".tar")


def is_finished(choice: str) -> bool:
    return is_model_folder(choice) or (choice.endswith(_ENDINGS) and Path(choice).is_file())


def finished_name(choice: str) -> str:
    """The ending keeps it apart from a config that is trained anew in each fold."""
    path = Path(choice).resolve()
    if path.is_dir():
        return f"{path.name}_folder"
    stem = path.name.removesuffix(".gz").rpartition(".")[0]
    return f"{path.parent.name if stem == 'model' else stem}_archive"


def has_seen(choice: str, domain: str) -> bool:
    """Whether `choice` is an archive that was trained on `domain`. A model folder does not say."""
    return is_finished(choice) and Path(choice).is_file() and domain in _trained_on(Path(choice))


def finished_config(choice: str, heldout: str, sources: Sequence[str]) -> Config:
    """It says that only a threshold is fitted, and changes when the model's files do."""
    path = Path(choice).resolve()
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    if path.is_file() and (seen := _trained_on(path) - set(sources)):
        logger.warning(
            "%s was trained on %s, which is no source in the fold %s; its figures there may not "
            "be held-out ones.",
            choice,
            ", ".join(sorted(seen)),
            heldout,
        )
    checksums = [_checksum(file, file.stat().st_mtime_ns) for file in files]
    return {
        "model": {"type": FINISHED, "path": str(path), "sha256": fingerprint(checksums)},
        "dataset_reader": {},
        "trainer": {"type": WITHOUT_GRADIENTS[0]},
    }


@lru_cache
def _checksum(file: Path, _changed: int) -> str:
    return sha256(file)


def _trained_on(archive: Path) -> set[str]:
    """The folders of its training files, which `dgot prepare` names after their domains."""
    try:
        with tarfile.open(archive) as members:
            stored = next(each for each in members if Path(each.name).name == "config.json")
            paths = json.load(members.extractfile(stored)).get("train_data_path")  # type: ignore[arg-type]
    except (tarfile.TarError, zlib.error, EOFError, OSError, StopIteration, ValueError):
        raise InputError(
            "not a whole model archive; give the model.tar.gz of `allennlp train`", archive
        ) from None
    listed = paths.values() if isinstance(paths, dict) else paths or ()
    return {
        Path(path).parent.name or path for path in ([paths] if isinstance(paths, str) else listed)
    }

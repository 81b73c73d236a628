"""The steps of AllenNLP's `load_archive` that must check what they open."""

import json
import pickle
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from allennlp.common import Params
from allennlp.common.file_utils import cached_path
from allennlp.common.meta import META_NAME, Meta
from allennlp.models.archival import CONFIG_NAME, _load_dataset_readers, get_weights_path
from allennlp.nn import util

from allennlp_dgot._files import PathLike, errors_naming
from allennlp_dgot._trust import (
    check_links,
    check_torch,
    is_inner_path,
    is_trusted,
    record_unpacking,
    refusal,
)
from allennlp_dgot.archives._config import check_config
from allennlp_dgot.errors import InputError

_NOT_WHOLE = "not a whole model archive; give the model.tar.gz of `allennlp train`"
_read_state_dict = util.read_state_dict


def checked_path(name: PathLike) -> str:
    """The first step. A training's folder is checked here, and a file when it is unpacked."""
    path = cached_path(name)
    if Path(path).is_dir() and not is_trusted(path):
        _check_folder(Path(path))
    return path


@contextmanager
def extracted_archive(archive: PathLike, cleanup: bool = True) -> Iterator[str]:
    """A temporary folder with the archive's files. An error always removes it."""
    with ExitStack() as removal:
        folder = tempfile.mkdtemp()
        removal.callback(shutil.rmtree, folder, ignore_errors=True)
        record_unpacking(archive, folder)
        try:
            with errors_naming(tempfile.gettempdir(), folder):
                _unpack(archive, Path(folder))
        except (tarfile.TarError, EOFError, zlib.error, KeyError) as error:
            raise InputError(_NOT_WHOLE, archive) from error
        if not is_trusted(archive):
            _check_folder(Path(folder), archive)
        yield folder
        if not cleanup:
            removal.pop_all()


def load_dataset_readers(config: Params, folder: PathLike) -> Any:
    """Many of AllenNLP's readers would have pip install a spaCy pipeline that they miss."""

    def refuse(pipeline: str) -> None:
        raise refusal(f"its reader needs `python -m spacy download {pipeline}`", folder)

    if is_trusted(folder):
        return _load_dataset_readers(config, folder)
    with patch("allennlp.common.util.spacy_download", refuse):
        return _load_dataset_readers(config, folder)


def read_state_dict(path: PathLike, *args: Any, cuda_device: int = -1, **options: Any) -> Any:
    """Trusted weights may be any pickle, though current torch reads only tensors by default."""
    try:
        return _read_state_dict(path, *args, cuda_device=cuda_device, **options)
    except pickle.UnpicklingError:
        if args or options or not is_trusted(path):
            raise
        return torch.load(path, map_location=util.device_mapping(cuda_device), weights_only=False)


def _unpack(archive: PathLike, folder: Path) -> None:
    with tarfile.open(archive, "r:gz") as members:
        if is_trusted(archive):
            members.extractall(folder)
            return
        # Only contents are copied, so no link, device, owner or mode reaches the disk. A hard
        # link is how tar stores one file under two names, and is read from within the archive.
        for member in members:
            is_plain = member.isdir() or member.isfile() or member.islnk()
            if not (is_plain and is_inner_path(member.name)):
                raise refusal(f"{member.name!r} is not a plain file inside the archive", archive)
            target = folder / member.name
            if (content := members.extractfile(member)) is None:
                target.mkdir(parents=True, exist_ok=True)
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            with open(target, "wb") as copy:
                shutil.copyfileobj(content, copy)


def _check_folder(folder: Path, archive: PathLike = "") -> None:
    """`archive` is the file that was unpacked into `folder`, if any."""
    # AllenNLP would take a file named vocabulary for another archive, and unpack it.
    if not ((folder / CONFIG_NAME).is_file() and (folder / "vocabulary").is_dir()):
        raise InputError(_NOT_WHOLE, archive or folder)
    check_links(folder)
    try:
        if (folder / META_NAME).exists():
            Meta.from_path(folder / META_NAME)
    except (ValueError, TypeError) as error:
        raise InputError(f"its {META_NAME} is damaged; copy it again", archive or folder) from error
    # AllenNLP runs the config as Jsonnet. Plain JSON then means only itself.
    try:
        config = json.loads((folder / CONFIG_NAME).read_text(encoding="utf-8"))
    except ValueError as error:
        raise refusal(f"its {CONFIG_NAME} is not plain JSON", folder) from error
    if not (isinstance(config, dict) and config.get("model") and config.get("dataset_reader")):
        raise InputError(_NOT_WHOLE, archive or folder)
    _check_weights(folder)
    check_config(config, folder)


def _check_weights(folder: Path) -> None:
    """AllenNLP leaves `weights_only` to torch's default, which the environment can switch off."""
    check_torch(torch.__version__, folder)
    weights = Path(get_weights_path(folder))
    # An unfinished training has none, and is opened with --weights-file.
    if not weights.exists():
        return
    try:
        # On this device no tensor's numbers are read.
        torch.load(weights, map_location="meta", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError) as error:
        raise refusal(f"{weights.name} is damaged, or holds more than tensors", folder) from error

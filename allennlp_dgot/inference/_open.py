"""From a model's name or path to its backend."""

import os
import re
import warnings
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from allennlp_dgot._files import PathLike
from allennlp_dgot._trust import check_links, is_trusted
from allennlp_dgot.errors import InputError, needing_full_install
from allennlp_dgot.inference._adapted import ADAPTED, AdaptedBackend
from allennlp_dgot.inference._backend import Backend
from allennlp_dgot.inference.runtime import (
    DESCRIPTION,
    READY_DIRECTORY,
    FolderBackend,
    pinned_revision,
)

READY_MODELS = {
    "fast": "fast@4",
    "accurate": "accurate@4",
    "multilingual": "multilingual@1",
    "tiny": "tiny@1",
    "fast@4": "fast@4",
    "accurate@4": "accurate@4",
    "fast@3": "fast@3",
    "accurate@3": "accurate@3",
    "fast@2": "fast@2",
    "accurate@2": "accurate@2",
    "multilingual@1": "multilingual@1",
    "tiny@1": "tiny@1",
    "fast@1": "fast@1",
    "accurate@1": "accurate@1",
}
"""Each name, with the folder in the package that it stands for."""

# These need torch, and are imported when one is asked for.
_ON_TORCH = {
    "archive": "allennlp_dgot.predictors:ArchiveBackend.open",
    "recipe": "allennlp_dgot.predictors:ArchiveBackend.of_recipe",
    "hub": "allennlp_dgot.predictors:HubBackend",
}
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+(?<!\.gz)(@[\w.-]+)?")


def is_model_folder(path: PathLike) -> bool:
    return any(os.path.isfile(Path(path, name)) for name in (DESCRIPTION, ADAPTED))


def open_backend(name: str, device: int = -1, on_torch: bool = False) -> Backend:
    """`on_torch` opens a ready model as the AllenNLP model that it was exported from."""
    path = READY_DIRECTORY / READY_MODELS[name] if name in READY_MODELS else Path(name)
    if name in READY_MODELS and (on_torch or device >= 0):
        return _on_torch("recipe", path, device)
    if is_model_folder(path):
        if device >= 0:
            raise InputError("a model folder runs on the CPU; give its archive for a GPU", name)
        if name not in READY_MODELS and not is_trusted(path):
            check_links(path)
        return AdaptedBackend.open(path) if (path / ADAPTED).exists() else FolderBackend(path)
    if path.exists():
        is_pretrained = (path / "config.json").exists() and not (path / "vocabulary").exists()
        return _on_torch("hub" if is_pretrained else "archive", name, device)
    if pinned_revision(f"sentence-transformers/{name}") and "@" not in name:
        name = f"sentence-transformers/{name}"
    if _HUB_NAME.fullmatch(name) and not os.path.isdir(name.partition("/")[0]):
        return _on_torch("hub", name, device)
    ready = ", ".join(each for each in READY_MODELS if "@" not in each)
    raise InputError(
        f"no such model; give {ready}, a model folder, an archive, or OWNER/NAME on huggingface.co",
        name,
    )


def _on_torch(kind: str, source: Any, device: int) -> Backend:
    # Importing AllenNLP's dependencies warns of things that no user can mend.
    with needing_full_install(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import_module("allennlp_dgot.plugin")
        open_it = resolve_name(_ON_TORCH[kind])
    cuda = import_module("torch.cuda")
    if device >= 0 and not (cuda.is_available() and device < cuda.device_count()):
        raise InputError(f"there is no GPU {device} here; use the CPU")
    return open_it(source, device)

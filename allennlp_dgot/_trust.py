"""Which model files may do more than the checks allow. The user lists them in `DGOT_TRUST`."""

import os
import shlex
from pathlib import Path, PureWindowsPath
from typing import Any

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError

TRUST_VARIABLE = "DGOT_TRUST"

_own_folders: set[Path] = set()
_archives_by_folder: dict[Path, PathLike] = {}


def trust_own(folder: PathLike) -> None:
    """For a folder of training that this program makes itself."""
    _own_folders.add(Path(folder).resolve())


def record_unpacking(archive: PathLike, folder: PathLike) -> None:
    """What lies in `folder`, such as a nested archive, is then trusted or refused as `archive`."""
    _archives_by_folder[Path(folder).resolve()] = _as_given(archive)


def _as_given(model: PathLike) -> PathLike:
    path = Path(model).resolve()
    for folder in (path, *path.parents):
        if folder in _archives_by_folder:
            return _archives_by_folder[folder]
    return model


def is_trusted(model: PathLike) -> bool:
    """Whether the user has listed this path or hub name, or a folder above the path."""
    model = _as_given(model)
    listed = [entry for entry in os.environ.get(TRUST_VARIABLE, "").split(os.pathsep) if entry]
    if not os.path.exists(model):
        return os.fspath(model) in listed
    trusted = [*_own_folders, *(Path(entry).resolve() for entry in listed)]
    return any(Path(model).resolve().is_relative_to(each) for each in trusted)


def refusal(cause: str, model: PathLike) -> InputError:
    given = os.fspath(_as_given(model))
    remedy = f"if you trust this model as you would a program, set {TRUST_VARIABLE}="
    return InputError(f"{cause}; {remedy}{shlex.quote(given)}", given)


def is_inner_path(name: Any) -> bool:
    """Whether `name`, joined to any folder on any system, stays in that folder."""
    if not isinstance(name, str):
        return False
    # Windows knows both separators, and drives too.
    path = PureWindowsPath(name)
    return not path.anchor and ".." not in path.parts


def check_links(folder: Path) -> None:
    """Allow only plain files and folders, and links to those that lie inside `folder`."""
    allowed = [folder.resolve()]
    # In the hub's cache, each file of a model is a link to a blob of its repository.
    if allowed[0].parent.name == "snapshots":
        allowed.append(allowed[0].parents[1] / "blobs")
    for path in folder.rglob("*"):
        target = Path(os.path.realpath(path))
        name = path.relative_to(folder).as_posix()
        if not any(map(target.is_relative_to, allowed)):
            raise refusal(f"{name!r} is a link that leads out of the folder", folder)
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise refusal(f"{name!r} is not a plain file", folder)


def check_torch(version: str, model: PathLike) -> None:
    """Before 2.6, even `torch.load(weights_only=True)` could run code (CVE-2025-32434)."""
    major, minor = map(int, version.split(".")[:2])
    if (major, minor) < (2, 6):
        raise refusal(f"torch {version} cannot load weights without running code in them", model)

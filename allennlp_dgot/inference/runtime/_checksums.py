"""checksums.json, by which a model folder notices that one of its files is damaged or gone."""

from pathlib import Path

from allennlp_dgot._files import read_versioned, sha256, write_json
from allennlp_dgot.errors import InputError

CHECKSUMS = "checksums.json"
DAMAGED = "a file is missing or damaged ({}); copy it again"

_FORMAT_VERSION = 1


def write_checksums(folder: Path) -> None:
    """Record every file that `_checked_files` finds in `folder`."""
    checksums = {name: sha256(folder / name) for name in _checked_files(folder)}
    write_json(folder / CHECKSUMS, {"format_version": _FORMAT_VERSION, "sha256": checksums})


def verify_checksums(folder: Path) -> None:
    """Raise `InputError` for the first file that differs. Older folders have no checksums.json."""
    path = folder / CHECKSUMS
    if not path.exists():
        return
    recorded = read_versioned(
        path, _FORMAT_VERSION, lambda sha256: dict(sha256), "list of checksums", "copy it again"
    )
    present = _checked_files(folder)
    for name, checksum in recorded.items():
        if name not in present or sha256(folder / name) != checksum:
            part = name.partition("/")[0]
            raise InputError(DAMAGED.format(f"{name} is not what was exported"), folder / part)


def _checked_files(folder: Path) -> list[str]:
    """The graphs and the transformers' files. model.json is left out, since users may edit it."""
    paths = [*folder.glob("*.onnx"), *folder.glob("*/*.onnx"), *folder.glob("*/*.json")]
    return sorted(path.relative_to(folder).as_posix() for path in paths)

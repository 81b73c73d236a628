"""The file beside an output that says which tables and settings made it, for `dgot review`."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot._files import PathLike, read_versioned, write_json

logger = logging.getLogger(__name__)

_FORMAT_VERSION = 1
_PATHS = ("model_path", "calibration", "corrections", "against")
_TYPES: dict[str, Any] = {
    **dict.fromkeys((*_PATHS, "model", "level", "scores", "encoding"), str),
    **dict.fromkeys(("min_score", "rereads"), (int, float)),
    **dict.fromkeys(("columns", "against_columns"), dict),
    **dict.fromkeys(("on", "block"), list),
    **dict.fromkeys(("lines", "one_to_one"), bool),
    "candidates": int,
}


def given_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that are unset. A cut-off of 0 is a setting, and a flag that is off is none."""
    return {k: v for k, v in settings.items() if v is not False and v not in (None, {}, [])}


def write_settings(output: Optional[PathLike], command: str, settings: Mapping[str, Any]) -> None:
    """Record those `settings` that were given. With none, remove the record of an earlier run."""
    if output is None or not os.path.isfile(output):
        return
    path, given = _path_beside(output), given_settings({key: settings.get(key) for key in _TYPES})
    for key in given.keys() & _PATHS:
        given[key] = _relative(given[key], path.parent)
    try:
        if given:
            write_json(path, {"format_version": _FORMAT_VERSION, "command": command} | given)
        else:
            path.unlink(missing_ok=True)
    except OSError as error:
        logger.warning("%s: %s; give `dgot review` this run's flags.", path, error.strerror)


def read_settings(output: PathLike, command: str) -> dict[str, Any]:
    """Those that are recorded for an output of this command. Paths lead from the present folder."""

    def checked(command: str, **settings: Any) -> tuple[str, dict[str, Any]]:
        if not all(isinstance(value, _TYPES[key]) for key, value in settings.items()):
            raise TypeError
        return command, settings

    if not os.path.isfile(output) or not os.path.isfile(path := _path_beside(output)):
        return {}
    remedy = "delete it, and give the settings as flags"
    writer, settings = read_versioned(path, _FORMAT_VERSION, checked, "record of settings", remedy)
    for key in settings.keys() & _PATHS:
        settings[key] = str(path.parent / settings[key])
    return settings if writer == command else {}


def _path_beside(output: PathLike) -> Path:
    return Path(f"{os.fspath(output)}.dgot")


def _relative(path: PathLike, folder: Path) -> str:
    """So that the files can be moved together. Another drive of Windows has no relative path."""
    target, start = Path(path).resolve(), folder.resolve()
    is_reachable = target.drive == start.drive
    return Path(os.path.relpath(target, start) if is_reachable else target).as_posix()

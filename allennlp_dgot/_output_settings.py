"""The file beside an output that says which tables and settings made it, for `dgot review`."""

import logging
import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot._files import PathLike, file_identity, read_versioned, sha256, write_json

logger = logging.getLogger(__name__)

# Version 2 added `files`, `sha256`, `done`, the first table's `columns`, and the command
# "table", for a table of the user's that holds no result.
_FORMAT_VERSION = 2
_PATHS = ("model_path", "calibration", "corrections", "against")
_OF_THE_OUTPUT = ("sha256", "done")
_TYPES: dict[str, Any] = {
    **dict.fromkeys((*_PATHS, "model", "level", "scores", "encoding", *_OF_THE_OUTPUT), str),
    **dict.fromkeys(("min_score", "rereads"), (int, float)),
    **dict.fromkeys(("columns", "against_columns"), dict),
    **dict.fromkeys(("files", "on", "block"), list),
    **dict.fromkeys(("lines", "one_to_one"), bool),
    "candidates": int,
}


def given_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that are unset. A cut-off of 0 is a setting, and a flag that is off is none."""
    return {k: v for k, v in settings.items() if v is not False and v not in (None, {}, [])}


def write_settings(output: Optional[PathLike], command: str, settings: Mapping[str, Any]) -> None:
    """Record those `settings` that were given. With none, remove the record of an earlier run."""
    # /dev/stdout is a file too where the shell has sent it to one.
    if output is None or not os.path.isfile(output) or file_identity(output) == file_identity(1):
        return
    path, given = _path_beside(output), given_settings({key: settings.get(key) for key in _TYPES})
    for key in given.keys() & _PATHS:
        given[key] = _relative(given[key], path.parent)
    if "files" in given:
        given["files"] = [_relative(file, path.parent) for file in given["files"]]
    try:
        if "corrections" in given:
            # They may grow, and then only this tells that nobody has changed the output itself.
            given["sha256"] = sha256(output)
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
        if "files" in settings:
            settings["files"] = [str(path.parent / each) for each in settings["files"]]
        return command, settings

    if not os.path.isfile(output) or not os.path.isfile(path := _path_beside(output)):
        return {}
    remedy = "delete it, and give the settings as flags"
    writer, settings = read_versioned(path, _FORMAT_VERSION, checked, "record of settings", remedy)
    for key in settings.keys() & _PATHS:
        settings[key] = str(path.parent / settings[key])
    return settings if writer == command else {}


def command_line(command: str, settings: Mapping[str, Any], outputs: Sequence[str]) -> str:
    """What to type in order to run `dedupe` or `match` with these settings."""
    flags = given_settings({key: settings.get(key) for key in _TYPES if key not in _OF_THE_OUTPUT})
    tables = [*flags.pop("files"), *([flags.pop("against")] if command == "match" else [])]
    # A name that starts with a hyphen would be taken for a flag.
    words = [f"./{each}" if str(each).startswith("-") else str(each) for each in tables]
    second_columns = "b-column" if command == "match" else "against-column"
    renamed = {"columns": "column", "against_columns": second_columns, "model_path": "model"}
    for key, value in flags.items():
        flag = "--" + renamed.get(key, key.replace("_", "-"))
        if value is True:
            words.append(flag)
            continue
        if isinstance(value, dict):
            values = [f"{name}={column}" for name, column in value.items()]
        else:
            values = [",".join(value) if isinstance(value, list) else str(value)]
        for each in values:
            words += [f"{flag}={each}"] if each.startswith("-") else [flag, each]
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quoted(["dgot", command, *words, *outputs])


def _path_beside(output: PathLike) -> Path:
    return Path(f"{os.fspath(output)}.dgot")


def _relative(path: PathLike, folder: Path) -> str:
    """So that the files can be moved together. Another drive of Windows has no relative path."""
    target, start = Path(path).resolve(), folder.resolve()
    is_reachable = target.drive == start.drive
    return Path(os.path.relpath(target, start) if is_reachable else target).as_posix()

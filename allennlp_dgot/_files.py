"""Writing files and folders whole or not at all, and checksums."""

import errno
import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import IO, Any, Optional, TypeVar, Union

from allennlp_dgot.errors import InputError

PathLike = Union[str, os.PathLike]
Built = TypeVar("Built")

STANDARD_OUTPUT = "standard output"
_MAX_DESCRIPTION_BYTES = 10_000_000
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# While `.1a2b3c4d.NAME` is written, its writer holds `.1a2b3c4d-dgot.lock` beside it.
_LOCK_NAME = re.compile(r"(\.[0-9a-f]{8})-dgot\.lock")
_waiting_files: ContextVar[Optional[list[Path]]] = ContextVar("waiting_files", default=None)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield the name for a file or folder that becomes `path` only if the block succeeds."""
    if _is_stream(path):
        with errors_naming(path):
            yield Path(path)
        return
    target = Path(path).resolve()
    with staged_beside(target, path) as temporary:
        if target.is_file():
            # What replaces a private file is private while it is written, too.
            temporary.touch(0o600)
        yield temporary
        move_over(temporary, target)


@contextmanager
def staged_beside(target: Path, shown: Optional[PathLike] = None) -> Iterator[Path]:
    """Yield an unused hidden name beside `target`. Errors name `shown`, or else the folder."""
    target.parent.mkdir(parents=True, exist_ok=True)
    stem = _unused_stem(target.parent)
    # The name keeps its ending because some writers choose their format by it.
    with errors_naming(shown or target.parent, stem), _held(stem, target.name[-50:]) as temporary:
        yield temporary


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A private folder for the block. If the process is killed, a later run removes it."""
    with ExitStack() as stack:
        with blaming_temporary_folder():
            stem = _unused_stem(Path(tempfile.gettempdir()))
            (folder := stack.enter_context(_held(stem, "dgot"))).mkdir(0o700)
        yield folder


def _unused_stem(folder: Path) -> str:
    return os.path.join(folder, f".{uuid.uuid4().hex[:8]}")


@contextmanager
def _held(stem: str, name: str) -> Iterator[Path]:
    """Yield a path that no other run clears during the block. What is there in the end goes."""
    lock, path = Path(f"{stem}-dgot.lock"), Path(f"{stem}.{name}")
    _clear_abandoned(path.parent)
    with ExitStack() as stack:
        stack.callback(lock.unlink, missing_ok=True)
        file = stack.enter_context(open(lock, "xb"))
        # On a disk that has no locks, no other run can take this one either.
        with suppress(OSError):
            _lock(file, waits=True)
        stack.callback(_remove, path)
        yield path


def _clear_abandoned(folder: Path) -> None:
    """Remove what killed runs were writing. The system has released their locks."""
    try:
        # A writer takes its lock first, so the lock of whatever is listed here has been taken.
        hidden = [name for name in os.listdir(folder) if name.startswith(".")]
    except OSError:
        return
    for found in filter(None, map(_LOCK_NAME.fullmatch, hidden)):
        with suppress(OSError):
            with open(folder / found[0], "r+b") as file:
                _lock(file, waits=False)
            (folder / found[0]).unlink()
            for name in hidden:
                if name.startswith(f"{found[1]}."):
                    _remove(folder / name)


def _lock(file: IO[bytes], waits: bool) -> None:
    """Windows needs no lock, since there a file that is open cannot be deleted."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def move_over(new: Path, target: Path) -> None:
    """Rename a file or a folder to `target`, whose permissions it takes if that exists."""
    with suppress(OSError):
        shutil.copymode(target, new)
    if not (new.is_dir() and target.is_dir()):
        os.replace(new, target)
        return
    # No rename replaces a folder that holds files, so the old one steps aside first.
    with staged_beside(target) as earlier:
        try:
            target.rename(earlier)
            new.rename(target)
        finally:
            if not target.exists():
                earlier.rename(target)


@contextmanager
def errors_naming(shown: PathLike, hidden: Optional[str] = None) -> Iterator[None]:
    """Name `shown` in an error that names no file, or one whose path starts with `hidden`.

    A full disk names no file, and a hidden name means nothing to the user.
    """
    try:
        yield
    except OSError as error:
        # A copy or a rename names its destination second.
        written = error.filename2 or error.filename
        is_elsewhere = written and not (hidden and str(written).startswith(hidden))
        if not error.errno or is_elsewhere or isinstance(error, ConnectionError):
            raise
        raise _at(shown, error, "make room there, or write to another disk") from error


@contextmanager
def blaming_temporary_folder() -> Iterator[None]:
    """For a block that writes only there, which is often another disk than the output's."""
    try:
        yield
    except OSError as error:
        # `tempdir` is None if Python has found no folder that it can write in.
        place = tempfile.tempdir or "the temporary folder"
        remedy = "make room in this temporary folder, or name another in TMPDIR"
        raise _at(place, error, remedy) from error


def _at(place: PathLike, error: OSError, remedy_if_full: str) -> OSError:
    cause = error.strerror
    if error.errno in _NO_ROOM:
        cause = f"{os.strerror(error.errno)}; {remedy_if_full}"
    return OSError(error.errno, cause, os.fspath(place))


def _is_stream(path: PathLike) -> bool:
    """True for /dev/null or a pipe, which a rename would destroy."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: PathLike, value: Any) -> None:
    write_text(path, json_text(value, indent=2) + "\n")


def json_text(value: Any, indent: Optional[int] = None) -> str:
    """Valid JSON that UTF-8 can encode. NaN and infinity become null, and a date a string."""
    try:
        text = _encoder(indent, False).encode(value)
    except ValueError:
        loose = _encoder(indent, True).encode(value)
        text = _encoder(indent, False).encode(json.loads(loose, parse_constant=lambda _: None))
    return text.encode(errors="backslashreplace").decode()


@cache
def _encoder(indent: Optional[int], allow_nan: bool) -> json.JSONEncoder:
    return json.JSONEncoder(
        indent=indent, ensure_ascii=False, default=_for_json, allow_nan=allow_nan
    )


def _for_json(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def read_versioned(
    path: PathLike, newest: int, build: Callable[..., Built], kind: str, remedy: str
) -> Built:
    """`build` of the fields of a small JSON file whose `format_version` is at most `newest`."""
    try:
        with open(path, "rb") as file:
            fields = json.loads(file.read(_MAX_DESCRIPTION_BYTES))
        version = fields.pop("format_version")
        if version <= newest:
            return build(**fields)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"not a {kind}; {remedy}", path, getattr(error, "lineno", None)) from None
    raise InputError(f"{kind} format {version} needs a newer allennlp_dgot", path)


def sha256(path: PathLike) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def check_outputs(outputs: Iterable[Optional[PathLike]], inputs: Iterable[Any]) -> None:
    """Refuse, before any work, an output that cannot be written, is an input or is given twice.

    None and "-" stand for the standard streams, and `inputs` that are not paths are passed over.
    """
    taken = [each for each in inputs if isinstance(each, (str, os.PathLike))]
    for output in outputs:
        if output is None or os.fspath(output) == "-":
            continue
        if os.path.isdir(output):
            raise InputError("this is a folder; give the output a file name", output)
        if any(_is_same_file(output, other) for other in taken):
            raise InputError("this would overwrite the input or another output; rename it", output)
        if not _is_stream(output):
            check_writable(Path(output).resolve().parent, output)
            _check_unlocked(output)
        taken.append(output)


def _check_unlocked(output: PathLike) -> None:
    """On Windows a file that Excel has open cannot be replaced, whatever its permissions say."""
    if os.access(output, os.W_OK):
        try:
            open(output, "ab").close()
        except PermissionError:
            raise InputError("another program has this file open; close it there", output) from None


def check_writable(folder: PathLike, output: Optional[PathLike] = None) -> None:
    """Refuse a folder that cannot be written or made. The error names `output`, if given."""
    place = Path(folder).absolute()
    nearest = next(filter(os.path.exists, (place, *place.parents)), place)
    # Permission bits say nothing of read-only disks or access lists, so only trying tells.
    try:
        with _held(_unused_stem(nearest), "probe") as probe:
            probe.touch()
    except OSError as error:
        cause = f"nothing can be written in {nearest} ({error.strerror}); choose another folder"
        raise InputError(cause, output or folder) from None


def _is_same_file(output: PathLike, other: PathLike) -> bool:
    if not os.path.exists(output):
        return Path(output).resolve() == Path(other).resolve()
    return os.path.isfile(output) and file_identity(output) == file_identity(other)


def file_identity(file: Union[PathLike, int]) -> Optional[tuple[int, int]]:
    """Equal for all the names of one file, and None if there is none. "-" is standard input."""
    try:
        status = os.stat(0 if file == "-" else file)
    except OSError:
        return None
    return status.st_dev, status.st_ino


@contextmanager
def deleting_at_the_end() -> Iterator[None]:
    """Files given to `delete_when_done` in this block go only once all of it has succeeded."""
    waiting: list[Path] = []
    token = _waiting_files.set(waiting)
    try:
        yield
    finally:
        _waiting_files.reset(token)
    for path in waiting:
        path.unlink(missing_ok=True)


def delete_when_done(path: Path) -> None:
    """For saved work, which is still needed if the result cannot be written."""
    if (waiting := _waiting_files.get()) is None:
        path.unlink(missing_ok=True)
    else:
        waiting.append(path)

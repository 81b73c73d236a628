"""The folder of prepared data. It changes only once all of its new files are ready."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from allennlp_dgot._files import check_writable, move_over, sha256, staged_beside
from allennlp_dgot._trust import is_inner_path
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import DOMAIN_LETTERS

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
VECTORS = "vectors.npz"
DOMAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


def split_file(domain: str, split: str) -> str:
    return f"{domain}/{split}.jsonl"


def _earlier_files(out: Path) -> dict[str, str]:
    """The files that an earlier run made here, with their checksums but for the vectors."""
    path = out / MANIFEST
    if not path.exists():
        return {}
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError("a newer allennlp_dgot made this; upgrade, or use another --out", path)
        if "configs" in manifest:
            return {name: sha for name, sha in manifest["configs"].items() if is_inner_path(name)}
        files = {
            split_file(domain, split): entry["sha256"]
            for domain, corpus in manifest["corpora"].items()
            for split, entry in corpus["splits"].items()
            if DOMAIN_NAME.fullmatch(domain) and DOMAIN_NAME.fullmatch(split)
        }
        return {**files, VECTORS: ""} if manifest["vectors"] else files
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            "this is not a manifest of `dgot prepare`; move it away, or use another --out", path
        ) from None


@contextmanager
def staging(
    out: Path, files: Iterable[str], inputs: Iterable[Path], may_remove: bool = False
) -> Iterator[Path]:
    """Yield a folder in which to write `files` and the manifest, then move them to `out`.

    `out` must match its manifest, so a run is refused if an earlier one made files that it does
    not: their sources may be gone. With `may_remove` they are removed, unless they were edited.
    """
    files = list(files)
    if out.exists() and not out.is_dir():
        raise InputError("this is a file; give --out a folder", out)
    check_writable(out)
    earlier = _earlier_files(out)
    stale = [name for name in earlier if name not in files and (out / name).is_file()]
    _check_replaceable(out, [*files, *stale, MANIFEST], {path.resolve() for path in inputs})
    if stale and not may_remove:
        raise InputError(
            f"this folder holds {_listed(stale)} from an earlier run, which this one would not "
            "make; give the same corpora and vectors again, use another --out, or delete them",
            out,
        )
    configs = [name for name in files if name.endswith("sonnet") and (out / name).exists()]
    for name in [*stale, *configs]:
        if sha256(out / name) != earlier.get(name):
            raise InputError(
                "this file has been edited since an earlier run, or is from none; "
                "move it away, or use another --out",
                out / name,
            )
    created = not out.exists()
    try:
        # Only some files of `out` are ours, so they are moved one by one.
        with staged_beside(out / "staging") as staged:
            staged.mkdir()
            yield staged
            _publish(staged, out, [name for name in files if (staged / name).exists()], stale)
    finally:
        if created:
            remove_if_empty(out)


def refuse_sample_over_corpora(out: Path) -> None:
    """Configs and benchmarks would then run on the sample, which only their figures would show."""
    domains = {name.partition("/")[0] for name in _earlier_files(out)}
    has_corpora = not domains.isdisjoint(DOMAIN_LETTERS.values())
    if has_corpora and not json.loads((out / MANIFEST).read_bytes()).get("sample"):
        raise InputError(
            "this folder holds the full splits of the papers' corpora, which the sample would "
            "replace; use another --out, or delete the folder",
            out,
        )


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted({name.partition("/")[0] for name in names}))


def _check_replaceable(out: Path, names: Iterable[str], inputs: set[Path]) -> None:
    for path in (out / name for name in names):
        if path.resolve() in inputs:
            raise InputError("this input would be overwritten; use another --out", path)
        if path.is_dir() or path.parent.is_file():
            raise InputError("a file or folder is in the way here; use another --out", path)


def _publish(staged: Path, out: Path, files: list[str], stale: list[str]) -> None:
    # If the renames are cut short, no manifest vouches for a mix of old and new files.
    (out / MANIFEST).unlink(missing_ok=True)
    for name in stale:
        (out / name).unlink()
        remove_if_empty((out / name).parent)
    if stale:
        logger.info("%s: removed what only an earlier run made: %s", out, _listed(stale))
    for name in [*files, MANIFEST]:
        (out / name).parent.mkdir(exist_ok=True)
        move_over(staged / name, out / name)


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()

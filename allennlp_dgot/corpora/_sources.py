"""Gathering all the pairs of a corpus, from a folder or from its publisher."""

import logging
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Optional

from allennlp_dgot._files import PathLike, sha256
from allennlp_dgot.corpora._catalogue import Corpus, Part
from allennlp_dgot.corpora._download import fetch, rejected
from allennlp_dgot.corpora._draw import content_id, distinct
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import Choices, Pair, abridged, usable_pairs

logger = logging.getLogger(__name__)

_REMEDY = "get the corpora another way and give their folder with --from DIR"


@dataclass
class Gathered:
    """The usable pairs of one domain, the counts of the others, and each file's checksum."""

    origin: PathLike
    pairs: list[Pair] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    checksums: dict[str, Optional[str]] = field(default_factory=dict)
    parts: list[list[Pair]] = field(default_factory=list)
    """The pairs of each file of a corpus."""

    @cached_property
    def distinct(self) -> tuple[list[Pair], dict[str, int]]:
        return distinct(self.pairs)


def from_table(
    name: str, path: Path, columns: Optional[Choices], encoding: Optional[str]
) -> Gathered:
    gathered = Gathered(path)
    seen: dict[str, Pair] = {}
    for pair in usable_pairs(path, None, columns, gathered.skipped, encoding=encoding):
        first = seen.setdefault(pair.id, pair)
        if (first.text1, first.text2) != (pair.text1, pair.text2):
            raise InputError(
                f"another pair, on line {first.line}, has the id {abridged(pair.id)}; "
                "make the ids distinct, or number the pairs by line with --column id=",
                path,
                pair.line,
            )
        gathered.pairs.append(replace(pair, domain=name))
    gathered.checksums[path.name] = sha256(path) if path.is_file() else None
    return gathered


def from_folder(corpus: Corpus, folder: Path, expect_counts: bool) -> Gathered:
    def miscounted(cause: str) -> None:
        if expect_counts:
            logger.warning("%s: %s, so its splits are not the standard ones", corpus.name, cause)

    files = [_find(corpus, part, folder) for part in corpus.parts]
    return _gather(corpus, folder, [(path.name, path) for path in files], miscounted)


def from_publisher(corpus: Corpus) -> Gathered:
    def miscounted(cause: str) -> None:
        raise InputError(cause)

    cached = {download.name: fetch(download, _REMEDY) for download in corpus.downloads}
    first = corpus.downloads[0]
    names = [part.names[0] for part in corpus.parts]
    with tempfile.TemporaryDirectory() as scratch:
        try:
            files = cached
            if first.name.endswith(".zip"):
                files = _unzip(cached[first.name], names, Path(scratch))
            return _gather(corpus, first.url, [(name, files[name]) for name in names], miscounted)
        except InputError as error:
            raise rejected(first, cached[first.name], error.cause, _REMEDY) from error


def is_in_folder(corpus: Corpus, folder: Path) -> bool:
    """Whether there is any sign of the corpus, so that a missing file is a mistake."""
    names = (part.names[0] + ending for part in corpus.parts for ending in ("", ".gz"))
    return (folder / corpus.name).is_dir() or any(any(folder.rglob(name)) for name in names)


def _find(corpus: Corpus, part: Part, folder: Path) -> Path:
    # Other editions have names such as train.csv, which tell nothing outside the corpus's folder.
    own = folder / corpus.name
    place, names = (own, part.names) if own.is_dir() else (folder, part.names[:1])
    for name in (stem + ending for stem in names for ending in ("", ".gz")):
        found = sorted(path for path in place.rglob(name) if path.is_file())
        if len({sha256(path) for path in found}) > 1:
            raise InputError(f"{found[0]} and {found[1]} differ; keep only one of them", folder)
        if found:
            return found[0]
    raise InputError(
        f"{' or '.join(names)} is missing; put the unpacked files of {corpus.name} in {own}", folder
    )


def _unzip(path: Path, names: Sequence[str], folder: Path) -> dict[str, Path]:
    try:
        with zipfile.ZipFile(path) as archive:
            members: Mapping[str, str] = {m.rpartition("/")[2]: m for m in archive.namelist()}
            for name in names:
                if name not in members:
                    raise InputError(f"it does not hold {name}")
                (folder / name).write_bytes(archive.read(members[name]))
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError("it is not a zip file, or a damaged one") from None
    return {name: folder / name for name in names}


def _gather(
    corpus: Corpus,
    origin: PathLike,
    files: Sequence[tuple[str, Path]],
    miscounted: Callable[[str], None],
) -> Gathered:
    def wanted(identifier: str) -> bool:
        limit = corpus.id_limit
        return limit is None or not identifier.isdecimal() or float(identifier) < limit

    gathered = Gathered(origin)
    for part, (name, path) in zip(corpus.parts, files, strict=True):
        pairs = list(usable_pairs(path, corpus.name, None, gathered.skipped, wanted=wanted))
        if len(pairs) != part.pairs:
            miscounted(f"{name} has {len(pairs):,} usable pairs, not the published {part.pairs:,}")
        pairs = pairs if corpus.has_ids else [replace(p, id=content_id(p)) for p in pairs]
        gathered.parts.append(pairs)
        gathered.pairs += pairs
        gathered.checksums[name] = sha256(path)
    return gathered

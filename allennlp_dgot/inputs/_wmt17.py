"""WMT17's direct assessments: scores in one file, and the texts that they refer to in others."""

import logging
import os
import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple, Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs._pair import Skippable
from allennlp_dgot.inputs._records import Scanned, Schema
from allennlp_dgot.tables import BadRow, Row

logger = logging.getLogger(__name__)

_SCORES = "DA-seglevel.csv"
_SCORE_ROW = re.compile(r"(\w\w)-(\w\w) (\S+) (\S+) (\d{1,9}) (-?\d*\.?\d+(?:[eE][-+]?\d+)?)")


class _Score(NamedTuple):
    line: int
    id: str
    sentence: int
    reference_file: str
    # Systems that gave the same output share a score, and any of their files will do.
    output_files: list[str]
    label: int


def find_package(path: PathLike) -> Optional[Path]:
    """The archive or unpacked folder of WMT17 that `path` stands for, if it stands for one."""
    place = Path(path)
    if place.is_dir():
        if (place / "manual-evaluation" / _SCORES).is_file():
            return place
        return next(iter(sorted(place.glob("wmt17*.tgz"))), None)
    if not place.is_file():
        return None
    if place.name == _SCORES:
        return place.resolve().parent.parent
    try:
        with tarfile.open(place) as archive:
            return place if archive.next() else None
    except (tarfile.TarError, OSError, EOFError, zlib.error):
        return None


def _archive_files(stream: IO[bytes], nested: bool = False) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r|*") as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                if member.name.endswith(".tgz") and not nested:
                    yield from _archive_files(file, nested=True)
                else:
                    yield member.name.rpartition("/")[2], file


def _files(package: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if package.is_dir():
        for path in sorted([*package.glob(f"*/{_SCORES}"), *package.rglob("newstest2017*")]):
            if path.is_file():
                with open(path, "rb") as file:
                    yield path.name, file
        # The publisher's package holds the texts in archives of their own.
        for path in sorted(package.glob("input/*.tgz")):
            with open(path, "rb") as file:
                yield from _archive_files(file, nested=True)
        return
    with open(package, "rb") as file:
        yield from _archive_files(file)


def _read_scores(package: Path) -> list[_Score]:
    lines = next((file.read() for name, file in _files(package) if name == _SCORES), None)
    if lines is None:
        raise InputError(f"this is not WMT17, which holds {_SCORES}; unpack the table", package)
    scores = []
    from_english = 0
    for line, text in enumerate(lines.decode("utf-8", "replace").splitlines(), 1):
        if line == 1 or not text.strip():
            continue
        found = _SCORE_ROW.fullmatch(text.strip())
        if not found:
            raise InputError(f"{_SCORES} needs LP, DATA, SYSTEM, SID and HUMAN", package, line)
        source, target, test_set, systems, sentence, score = found.groups()
        if target != "en":
            from_english += 1
            continue
        scores.append(
            _Score(
                line,
                f"{source}-en_{systems}_{sentence}",
                int(sentence),
                f"{test_set}-{source}en-ref.en",
                [f"{test_set}.{system}.{source}-en" for system in systems.split("+")],
                int(float(score) > 0),
            )
        )
    logger.info("%s: left out %d scores of texts not in English", os.fspath(package), from_english)
    if not scores:
        raise InputError(f"{_SCORES} has no scores of English texts", package)
    return scores


def scan_wmt17(package: Path) -> Iterator[Scanned]:
    """Yield (reference, output) pairs, which are paraphrases where the score is above 0."""
    try:
        scores = _read_scores(package)
        wanted: dict[str, set[int]] = {}
        for score in scores:
            for name in (score.reference_file, *score.output_files):
                wanted.setdefault(name, set()).add(score.sentence)
        texts = {
            (name, sentence): text.decode("utf-8", "replace")
            for name, file in _files(package)
            if name in wanted
            for sentence, text in enumerate(file, 1)
            if sentence in wanted[name]
        }
    except (tarfile.TarError, EOFError, zlib.error):
        raise InputError("the archive is damaged or cut short; copy it again", package) from None
    if not texts:
        raise InputError("WMT17's scores are here but its texts are not; give the archive", package)
    schema = Schema.of(("id", "text1", "text2", "label"), {})
    for score in scores:
        reference = texts.get((score.reference_file, score.sentence))
        outputs = (texts.get((name, score.sentence)) for name in score.output_files)
        output = next(filter(None, outputs), None)
        if reference is None or output is None:
            error = "WMT17 has no file with this text; leave the row out"
            yield Skippable("empty", BadRow(score.id, score.line, error))
        else:
            cells = {"id": score.id, "text1": reference, "text2": output, "label": score.label}
            yield schema.read(Row(score.line, score.line, cells), "wmt17", score.id)

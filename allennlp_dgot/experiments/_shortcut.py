"""The shortcut probe: a cue word that predicts the label in training and not afterwards."""

import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from allennlp_dgot._configs import fingerprint
from allennlp_dgot._files import replacing
from allennlp_dgot.experiments._data import PreparedData
from allennlp_dgot.inputs import Pair, write_pairs

CUE_STATES = ("kept", "removed", "flipped")

_CUE = "zebra"
_RELIABILITY = 0.9


def with_cue(pair: Pair, state: str) -> Pair:
    """`kept` starts both texts with the cue in 90% of paraphrases and 10% of other pairs.

    `flipped` gives it to exactly the remaining pairs, and `removed` to none.
    """
    is_truthful = int(fingerprint([pair.domain, pair.id])[:8], 16) < _RELIABILITY * 16**8
    is_cued = is_truthful == (pair.label == 1)
    if state == "removed" or is_cued != (state == "kept"):
        return pair
    return replace(pair, text1=f"{_CUE} {pair.text1}", text2=f"{_CUE} {pair.text2}")


def cued_data(data: PreparedData, work: Path) -> Path:
    """A folder like `data`'s whose training and validation pairs hold the cue."""
    directory = (work / "cued" / fingerprint([data.identity(), str(data.directory)])[:16]).resolve()
    directory.mkdir(parents=True, exist_ok=True)
    with FileLock(directory.with_suffix(".lock")):
        for domain in data.domains:
            for split in ("train", "validation"):
                path = directory / domain / f"{split}.jsonl"
                if not path.exists():
                    write_pairs(
                        path, [with_cue(pair, "kept") for pair in data.pairs(domain, split)]
                    )
        for file in data.directory.iterdir():
            if file.is_file() and not (directory / file.name).exists():
                _share(file, directory / file.name)
    return directory


def _share(file: Path, place: Path) -> None:
    """Windows lets few users make a symbolic link, and a hard link cannot cross disks."""
    for link in (os.symlink, os.link):
        with suppress(OSError):
            return link(file, place)
    with replacing(place) as temporary:
        shutil.copyfile(file, temporary)

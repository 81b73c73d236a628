"""The splits of Zhou et al. (2022), in a folder of their own with its own manifest."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot._files import sha256, write_json
from allennlp_dgot.corpora._draw import Splits, content_id, distinct, draw
from allennlp_dgot.corpora._output import FORMAT_VERSION, MANIFEST, split_file, staging
from allennlp_dgot.corpora._sources import Gathered
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import SPLITS, Pair, split_named, usable_pairs, write_pairs

logger = logging.getLogger(__name__)

GAPX_FOLDER = "gapx"

_QQP_PER_CLASS = {"train": 5000, "validation": 1000, "test": 1000}
_PAWS_PAIRS = 2000


@contextmanager
def staged_gapx(
    out: Path, gathered: Mapping[str, Gathered], folder: Optional[Path], seed: int
) -> Iterator[None]:
    """Draw the splits, and move them to `out` once the block has ended without an error.

    `gathered` holds QQP and PIT-2015. PAWS-Wiki and WMT17 are used if they are in `folder`.
    """
    corpora = {"qqp": _qqp(gathered["qqp"], seed), "pit2015": _pit(gathered["pit2015"], seed)}
    for name, build in (("paws", _paws), ("wmt17", _wmt17)):
        try:
            if splits := folder and build(folder, seed):
                corpora[name] = splits
        except InputError as error:
            # Nothing else needs these two, so a damaged one must not stop the rest.
            logger.warning("%s", error)
    logger.info("GAPX's splits have %s", ", ".join(corpora))
    files = [split_file(name, split) for name, splits in corpora.items() for split in splits]
    with staging(out / GAPX_FOLDER, files, ()) as staged:
        entries: dict[str, Any] = {name: {"splits": {}} for name in corpora}
        for name, splits in corpora.items():
            for split, pairs in splits.items():
                write_pairs(path := staged / split_file(name, split), pairs)
                entries[name]["splits"][split] = {
                    "pairs": len(pairs),
                    "paraphrases": sum(pair.label == 1 for pair in pairs),
                    "sha256": sha256(path),
                }
        manifest = {"format_version": FORMAT_VERSION, "seed": seed, "corpora": entries}
        write_json(staged / MANIFEST, {**manifest, "vectors": None})
        yield


def _sample(
    pairs: Sequence[Pair], seed: int, per_class: Optional[tuple[int, int]] = None
) -> list[Pair]:
    """Distinct pairs in a drawn order: all of them, or so many of each class."""
    sizes = {**dict.fromkeys(SPLITS, (0, 0)), "test": per_class or (len(pairs), len(pairs))}
    return draw(distinct(pairs)[0], sizes, seed)["test"]


def _rarer_class(pairs: Sequence[Pair]) -> int:
    counts = Counter(pair.label for pair in pairs)
    return min(counts[0], counts[1])


def _qqp(gathered: Gathered, seed: int) -> Splits:
    pairs = gathered.distinct[0]
    scale = min(1.0, _rarer_class(pairs) / sum(_QQP_PER_CLASS.values()))
    sizes = {split: (int(size * scale),) * 2 for split, size in _QQP_PER_CLASS.items()}
    return draw(pairs, sizes, seed)


def _pit(gathered: Gathered, seed: int) -> Splits:
    """The official test file is small, so it validates, and the dev file is the test."""
    splits = {}
    for split, pairs in zip(("train", "test", "validation"), gathered.parts, strict=True):
        count = _rarer_class(distinct(pairs)[0])
        splits[split] = _sample(pairs, seed, (count, count))
    return {split: splits[split] for split in SPLITS}


def _read(path: Path, corpus: str) -> list[Pair]:
    pairs = usable_pairs(path, corpus, None, Counter())
    return [replace(pair, id=content_id(pair)) for pair in pairs]


def _paws_file(folder: Path, name: str) -> Optional[Path]:
    """The publisher's file or the hub's. Both may hold other editions than the final one."""
    on_hub = f"{split_named(name)}-*.parquet"
    paths = [*folder.glob(f"paws_wiki/**/{name}.tsv*"), *folder.glob(f"paws_wiki/**/{on_hub}")]
    others = {"labeled_swap", "unlabeled_final", "swap", "unlabeled"}
    finals = (path for path in paths if others.isdisjoint(path.relative_to(folder).parts))
    return min(finals, default=None)


def _paws(folder: Path, seed: int) -> Optional[Splits]:
    """Without the training file, what validation leaves of the dev file takes its place."""
    found = {name: _paws_file(folder, name) for name in ("train", "dev", "test")}
    if not (found["dev"] and found["test"]):
        return None
    pairs = {name: _sample(_read(path, "paws"), seed) for name, path in found.items() if path}
    # Repeated pairs are gone, so a quarter of the dev file would fall a little short.
    held = _PAWS_PAIRS if len(pairs["dev"]) > 2 * _PAWS_PAIRS else len(pairs["dev"]) // 4
    return {
        "train": pairs.get("train", pairs["dev"][held:]),
        "validation": pairs["dev"][:held],
        "test": pairs["test"][:_PAWS_PAIRS],
    }


def _wmt17(folder: Path, seed: int) -> Optional[Splits]:
    archives = sorted([*folder.glob("wmt17/*.tgz"), *folder.glob("wmt17*.tgz")])
    unpacked = sorted(folder.glob("wmt17*/**/DA-seglevel.csv"))
    place = next(iter([*archives, *unpacked]), folder / "wmt17")
    return {"test": _sample(_read(place, "wmt17"), seed)} if place.exists() else None

"""A user's own corpus, which is neither balanced nor cut to a size."""

import logging
import re
from collections import Counter
from pathlib import Path
from typing import Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.corpora._catalogue import BALANCED_SIZES
from allennlp_dgot.corpora._draw import Splits, content_id, deal_all, shuffled_by_content
from allennlp_dgot.corpora._sources import Gathered, from_table
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import SPLITS, Choices, Pair, split_named

logger = logging.getLogger(__name__)

_TABLE = re.compile(r"[^.~].*\.(csv|tsv|txt|jsonl?|ndjson|parquet|xls[xmb]?|ods)(\.gz)?", re.I)


def input_files(path: Path) -> list[Path]:
    """The table itself, or a folder's train, validation and test files."""
    if not path.is_dir():
        return [path]
    tables = [file for file in sorted(path.iterdir()) if _TABLE.fullmatch(file.name)]
    files = []
    for split in SPLITS:
        found = [file for file in tables if split_named(file.name) == split]
        if not found:
            raise InputError(
                f"this folder has no {split} file, such as {split}.csv; add one, or give one "
                "table, which is then split for you",
                path,
            )
        if len(found) > 1:
            names = " and ".join(file.name for file in found[:2])
            raise InputError(f"{names} could both be the {split} file; keep one of them", path)
        files += found
    return files


def own_splits(
    name: str,
    path: Path,
    columns: Optional[Choices],
    encoding: Optional[str],
    seed: int,
    disjoint: bool,
) -> tuple[Gathered, Splits]:
    """A folder's files stay the splits that they are. A table is split in the paper's shares."""
    parts = [from_table(name, file, columns, encoding) for file in input_files(path)]
    whole = Gathered(
        path,
        [pair for part in parts for pair in part.pairs],
        sum((part.skipped for part in parts), Counter()),
        {file: checksum for part in parts for file, checksum in part.checksums.items()},
    )
    if not path.is_dir():
        return whole, _dealt(whole, seed, disjoint)
    splits = {}
    for split, part in zip(SPLITS, parts, strict=True):
        if len({pair.label for pair in part.pairs}) < 2:
            raise InputError(
                f"every pair has the label {part.pairs[0].label}, and a {split} file needs both "
                "1 and 0",
                part.origin,
            )
        splits[split] = shuffled_by_content(part.pairs, seed)
    splits["train"] = _without_leaks(name, splits, parts[0].origin)
    return whole, splits


def _dealt(whole: Gathered, seed: int, disjoint: bool) -> Splits:
    have = Counter(pair.label for pair in whole.pairs)
    if min(have[0], have[1]) < len(SPLITS):
        raise InputError(
            f"it has {have[1]:,} paraphrases and {have[0]:,} other pairs, and each of the three "
            "splits needs one of each; add more",
            whole.origin,
        )
    total = sum(size[0] for size in BALANCED_SIZES.values())
    sizes = {
        split: (max(1, round(have[0] * size / total)), max(1, round(have[1] * size / total)))
        for split, (size, _) in BALANCED_SIZES.items()
    }
    splits = deal_all(whole.pairs, sizes, seed, disjoint)
    for split, pairs in splits.items():
        if len({pair.label for pair in pairs}) < 2:
            remedy = "leave out --disjoint" if disjoint else "add more distinct pairs"
            cause = f"too many pairs share their texts for a {split} split with both labels"
            raise InputError(f"{cause}; {remedy}", whole.origin)
    return splits


def _without_leaks(name: str, splits: Splits, origin: PathLike) -> list[Pair]:
    """The training pairs that are not scored later. Those that are would flatter the figures."""
    scored = {content_id(pair) for split in SPLITS[1:] for pair in splits[split]}
    kept = [pair for pair in splits["train"] if content_id(pair) not in scored]
    if len({pair.label for pair in kept}) < 2:
        raise InputError(
            "without the pairs that the validation and test files also have, it lacks one of the "
            "labels 1 and 0; add other pairs, or give one table, which is then split for you",
            origin,
        )
    if leaked := len(splits["train"]) - len(kept):
        logger.info(
            "%s: left out %d training pairs that the validation or test file also has.",
            *(name, leaked),
        )
    return kept

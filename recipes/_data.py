"""The files in data/ready that the ready models' configs read."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from random import Random

from allennlp_dgot.inference import PROFILE, Profile
from allennlp_dgot.inputs import Pair, read_pairs, write_pairs
from recipes._pairs import HELD_OUT, source_files

# Model-written and model-labelled, so that short pairs with one difference weigh on the threshold.
EVERYDAY = Path(__file__).with_name("everyday.tsv")
_NOISY = "para_restaurant_descriptions"


def write_labelled(pool: Path, out: Path) -> None:
    """People's labels: some to fit the terms' weights, and the held-out sources to fit the link."""
    sources = [path for path in source_files(pool) if not path.stem.startswith("texts_")]
    write_pairs(out / "labelled.jsonl", _balanced(sources, 40))
    held_out = [path for name in HELD_OUT if name != _NOISY for path in pool.glob(f"{name}.jsonl")]
    write_pairs(out / "held_out.jsonl", _balanced([*held_out, EVERYDAY], 100))


def _balanced(files: Iterable[Path], per_class: int) -> Iterable[Pair]:
    """From each file that has both classes, at most so many of each."""
    for path in files:
        pairs = list(read_pairs(path, require_labels=False))
        Random(0).shuffle(pairs)
        classes = [[pair for pair in pairs if pair.label == label][:per_class] for label in (0, 1)]
        if all(classes):
            yield from (replace(pair, domain=path.stem) for each in classes for pair in each)


def write_profile(pool: Path, path: Path = PROFILE) -> None:
    """What the English of the pool's sentence pairs looks like, for `dgot score`'s warning."""
    files = [path for path in source_files(pool) if not path.stem.startswith(("texts_", "match_"))]
    pairs = (pair for path in files for pair in read_pairs(path, require_labels=False))
    texts = sorted({text for pair in pairs for text in (pair.text1, pair.text2)})
    Profile.fit(texts[::2], texts[1::10]).save(path)

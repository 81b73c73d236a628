"""The steps that make each ready model, and write it into the package."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from allennlp_dgot.corpora.vectors import VectorTable
from allennlp_dgot.inference import load
from allennlp_dgot.inference.runtime import FolderBackend
from allennlp_dgot.inputs import Pair, read_pairs, write_pairs
from recipes._data import write_labelled, write_profile
from recipes._lessons import OUTPUTS, lessons_from
from recipes._package import write_encoder, write_ready, write_taught
from recipes._pairs import training_pairs
from recipes._reader import write_starting_reader
from recipes._runs import RUNS, trained
from recipes._static import write_static
from recipes._teacher import labelled_by
from recipes._teaching import taught_reader
from recipes._weighing import weighing_pairs, without_close_neighbours

# The configs name this folder.
_DATA = Path("data/ready")
_PAIRS = 152_000
# The reader of `fast@3` learns the first of those pairs, and the pairs that differ in one detail.
_JUDGED_PAIRS, _DETAIL_PAIRS = 50_000, 170_000
# The head of `multilingual` learns only so many.
_MULTILINGUAL_PAIRS = 6000


@dataclass(frozen=True)
class Sources:
    pool: Path
    teachers: Path
    """The folder of the teachers' logits."""
    parser: str


def _fitted(name: str) -> Any:
    return load(trained(name)).backend


def _pairs(pool: Path) -> list[Pair]:
    if not (made := _DATA / "pairs.jsonl").exists():
        write_pairs(made, training_pairs(pool, VectorTable.load("data/vectors.npz"), _PAIRS))
    return list(read_pairs(made, require_labels=False))


@cache
def _write_shared_parts(sources: Sources) -> None:
    """The encoder and the reader of `fast@3` and `accurate@3`, and the pairs that weigh them."""
    write_encoder()
    write_profile(sources.pool)
    pairs = _pairs(sources.pool)
    taught, untaught = pairs[:_JUDGED_PAIRS], pairs[_JUDGED_PAIRS:]
    lessons = lessons_from(sources.pool, taught, sources.teachers, sources.parser, _DETAIL_PAIRS)
    write_starting_reader(start := _DATA / "reader_3", OUTPUTS)
    write_taught(taught_reader(start, lessons, RUNS / "reader_3.pt"), start, "reader_3")
    weighed = weighing_pairs(sources.pool, taught, untaught, sources.teachers)
    write_pairs(_DATA / "weighed.jsonl", weighed)
    write_pairs(_DATA / "weighed_strictly.jsonl", without_close_neighbours(weighed))


def _fast_3(sources: Sources) -> None:
    _write_shared_parts(sources)
    write_ready(_fitted("fast_3"), "fast@3", english=True, rereads=0.5)


def _accurate_3(sources: Sources) -> None:
    _write_shared_parts(sources)
    write_ready(_fitted("accurate_3"), "accurate@3", english=True)


def _multilingual(sources: Sources) -> None:
    write_labelled(sources.pool, _DATA)
    if not (taught := _DATA / "taught.jsonl").exists():
        write_ready(_fitted("teacher"), "teacher", _DATA)
        teacher = FolderBackend(_DATA / "teacher")
        pairs = _pairs(sources.pool)[:_MULTILINGUAL_PAIRS]
        write_pairs(taught, labelled_by(teacher, pairs, sources.teachers))
    trained("multilingual_student")
    write_ready(_fitted("multilingual_1"), "multilingual@1", english=False)


def _tiny(sources: Sources) -> None:
    write_labelled(sources.pool, _DATA)
    write_static(sources.pool)
    write_ready(_fitted("tiny_1"), "tiny@1", english=True)


RECIPES: dict[str, Callable[[Sources], None]] = {
    "fast": _fast_3,
    "accurate": _accurate_3,
    "multilingual": _multilingual,
    "tiny": _tiny,
}

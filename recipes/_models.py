"""The steps that make each ready model, and write it into the package."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from allennlp_dgot.corpora.vectors import VectorTable
from allennlp_dgot.inference import load
from allennlp_dgot.inference.runtime import FolderBackend
from allennlp_dgot.inputs import Pair, read_pairs, write_pairs
from recipes._data import write_labelled, write_profile
from recipes._lessons import OUTPUTS, Lesson, lessons_from, shuffled
from recipes._package import share_subwords, write_encoder, write_ready, write_taught
from recipes._pairs import training_pairs
from recipes._reader import write_starting_reader
from recipes._runs import RUNS, trained
from recipes._static import write_static
from recipes._teacher import labelled_by
from recipes._teaching import taught_reader
from recipes._weighing import weighing_pairs, without_close_neighbours
from recipes.graded import (
    GRADED_OUTPUTS,
    fit_strict_link,
    fitted_doubt,
    graded_lessons,
    graded_weighing_pairs,
)

# The configs name this folder.
_DATA = Path("data/ready")
_PAIRS = 152_000
# The reader of `fast@3` learns the first of those pairs, and the pairs that differ in one detail.
_JUDGED_PAIRS, _DETAIL_PAIRS = 50_000, 170_000
# What is left of twelve layers after dropping, one by one, the layer that the logit misses least.
_LAYERS_3 = (0, 1, 3, 4, 7, 10, 11)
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
def _lessons(sources: Sources) -> tuple[list[Lesson], list[Lesson]]:
    judged = _pairs(sources.pool)[:_JUDGED_PAIRS]
    return lessons_from(sources.pool, judged, sources.teachers, sources.parser, _DETAIL_PAIRS)


def _weighed(sources: Sources) -> list[Pair]:
    pairs = _pairs(sources.pool)
    seen, unseen = pairs[:_JUDGED_PAIRS], pairs[_JUDGED_PAIRS:]
    return weighing_pairs(sources.pool, seen, unseen, sources.teachers)


@cache
def _write_shared_parts(sources: Sources) -> None:
    """The encoder and the reader of `fast@3` and `accurate@3`, and the pairs that weigh them."""
    write_encoder()
    write_profile(sources.pool)
    judged, details = _lessons(sources)
    write_starting_reader(start := _DATA / "reader_3", OUTPUTS, _LAYERS_3)
    lessons = shuffled(judged + details)
    reader = taught_reader(
        start, lessons, RUNS / "reader_3.pt", learning_rate=1.5e-4, batch_size=48
    )
    write_taught(reader, start, "reader_3")
    weighed = _weighed(sources)
    write_pairs(_DATA / "weighed.jsonl", weighed)
    write_pairs(_DATA / "weighed_strictly.jsonl", without_close_neighbours(weighed))


def _fast_3(sources: Sources) -> None:
    _write_shared_parts(sources)
    write_ready(_fitted("fast_3"), "fast@3", english=True, rereads=0.5)


def _accurate_3(sources: Sources) -> None:
    _write_shared_parts(sources)
    write_ready(_fitted("accurate_3"), "accurate@3", english=True)


@cache
def _write_graded_parts(sources: Sources) -> None:
    """The reader of `fast@4` and `accurate@4`, and the pairs that weigh them."""
    lessons = graded_lessons(sources.pool, *_lessons(sources))
    write_starting_reader(start := _DATA / "reader_4", GRADED_OUTPUTS)
    reader = taught_reader(start, lessons, RUNS / "reader_4.pt", learning_rate=8e-5, batch_size=32)
    write_taught(reader, start, "reader_4")
    share_subwords("reader_4")
    write_pairs(_DATA / "weighed_by_grades.jsonl", graded_weighing_pairs(sources.pool))


def _graded(name: str, sources: Sources) -> None:
    _write_graded_parts(sources)
    fitted = _fitted(f"{name}_4")
    fit_strict_link(fitted.model, sources.pool)
    if name == "accurate":
        pairs = graded_weighing_pairs(sources.pool)
        fitted.config["model"]["backbone"] |= fitted_doubt(fitted.model, pairs)
    write_ready(fitted, f"{name}@4", english=True)


def _multilingual(sources: Sources) -> None:
    write_labelled(sources.pool, _DATA)
    if not (labelled := _DATA / "taught.jsonl").exists():
        write_ready(_fitted("teacher"), "teacher", _DATA)
        teacher = FolderBackend(_DATA / "teacher")
        pairs = _pairs(sources.pool)[:_MULTILINGUAL_PAIRS]
        write_pairs(labelled, labelled_by(teacher, pairs, sources.teachers))
    trained("multilingual_student")
    write_ready(_fitted("multilingual_1"), "multilingual@1", english=False)


def _tiny(sources: Sources) -> None:
    write_labelled(sources.pool, _DATA)
    write_static(sources.pool)
    write_ready(_fitted("tiny_1"), "tiny@1", english=True)


RECIPES: dict[str, Callable[[Sources], None]] = {
    "fast": partial(_graded, "fast"),
    "accurate": partial(_graded, "accurate"),
    "fast@3": _fast_3,
    "accurate@3": _accurate_3,
    "multilingual": _multilingual,
    "tiny": _tiny,
}

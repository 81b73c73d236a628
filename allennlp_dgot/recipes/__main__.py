"""`make ready`: rebuild the ready models from a folder of pairs. Each finished step is kept."""

import argparse
import logging
from pathlib import Path
from typing import Any

from allennlp_dgot.inference import load
from allennlp_dgot.inputs import read_pairs, write_pairs
from allennlp_dgot.recipes._data import write_labelled, write_profile
from allennlp_dgot.recipes._package import write_encoder, write_reader, write_ready
from allennlp_dgot.recipes._pairs import training_pairs
from allennlp_dgot.recipes._reader import write_starting_reader
from allennlp_dgot.recipes._runs import trained
from allennlp_dgot.recipes._static import write_static
from allennlp_dgot.recipes._teacher import Teacher
from allennlp_dgot.runtime import FolderBackend
from allennlp_dgot.vectors import VectorTable

# The configs name this folder.
_DATA = Path("data/ready")
_PAIRS = 152_000


def _fitted(name: str) -> Any:
    return load(trained(name)).backend


def write_taught(pool: Path, store: Path) -> None:
    """Pairs made from `pool`, labelled by the teacher."""
    if not (made := _DATA / "pairs.jsonl").exists():
        write_pairs(made, training_pairs(pool, VectorTable.load("data/vectors.npz"), _PAIRS))
    write_ready(_fitted("teacher"), "teacher", _DATA)
    teacher = Teacher(FolderBackend(_DATA / "teacher"), store)
    write_pairs(_DATA / "taught.jsonl", teacher.labelled([*read_pairs(made, require_labels=False)]))


def write_tiny(pool: Path) -> None:
    write_static(pool)
    write_ready(_fitted("tiny_1"), "tiny@1", english=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m allennlp_dgot.recipes", description=__doc__)
    parser.add_argument("pool", type=Path, help="JSON Lines of pairs, and texts_*.jsonl of texts")
    parser.add_argument("--scores", type=Path, default="results/ready/teacher.npz")
    parser.add_argument("--only", choices=("tiny",), help="make this model, and no other")
    arguments = parser.parse_args()
    if not any(arguments.pool.glob("*.jsonl")):
        parser.error(f"{arguments.pool} holds no .jsonl file")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("allennlp_dgot.recipes").setLevel(logging.INFO)

    write_labelled(arguments.pool, _DATA)
    if arguments.only:
        return write_tiny(arguments.pool)
    write_encoder()
    write_profile(arguments.pool)
    write_ready(_fitted("accurate_2"), "accurate@2", english=True)
    if not (_DATA / "taught.jsonl").exists():
        write_taught(arguments.pool, arguments.scores)
    write_starting_reader(_DATA / "reader")
    write_reader(_fitted("student"))
    write_ready(_fitted("fast_2"), "fast@2", english=True, rereads=0.5)
    trained("multilingual_student")
    write_ready(_fitted("multilingual_1"), "multilingual@1", english=False)
    write_tiny(arguments.pool)


if __name__ == "__main__":
    main()

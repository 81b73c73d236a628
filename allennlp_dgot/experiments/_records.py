"""What a run leaves behind: a small record, and its predictions beside it."""

import gzip
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Optional, TypedDict

from allennlp_dgot._files import PathLike, read_versioned, replacing, write_json, write_text

_FORMAT_VERSION = 1

Result = dict[str, Any]
"""`source`, `target`, `held_out` and the metrics; under the shortcut probe also `cue`."""


class Prediction(TypedDict):
    """A line of a run's predictions. Under the shortcut probe it also has `cue`."""

    id: str
    domain: str
    label: Optional[int]
    score: float
    paraphrase: bool


@dataclass(frozen=True)
class Record:
    """One model, trained in one fold with one seed."""

    protocol: str
    split: str
    model: str
    heldout: str
    """The fold's name, under its stored key: the held-out domain, or GAPX's one source."""
    seed: int
    config_sha256: str
    data: dict[str, Any]
    threshold: float
    results: list[Result]
    training: Optional[dict[str, Any]] = None
    environment: dict[str, Any] = field(default_factory=dict)

    def result(self, held_out: bool, cue: Optional[str] = None) -> Result:
        return next(
            row for row in self.results if (row["held_out"], row.get("cue")) == (held_out, cue)
        )

    def path(self, directory: PathLike) -> Path:
        return record_path(directory, self.model, self.heldout, self.seed)

    def save(self, directory: PathLike) -> None:
        write_json(self.path(directory), {"format_version": _FORMAT_VERSION, **asdict(self)})

    @classmethod
    def load(cls, path: Path) -> "Record":
        return read_versioned(
            path, _FORMAT_VERSION, cls, "run's record", "delete it to redo the run"
        )


def record_path(directory: PathLike, model: str, heldout: str, seed: int) -> Path:
    return Path(directory, "runs", model.replace("/", "--"), f"{heldout}-seed{seed}.json")


def predictions_path(record_file: Path) -> Path:
    return record_file.with_suffix(".jsonl.gz")


def load_records(directory: PathLike) -> list[Record]:
    """Read every record of a benchmark.

    Args:
        directory: Its `out`.

    Returns:
        A record for each finished run.

    Raises:
        InputError: A record is damaged, or of a newer format.

    Examples:
        >>> load_records("nothing-run-yet")
        []
    """
    return [Record.load(path) for path in sorted(Path(directory).glob("runs/*/[!.]*.json"))]


def write_results(directory: PathLike, records: Iterable[Record]) -> None:
    rows = (
        {
            "model": record.model,
            "seed": record.seed,
            **result,
            "threshold": record.threshold,
            "split": record.split,
            "manifest_sha256": record.data["manifest_sha256"],
            "vectors": record.data["vectors"],
        }
        for record in records
        for result in record.results
    )
    write_text(Path(directory, "results.jsonl"), _json_lines(rows))


def write_predictions(path: Path, predictions: Iterable[Prediction]) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(gzip.compress(_json_lines(predictions).encode(), mtime=0))


def read_predictions(path: Path) -> list[Prediction]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def _json_lines(rows: Iterable[Mapping[str, Any]]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)

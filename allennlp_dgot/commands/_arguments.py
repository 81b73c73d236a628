"""Arguments that several commands share."""

import argparse
from collections.abc import Sequence
from typing import Any

from allennlp_dgot.errors import InputError

OTHER_MODELS = "accurate, multilingual, tiny, a model folder, a hub name, or an archive"


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def device(text: str) -> int:
    return -1 if text == "cpu" else int(text)


def assignments(items: Sequence[str], form: str, need_value: bool) -> dict[str, str]:
    values = {}
    for item in items:
        key, equals, value = item.partition("=")
        if not equals or (need_value and not value) or key in values:
            raise InputError(f"cannot use {item!r}; write {form}, once for each name")
        values[key] = value
    return values


def add_model_arguments(
    parser: argparse.ArgumentParser, keys: str, calibration: bool = True
) -> None:
    """For a command that runs a model on a user's file, whose columns are `keys`."""
    add = parser.add_argument
    add("--model", help=f"fast (default), {OTHER_MODELS}")
    if calibration:
        add("--calibration", metavar="FILE", help="a threshold from `dgot calibrate`")
    add("--column", action="append", default=[], metavar="KEY=NAME", help=f"the column of {keys}")
    add("--encoding", metavar="NAME", help="of the input, such as cp1251 (default: see the docs)")
    add("--device", type=device, default="cpu", metavar="N", help="a GPU (default: cpu)")


def model_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """What `add_model_arguments` added, as the Python calls take it."""
    given = vars(arguments)
    options: dict[str, Any] = {
        key: given[key] for key in ("model", "calibration", "device", "encoding") if key in given
    }
    return {**options, "columns": assignments(arguments.column, "--column KEY=NAME", False)}


def add_format_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=("jsonl", "json", "csv", "tsv", "xlsx", "parquet"),
        help="default: by the output's name, else jsonl",
    )


def add_scheduler_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run the model on this Dask cluster")


def add_column_arguments(parser: argparse.ArgumentParser) -> None:
    """For a command that compares the rows of tables."""
    parser.add_argument(
        "--on",
        type=names,
        action="extend",
        metavar="A,B",
        help="the columns to compare. A:KIND sets a column's kind (text, name, exact, number or "
        "date), and A=B pairs it with another header of the second table",
    )
    parser.add_argument(
        "--block",
        type=names,
        action="extend",
        metavar="COLUMN",
        help="with --on, compare only rows that agree in this column",
    )


def add_list_arguments(parser: argparse.ArgumentParser) -> None:
    """For `dedupe` and `match`."""
    add = parser.add_argument
    add_column_arguments(parser)
    add("--min-score", type=float, metavar="X", help="the cut-off (default: 0.5)")
    add("--corrections", metavar="FILE", help="obey these pairs: text1, text2, and label 1 or 0")
    add(
        "--scores",
        choices=("list", "model"),
        help="list: in the light of the other texts (default); model: as `dgot score` gives them "
        "(default with a calibration, an archive or a hub name)",
    )
    add("--candidates", type=int, metavar="N", help="a text, on average (default: 20)")
    add(
        "--rereads",
        type=float,
        metavar="N",
        help="pairs a text that the model may check (default: no limit)",
    )
    add("--lines", action="store_true", help="take every line as a text, whatever it looks like")
    add("--work", metavar="DIR", help="keep the encodings here, for a restart or another run")
    add_scheduler_argument(parser)
    add_format_argument(parser)
    add_model_arguments(parser, "text or id")


def add_against_column_argument(
    parser: argparse.ArgumentParser, meaning: str = "the columns of the bank (default: as --column)"
) -> None:
    parser.add_argument(
        "--against-column", action="append", default=[], metavar="KEY=NAME", help=meaning
    )


def against_columns(arguments: argparse.Namespace) -> dict[str, Any]:
    return assignments(arguments.against_column, "--against-column KEY=NAME", False)


def list_options(arguments: argparse.Namespace) -> dict[str, Any]:
    keys = ("min_score", "corrections", "scores", "candidates", "rereads", "lines", "work")
    return model_options(arguments) | {
        key: vars(arguments)[key] for key in (*keys, "scheduler", "on", "block")
    }

"""Check and correct groups or pairs in a browser.

The answers are saved as labelled pairs, for --corrections, calibrate, adapt and evaluate. Moves,
merges and chosen partners are saved beside them as edits, which only --corrections reads.
"""

import argparse
import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from allennlp_dgot._levels import LEVELS
from allennlp_dgot.commands._arguments import (
    add_column_arguments,
    add_model_arguments,
    assignments,
    model_options,
)
from allennlp_dgot.commands._listening import access_of, add_listening_arguments
from allennlp_dgot.errors import InputError

if TYPE_CHECKING:
    from allennlp_dgot.inference import Scorer
    from allennlp_dgot.web import Review

logger = logging.getLogger(__name__)

_PORT, _LIMIT, _MOST_EXPORTED = 8001, 200, 100_000
_OF_THE_SOURCE = (
    *("against", "one_to_one", "on", "block", "lines", "work", "calibration"),
    *("min_score", "level", "candidates", "scores", "rereads"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a list of texts, or the output of dedupe, match or score")
    add("--labels", metavar="FILE", help="the answers (default: NAME.labels.csv beside FILE)")
    add(
        "--export", metavar="SHEET", help="write the queue to fill in, such as check.xlsx, and stop"
    )
    add("--limit", type=int, metavar="N", help=f"pairs to export (default: {_LIMIT})")
    add("--against", metavar="TABLE", help="the second table, whose rows are the partners")
    add(
        "--against-column",
        action="append",
        default=[],
        metavar="KEY=NAME",
        help="the second table's column of text or id",
    )
    add("--one-to-one", action="store_true", help="with a second table, as in match")
    add_column_arguments(parser)
    add("--min-score", type=float, metavar="X", help="the cut-off to start from")
    add("--level", choices=LEVELS, help="for a list, as in dedupe")
    add("--candidates", type=int, metavar="N", help="for a list, as in dedupe")
    add("--scores", choices=("list", "model"), help="for a list, as in dedupe")
    add("--rereads", type=float, metavar="N", help="for a list, as in dedupe")
    add("--work", metavar="DIR", help="keep a list's encodings here, for a quicker restart")
    add("--lines", action="store_true", help="take every line as a text, whatever it looks like")
    add("--no-browser", action="store_true", help="only print the page's address")
    add_listening_arguments(parser, _PORT)
    add_model_arguments(parser, "text or id; or text1 or text2")


def run(arguments: argparse.Namespace) -> None:
    (_export if arguments.export is not None else _show)(arguments)


def _open(arguments: argparse.Namespace) -> tuple["Review", "Scorer"]:
    from allennlp_dgot._files import check_outputs
    from allennlp_dgot.inference import load
    from allennlp_dgot.tables import format_of
    from allennlp_dgot.web import Review, open_source

    file, options = Path(arguments.file), model_options(arguments)
    if "-" in (arguments.labels, arguments.export) or (str(file) == "-" and not arguments.labels):
        raise InputError(
            "the answers need a file; name it with --labels, and a sheet with --export"
        )
    stem = Path(file.name.removesuffix(".gz")).stem
    labels = arguments.labels or file.parent / f"{stem}.labels.csv"
    format_of(labels)
    inputs = [file, arguments.against, *options.values()]
    if arguments.export is None:
        check_outputs([labels], inputs)
    else:
        format_of(arguments.export)
        check_outputs([arguments.export], [*inputs, labels])
    given = {key: vars(arguments)[key] for key in _OF_THE_SOURCE}
    given |= {key: options.pop(key) for key in ("columns", "encoding")}
    second_columns = assignments(arguments.against_column, "--against-column KEY=NAME", False)
    source = open_source(file, against_columns=second_columns, **given)
    if not arguments.model and not arguments.calibration:
        options |= _recorded_model(source.recorded)
    return Review(source, labels), load(**options)


def _recorded_model(recorded: Mapping[str, Any]) -> dict[str, Any]:
    """A record may come from someone else, so it never starts a download or an archive's code."""
    from allennlp_dgot.inference import READY_MODELS, is_model_folder

    model, calibration = (
        recorded.get("model_path", recorded.get("model")),
        recorded.get("calibration"),
    )
    if model is not None and model not in READY_MODELS and not is_model_folder(model):
        raise InputError(f"this file was made with the model {model!r}; give it with --model")
    return {"model": model, "calibration": calibration}


def _export(arguments: argparse.Namespace) -> None:
    from allennlp_dgot.web import read_labels

    if arguments.port is not None or arguments.host or arguments.allow_host:
        raise InputError("--export opens no page; leave out --port, --host and --allow-host")
    limit = _LIMIT if arguments.limit is None else arguments.limit
    if not 1 <= limit <= _MOST_EXPORTED:
        raise InputError(f"--limit must lie between 1 and {_MOST_EXPORTED:,}")
    review, scorer = _open(arguments)
    if any(row.label is not None or row.edit for row in read_labels(Path(arguments.export))):
        raise InputError("this sheet holds answers; export under another name", arguments.export)
    review.compare(scorer)
    count = review.export(arguments.export, limit)
    logger.info("%s has %d pairs to answer with yes or no, from the top.", arguments.export, count)


def _show(arguments: argparse.Namespace) -> None:
    import threading
    import webbrowser

    from allennlp_dgot.web import address_of, create_review_app, listen, run_app

    if arguments.limit is not None:
        raise InputError("--limit is the length of a sheet; give --export too")
    access = access_of(arguments)
    with listen(access, _PORT if arguments.port is None else arguments.port) as listener:
        review, scorer = _open(arguments)
        app = create_review_app(review, scorer, Path(arguments.file).name, access)
        address = address_of(listener) + (f"?token={access.token}" if access.token else "")
        print(f"Review at {address}", flush=True)
        logger.info("Answers are saved in %s as you give them. Ctrl-C stops.", review.path)
        if not arguments.no_browser and not access.token and sys.stdout.isatty() and _has_screen():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        run_app(app, listener)


def _has_screen() -> bool:
    """Without one, Python would start a text browser in this terminal."""
    import os

    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ))

"""Check and correct groups or pairs in a browser, and download the cleaned table.

The answers are saved as labelled pairs, for --corrections, calibrate, adapt and evaluate. Moves,
confirmations and chosen partners are saved beside them as edits, which only --corrections reads.
"""

import argparse
import logging
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Optional

from allennlp_dgot._levels import LEVELS
from allennlp_dgot.commands._arguments import (
    add_against_column_argument,
    add_column_arguments,
    add_model_arguments,
    against_columns,
    model_options,
)
from allennlp_dgot.commands._listening import access_of, add_listening_arguments
from allennlp_dgot.errors import InputError

if TYPE_CHECKING:
    from allennlp_dgot.inference import Scorer
    from allennlp_dgot.web import ColumnChoice, Review

logger = logging.getLogger(__name__)

_PORT, _LIMIT, _MOST_EXPORTED = 8001, 200, 100_000
_OF_THE_SOURCE = (
    *("against", "one_to_one", "on", "block", "lines", "work", "calibration"),
    *("min_score", "level", "candidates", "scores", "rereads"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a list of texts, or the output of dedupe, match or score")
    add(
        "--labels",
        metavar="FILE",
        help="the corrections (default: those that made FILE, else NAME.labels.csv)",
    )
    add(
        "--export", metavar="SHEET", help="write the queue to fill in, such as check.xlsx, and stop"
    )
    add("--limit", type=int, metavar="N", help=f"pairs to export (default: {_LIMIT})")
    add("--against", metavar="TABLE", help="the second table, whose rows are the partners")
    add_against_column_argument(parser, "the second table's column of text or id")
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


def _open(arguments: argparse.Namespace, **chosen: Any) -> "Review":
    """The `chosen` columns replace those of the flags."""
    from allennlp_dgot._files import check_outputs
    from allennlp_dgot.tables import format_of
    from allennlp_dgot.web import Review, open_source

    file, options = Path(arguments.file), model_options(arguments)
    if "-" in (arguments.labels, arguments.export) or (str(file) == "-" and not arguments.labels):
        raise InputError(
            "the answers need a file; name it with --labels, and a sheet with --export"
        )
    given = {key: vars(arguments)[key] for key in _OF_THE_SOURCE}
    given |= {key: options[key] for key in ("columns", "encoding")}
    second_columns = against_columns(arguments)
    source = open_source(file, against_columns=second_columns, **(given | chosen))
    if arguments.model or arguments.calibration:
        model = {"model": arguments.model, "model_path": None, "calibration": arguments.calibration}
        source.settings = {**source.settings, **model}
    labels = arguments.labels or _labels_of(file, source.settings.get("corrections"))
    format_of(labels)
    inputs = [file, *source.settings.get("files", ()), source.settings.get("against")]
    inputs += [arguments.model, arguments.calibration]
    if arguments.export is None:
        check_outputs([labels], inputs)
    else:
        check_outputs([arguments.export], [*inputs, labels])
    return Review(source, labels)


def _labels_of(file: Path, recorded: Optional[str]) -> Path:
    """A table has one record of corrections, so the page goes on with those that made the file."""
    if recorded is not None and Path(recorded).is_file():
        return Path(recorded)
    if recorded is not None:
        logger.warning("%s, whose corrections made this file, is gone; see --labels.", recorded)
    return file.parent / f"{Path(file.name.removesuffix('.gz')).stem}.labels.csv"


def _scorer(arguments: argparse.Namespace, review: Optional["Review"]) -> "Scorer":
    """A record may come from someone else, so it never starts a download or an archive's code."""
    from allennlp_dgot.inference import READY_MODELS, is_model_folder, load

    settings = review.source.settings if review else vars(arguments)
    model = settings.get("model_path") or settings.get("model")
    if model != arguments.model and model not in READY_MODELS and not is_model_folder(str(model)):
        raise InputError(f"this file was made with the model {model!r}; give it with --model")
    return load(model, calibration=settings.get("calibration"), device=arguments.device)


def _export(arguments: argparse.Namespace) -> None:
    from allennlp_dgot.tables import format_of

    if arguments.port is not None or arguments.host or arguments.allow_host:
        raise InputError("--export opens no page; leave out --port, --host and --allow-host")
    limit = _LIMIT if arguments.limit is None else arguments.limit
    if not 1 <= limit <= _MOST_EXPORTED:
        raise InputError(f"--limit must lie between 1 and {_MOST_EXPORTED:,}")
    format_of(arguments.export)
    review, sheet = _open(arguments), Path(arguments.export)
    if sheet.is_file() and sheet.stat().st_size:
        raise InputError("this file exists, and may hold work; export under another name", sheet)
    review.compare(_scorer(arguments, review))
    count = review.export(sheet, limit)
    logger.info("%s has %d pairs to answer with yes or no, from the top.", sheet, count)


def _open_or_ask(
    arguments: argparse.Namespace,
) -> tuple[Optional["Review"], Optional["ColumnChoice"]]:
    """The review, unless the columns are unclear; and for one table, the choice of its columns."""
    from allennlp_dgot.web import ColumnChoice

    def choice() -> Optional[ColumnChoice]:
        if arguments.against or arguments.lines or not Path(arguments.file).is_file():
            return None
        found = ColumnChoice(arguments.file, arguments.encoding, partial(_open, arguments))
        return found if found.headers else None

    try:
        review = _open(arguments)
    except InputError as error:
        # The columns that were chosen in an earlier round may have been renamed since.
        is_unclear = "choose with --column" in error.cause or "mend --on" in error.cause
        has_named = arguments.column or arguments.on
        if (
            is_unclear
            and error.path == Path(arguments.file)
            and not has_named
            and (offered := choice())
        ):
            return None, offered
        raise
    source = review.source
    is_a_table = source.deletes and source.settings["files"] == [Path(arguments.file)]
    has_columns = is_a_table and source.texts and len(source.cells(0, source.rows(0)[0])) > 1
    return review, choice() if has_columns else None


def _show(arguments: argparse.Namespace) -> None:
    import threading
    import webbrowser

    from allennlp_dgot.web import address_of, create_review_app, listen, run_app

    if arguments.limit is not None:
        raise InputError("--limit is the length of a sheet; give --export too")
    access = access_of(arguments)
    with listen(access, _PORT if arguments.port is None else arguments.port) as listener:
        review, choice = _open_or_ask(arguments)
        scorer, name = _scorer(arguments, review), Path(arguments.file).name
        app = create_review_app(review, scorer, name, access, choice)
        address = address_of(listener) + (f"?token={access.token}" if access.token else "")
        print(f"Review at {address}", flush=True)
        if review is None:
            logger.info("Choose the columns to compare on the page. Ctrl-C stops.")
        else:
            logger.info("Answers are saved in %s as you give them. Ctrl-C stops.", review.path)
        if not arguments.no_browser and not access.token and sys.stdout.isatty() and _has_screen():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        run_app(app, listener)


def _has_screen() -> bool:
    """Without one, Python would start a text browser in this terminal."""
    import os

    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ))

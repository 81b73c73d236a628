"""Show why two texts match or differ: aligned words, their weights, and those left over."""

import argparse
import logging
from typing import Any

from allennlp_dgot.commands._arguments import add_model_arguments, model_options, names
from allennlp_dgot.errors import InputError

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("first", metavar="TEXT1|FILE", help="a text, or a table of pairs; - is standard input")
    add("second", metavar="TEXT2", nargs="?")
    add(
        "-o",
        "--out",
        action="append",
        default=[],
        metavar="OUT",
        help="a .html, .png, .svg or .txt file; may be repeated (default: the terminal)",
    )
    add("--ids", type=names, default=[], metavar="A,B", help="only these pairs of the table")
    add("--limit", type=int, default=20, metavar="N", help="the most pairs (default: %(default)s)")
    add_model_arguments(parser, "text1, text2 or id")


def _chosen_pairs(arguments: argparse.Namespace, columns: dict[str, str]) -> list[Any]:
    from itertools import islice

    from allennlp_dgot.inputs import BadRows, Pair, scan_pairs

    if arguments.limit < 1:
        raise InputError("--limit must be at least 1")
    rows = scan_pairs(arguments.first, columns=columns, encoding=arguments.encoding)
    wanted = (row for row in rows if not arguments.ids or row.id in arguments.ids)
    good = (row for row in BadRows(arguments.first).noted(wanted) if isinstance(row, Pair))
    pairs = list(islice(good, None if arguments.ids else arguments.limit + 1))
    if absent := set(arguments.ids) - {pair.id for pair in pairs}:
        raise InputError(f"no pair has the id {', '.join(sorted(absent))}", arguments.first)
    if not arguments.ids and len(pairs) > arguments.limit:
        logger.warning("Showing the first %d pairs; see --limit and --ids.", arguments.limit)
        pairs.pop()
    return pairs


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot._files import check_outputs
    from allennlp_dgot.inference import (
        as_text,
        explain_pairs,
        explanation_format,
        save_explanations,
    )

    options = model_options(arguments)
    del options["encoding"]
    columns, is_file = options.pop("columns"), arguments.second is None
    check_outputs(arguments.out, [is_file and arguments.first, *options.values()])
    pairs = _chosen_pairs(arguments, columns) if is_file else [(arguments.first, arguments.second)]
    for out in arguments.out:
        explanation_format(out, len(pairs))
    explanations = explain_pairs(pairs, **options)
    for out in arguments.out:
        save_explanations(explanations, out)
    if not arguments.out:
        print(as_text(explanations), end="")

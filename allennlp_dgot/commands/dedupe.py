"""Find the duplicates in a list of texts, or between it and a bank.

Writes each text with its group. Within a group, every two texts are duplicates.
"""

import argparse
import logging
from collections import Counter

from allennlp_dgot.commands._arguments import (
    add_format_argument,
    add_model_arguments,
    assignments,
    model_options,
)

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a table or plain lines of texts; - is standard input")
    add("-o", "--out", metavar="GROUPS", help="default: standard output")
    add("--pairs", metavar="PAIRS", help="also write the duplicate pairs, best first")
    add("--against", metavar="BANK", help="compare the texts with these, not with each other")
    add("--min-score", type=float, metavar="X", help="default: the model's threshold")
    add("--candidates", type=int, default=20, metavar="N", help="a text, on average (default: 20)")
    add("--rereads", type=float, metavar="N", help="pairs a text that fast rereads (default: 0.5)")
    add("--lines", action="store_true", help="take every line as a text, whatever it looks like")
    add_format_argument(parser)
    add_model_arguments(parser, "text or id")
    add(
        "--against-column",
        action="append",
        default=[],
        metavar="KEY=NAME",
        help="the same for the bank (default: as --column)",
    )


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot._files import check_outputs
    from allennlp_dgot.duplicates import dedupe
    from allennlp_dgot.errors import InputError
    from allennlp_dgot.tables import format_of, write_table

    options = model_options(arguments)
    outputs = [arguments.out or "-", *filter(None, [arguments.pairs])]
    check_outputs(outputs, [arguments.file, arguments.against, *options.values()])
    if outputs == ["-", "-"] or arguments.file == arguments.against == "-":
        raise InputError("only one file can be standard input, and only one standard output")
    for output in outputs:
        format_of(output, arguments.format)
    found = dedupe(
        arguments.file,
        against=arguments.against,
        min_score=arguments.min_score,
        candidates=arguments.candidates,
        against_columns=assignments(arguments.against_column, "--against-column KEY=NAME", False),
        rereads=arguments.rereads,
        lines=arguments.lines,
        **options,
    )
    if arguments.pairs:
        write_table(
            arguments.pairs,
            found.iter_pairs(),
            arguments.format,
            ("id1", "id2", "text1", "text2", "score"),
        )
    is_typed = format_of(arguments.out, arguments.format) in ("xlsx", "parquet")
    write_table(arguments.out, found.table if is_typed else found.groups, arguments.format)

    sizes = Counter(row["group"] for row in found.groups if "group" in row)
    if arguments.against:
        known = sum(row.get("duplicate_of") is not None for row in found.groups)
        outcome = f"{known:,} are in the bank"
    else:
        shared = [size for size in sizes.values() if size > 1]
        outcome = f"{sum(shared):,} are in {len(shared):,} groups of duplicates"
    logger.info(
        "Of %s texts, %s, at a score of %.3f or more among %d candidates a text.",
        *(f"{sizes.total():,}", outcome, found.min_score, arguments.candidates),
    )

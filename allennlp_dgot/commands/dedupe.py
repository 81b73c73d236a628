"""Find the duplicates in a list of texts, or between it and a bank or an index.

Writes each text with its group, the group's size and its representative.
"""

import argparse
import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp_dgot._levels import LEVELS
from allennlp_dgot.commands._arguments import (
    add_list_arguments,
    assignments,
    list_options,
)
from allennlp_dgot.commands._list_files import check_list_files
from allennlp_dgot.commands._summaries import (
    say_how_near_the_bank,
    say_what_stayed,
    say_what_was_compared,
)
from allennlp_dgot.errors import InputError

logger = logging.getLogger(__name__)

_PAIR_COLUMNS = ("id1", "id2", "score", "text1", "text2", "label")
_REMOVED_COLUMNS = ("id", "text", "kept_id", "kept_text", "score", "differs_in")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        metavar="FILE",
        nargs="+",
        help="tables, plain lines of texts or folders of those, read as one; - is standard input",
    )
    add("-o", "--out", metavar="GROUPS", help="default: standard output")
    add(
        "--level",
        choices=LEVELS,
        help="same: the same meaning or thing (default); topic: the same kind of request; "
        "exact: equal but for case and spacing; near: small edits of one text",
    )
    add(
        "--keep", choices=("all", "one"), help="one: write your table without its proven duplicates"
    )
    add("--removed", metavar="FILE", help="with --keep one, list each removed row and the kept one")
    add("--summary", metavar="FILE", help="also write a row for each group")
    add("--pairs", metavar="PAIRS", help="also write the duplicate pairs, best first")
    add("--against", metavar="BANK", help="compare the texts with these, not with each other")
    add("--index", metavar="DIR", help="check the texts against this index, and add them to it")
    add("--replace", action="store_true", help="with --index, replace a text that has the same id")
    add_list_arguments(parser)
    add(
        "--against-column",
        action="append",
        default=[],
        metavar="KEY=NAME",
        help="the columns of the bank (default: as --column)",
    )


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot._output_settings import write_settings
    from allennlp_dgot.duplicates import dedupe
    from allennlp_dgot.duplicates.revising import settings_of
    from allennlp_dgot.tables import format_of, write_table

    if arguments.removed and arguments.keep != "one":
        raise InputError("--removed lists the rows that --keep one deletes; give that too")
    outputs = [arguments.pairs, arguments.summary, arguments.removed]
    record_outputs = check_list_files(arguments, outputs, arguments.files, arguments.against)
    bank_columns = assignments(arguments.against_column, "--against-column KEY=NAME", False)
    options = list_options(arguments) | {"level": arguments.level, "against": arguments.against}
    options["against_columns"] = bank_columns
    texts = list(map(Path, arguments.files)) if arguments.files[1:] else arguments.files[0]
    found = dedupe(texts, index=arguments.index, replace=arguments.replace, **options)
    say_what_was_compared(found.columns, found.other_columns if arguments.keep == "one" else ())
    if arguments.pairs:
        pairs = (pair | {"label": None} for pair in found.iter_pairs())
        write_table(arguments.pairs, pairs, arguments.format, _PAIR_COLUMNS)
    if arguments.summary:
        groups = (row | {"examples": " | ".join(row["examples"])} for row in found.summary)
        write_table(arguments.summary, groups, arguments.format)

    sizes, known = Counter[int](), 0

    def counted(rows: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        nonlocal known
        for row in rows:
            sizes.update([row["group"]] if "group" in row else [])
            known += row.get("duplicate_of") is not None
            yield row

    is_typed = format_of(arguments.out, arguments.format) in ("xlsx", "parquet")
    rows = counted(found.iter_groups(own_headers=is_typed))
    if arguments.keep == "one":
        kept = found.kept
        if arguments.removed:
            write_table(arguments.removed, found.removed, arguments.format, _REMOVED_COLUMNS)
        write_table(arguments.out, kept, arguments.format, found.headers)
        logger.info("Kept %s of %s rows.", f"{len(kept):,}", f"{sum(1 for _ in rows):,}")
        say_what_stayed(found)
    else:
        write_table(arguments.out, rows, arguments.format)
    record_outputs()
    command = "index" if arguments.index else "against" if arguments.against else "dedupe"
    # What `--keep one` writes is the user's own table, with no result in it to review.
    settings = {} if arguments.keep == "one" else settings_of(options, found)
    write_settings(arguments.out, command, settings)
    shared = [size for size in sizes.values() if size > 1]
    outcome = f"{sum(shared):,} are in {len(shared):,} groups of duplicates"
    if arguments.against:
        outcome = f"{known:,} are in the bank"
    elif arguments.index:
        outcome += f" and {known:,} have one in the index"
    if arguments.level != "exact":
        outcome += f", at a score of {found.min_score:.3f} or more"
    if arguments.level not in ("exact", "near"):
        outcome += f" among {found.candidates} candidates for each text"
    logger.info("Of %s texts, %s.", f"{sizes.total():,}", outcome)
    if arguments.against and arguments.level not in ("exact", "near"):
        say_how_near_the_bank(found)

"""Find the duplicates in a list of texts, or between it and a bank or an index.

Writes each text with its group, the group's size and its representative.
"""

import argparse
import logging
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from allennlp_dgot._levels import LEVELS
from allennlp_dgot.commands._arguments import (
    add_against_column_argument,
    add_list_arguments,
    against_columns,
    list_options,
)
from allennlp_dgot.commands._list_files import check_list_files
from allennlp_dgot.commands._summaries import (
    say_how_near_the_bank,
    say_if_groups_are_tiny,
    say_what_stayed,
    say_what_was_compared,
    say_what_was_learned,
)
from allennlp_dgot.errors import InputError

if TYPE_CHECKING:
    from allennlp_dgot.duplicates import Duplicates

logger = logging.getLogger(__name__)

_PAIR_COLUMNS = ("id1", "id2", "score", "text1", "text2", "label")
_OF_A_CLEANED_TABLE = ("columns", "on", "block", "level", "corrections")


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
    add("--proven", action="store_true", help="with --min-score, still delete only on proof")
    add("--removed", metavar="FILE", help="with --keep one, list each removed row and the kept one")
    add("--summary", metavar="FILE", help="also write a row for each group")
    add("--pairs", metavar="PAIRS", help="also write the duplicate pairs, best first")
    add("--against", metavar="BANK", help="compare the texts with these, not with each other")
    add("--index", metavar="DIR", help="check the texts against this index, and add them to it")
    add("--replace", action="store_true", help="with --index, replace a text that has the same id")
    add_list_arguments(parser)
    add_against_column_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot._output_settings import write_settings
    from allennlp_dgot.duplicates import dedupe
    from allennlp_dgot.duplicates.revising import (
        CLEANED,
        REMOVED,
        SUMMARY,
        TABLE,
        settings_of,
        write_output,
    )
    from allennlp_dgot.tables import write_table

    if arguments.removed and arguments.keep != "one":
        raise InputError("--removed lists the rows that --keep one deletes; give that too")
    if arguments.proven and arguments.keep != "one":
        raise InputError("--proven limits what --keep one deletes; give that too")
    outputs = [arguments.pairs, arguments.summary, arguments.removed]
    record_outputs = check_list_files(arguments, outputs, arguments.files, arguments.against)
    bank_columns = against_columns(arguments)
    options = list_options(arguments) | {"level": arguments.level, "against": arguments.against}
    options["against_columns"] = bank_columns
    texts = list(map(Path, arguments.files)) if arguments.files[1:] else arguments.files[0]
    found = dedupe(texts, index=arguments.index, replace=arguments.replace, **options)
    if arguments.proven:
        found = found.proven()
    say_what_was_compared(found.columns, found.other_columns if arguments.keep == "one" else ())
    say_what_was_learned(found.weights)
    if arguments.pairs:
        pairs = (pair | {"label": None} for pair in found.iter_pairs())
        write_table(arguments.pairs, pairs, arguments.format, _PAIR_COLUMNS)
    cleans = arguments.keep == "one"
    if arguments.summary:
        write_output(found, SUMMARY, arguments.summary, arguments.format)
    if arguments.removed:
        write_output(found, REMOVED, arguments.removed, arguments.format)
    if note := write_output(found, CLEANED if cleans else TABLE, arguments.out, arguments.format):
        logger.warning("%s", note)
    record_outputs()
    settings = settings_of(options | {"files": arguments.files}, found)
    if cleans:
        # This is a table of the user's, and no result. A review of it compares the same columns.
        write_settings(arguments.out, "table", {key: settings[key] for key in _OF_A_CLEANED_TABLE})
    else:
        command = "index" if arguments.index else "against" if arguments.against else "dedupe"
        write_settings(arguments.out, command, settings)
    _summarise(found, arguments)


def _summarise(found: "Duplicates", arguments: argparse.Namespace) -> None:
    sizes, known, count = Counter[int](), 0, 0
    for row in found.iter_groups():
        if "group" in row:
            sizes[row["group"]] += 1
        known += row.get("duplicate_of") is not None
        count += 1
    if arguments.keep == "one":
        logger.info("Kept %s of %s rows.", f"{len(found.kept):,}", f"{count:,}")
        say_what_stayed(found, arguments.proven and arguments.min_score is not None)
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
    has_other_aim = arguments.against or arguments.index or arguments.on or arguments.keep == "one"
    if arguments.level in (None, "same") and not has_other_aim:
        say_if_groups_are_tiny(list(sizes.values()))

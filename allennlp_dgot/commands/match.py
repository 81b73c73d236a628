"""Match the rows of one table with those of another.

Writes each row of A with match_id, score, and the columns of its row of B.
"""

import argparse
import logging

from allennlp_dgot.commands._arguments import (
    add_list_arguments,
    assignments,
    list_options,
)
from allennlp_dgot.commands._list_files import check_list_files
from allennlp_dgot.commands._summaries import say_what_was_compared, say_what_was_learned

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("first", metavar="A", help="a table or plain lines of texts; - is standard input")
    add("second", metavar="B", help="the table to look in")
    add("-o", "--out", metavar="OUT", help="default: standard output")
    add("--one-to-one", action="store_true", help="use no row of B twice")
    add("--unmatched", metavar="FILE", help="also write the rows of A and B that have no match")
    add_list_arguments(parser)
    add(
        "--b-column",
        action="append",
        default=[],
        metavar="KEY=NAME",
        help="the columns of B (default: as --column)",
    )


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot._output_settings import write_settings
    from allennlp_dgot.duplicates import match
    from allennlp_dgot.duplicates.revising import settings_of
    from allennlp_dgot.tables import format_of, write_table

    outputs = [arguments.unmatched]
    record_outputs = check_list_files(arguments, outputs, [arguments.first], arguments.second)
    options = list_options(arguments) | {"one_to_one": arguments.one_to_one}
    second_columns = assignments(arguments.b_column, "--b-column KEY=NAME", False)
    found = match(arguments.first, arguments.second, second_columns=second_columns, **options)
    say_what_was_compared(found.columns)
    say_what_was_learned(found.weights)
    unmatched = found.unmatched
    if arguments.unmatched:
        write_table(arguments.unmatched, unmatched, arguments.format, ("side", "id", "text"))
    is_typed = format_of(arguments.out, arguments.format) in ("xlsx", "parquet")
    write_table(arguments.out, found.iter_rows(own_headers=is_typed), arguments.format)
    record_outputs()
    tables = {
        "files": [arguments.first],
        "against": arguments.second,
        "against_columns": second_columns,
    }
    write_settings(arguments.out, "match", settings_of(options | tables, found))
    if tied := sum(bool(row.get("match_tied")) for row in found):
        logger.warning("%d rows of A have several equally good partners; see match_tied.", tied)
    logger.info(
        "At a score of %.3f or more, %d rows of A and %d of B have no match%s.",
        found.min_score,
        *(sum(row["side"] == side for row in unmatched) for side in "AB"),
        "" if arguments.unmatched or not unmatched else "; --unmatched FILE lists them",
    )

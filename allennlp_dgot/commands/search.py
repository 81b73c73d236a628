"""List each new row's best candidates in a bank or an index, for a person to judge.

Writes a row for each candidate, with its rank, match_id, score and columns.
"""

import argparse

from allennlp_dgot.commands._arguments import (
    add_against_column_argument,
    add_column_arguments,
    add_format_argument,
    add_model_arguments,
    against_columns,
    model_options,
)
from allennlp_dgot.commands._list_files import check_list_files

_FLAGS = ("against", "index", "k", "on", "block", "lines")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("new", metavar="NEW", help="a table or plain lines of texts; - is standard input")
    add("-o", "--out", metavar="OUT", help="default: standard output")
    add("--against", metavar="BANK", help="the table to look in")
    add("--index", metavar="DIR", help="the index to look in; it is not changed")
    add("-k", type=int, default=5, metavar="N", help="candidates for each row (default: 5)")
    add_column_arguments(parser)
    add("--lines", action="store_true", help="take every line as a text, whatever it looks like")
    add_format_argument(parser)
    add_model_arguments(parser, "text or id", calibration=False)
    add_against_column_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot.duplicates import search
    from allennlp_dgot.tables import write_table

    record_outputs = check_list_files(arguments, [], [arguments.new], arguments.against)
    options = model_options(arguments) | {key: vars(arguments)[key] for key in _FLAGS}
    bank_columns = against_columns(arguments)
    found = search(arguments.new, against_columns=bank_columns, **options)
    write_table(arguments.out, found, arguments.format)
    record_outputs()

"""Score each pair of a table, keeping its columns and order.

Metrics follow if there are labels: on standard output with -o, and else on standard error.
"""

import argparse
import sys

from allennlp_dgot.commands._arguments import (
    add_format_argument,
    add_model_arguments,
    add_scheduler_argument,
    model_options,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a table of pairs; - is standard input")
    parser.add_argument("-o", "--out", metavar="OUT", help="default: standard output")
    add_format_argument(parser)
    add_scheduler_argument(parser)
    add_model_arguments(parser, "text1, text2, label or id")


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot._output_settings import write_settings
    from allennlp_dgot.inference import score_file

    options = model_options(arguments) | {"scheduler": arguments.scheduler}
    summary = score_file(arguments.file, arguments.out, format=arguments.format, **options)
    settings = {"columns": options["columns"]}
    if arguments.model or arguments.calibration:
        settings["min_score"] = summary.threshold
    write_settings(arguments.out, "score", settings)
    if summary.metrics:
        metrics = ", ".join(f"{name} {value:.3f}" for name, value in summary.metrics.items())
        print(
            f"{summary.labelled:,} labelled pairs at threshold {summary.threshold:.3f}: {metrics}",
            file=sys.stderr if arguments.out in (None, "-") else sys.stdout,
        )

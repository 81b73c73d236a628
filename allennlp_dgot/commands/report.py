"""Make tables and a plot from the records of `dgot benchmark`."""

import argparse

from allennlp_dgot.commands._arguments import names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", help="a benchmark's --out")
    parser.add_argument("--models", type=names, default=[], metavar="A,B", help="default: all")
    parser.add_argument(
        "--baseline", metavar="NAME", help="give each model's lead over this one, with an interval"
    )
    parser.add_argument(
        "--format",
        choices=("markdown", "latex", "csv"),
        default="markdown",
        help="for standard output (default: markdown)",
    )
    parser.add_argument("--out", metavar="DIR", help="also write every format and the plot here")


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot.experiments import Report

    models, baseline = arguments.models, arguments.baseline
    report = Report.load(
        arguments.directory, [*models, baseline] if models and baseline else models
    ).with_intervals()
    if baseline:
        report = report.against(baseline)
    if arguments.out:
        report.write(arguments.out)
    print(getattr(report, arguments.format)(), end="")

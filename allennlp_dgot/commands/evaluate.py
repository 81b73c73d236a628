"""Compare models on your labelled pairs or groups.

Gives each model's metrics with intervals, its lead over the first model, its speed and its worst
mistakes. -o also writes a page, a precision-recall plot, a table or JSON. With --truth it
scores the output of dedupe or match instead.
"""

import argparse

from allennlp_dgot.commands._arguments import (
    OTHER_MODELS,
    add_model_arguments,
    model_options,
    names,
)
from allennlp_dgot.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        metavar="FILE",
        nargs="+",
        help="a table of labelled pairs, or of texts with a group; - is standard input",
    )
    add(
        "--truth",
        metavar="COLUMN_OR_FILE",
        help="each row's true entity, where FILE is an output of dedupe or match; "
        "for match, give the second table as a second FILE",
    )
    add_model_arguments(parser, "text1, text2, label, weight, text, group or id")
    add(
        "--models",
        "--model",
        dest="model",
        type=names,
        action="extend",
        metavar="A,B",
        help=f"fast (default), {OTHER_MODELS}; --calibration is for the first",
    )
    add(
        "-o",
        "--out",
        action="append",
        default=[],
        metavar="OUT",
        help="a .html, .json, .txt, .png, .svg, .csv or .xlsx file, or a folder; may be repeated",
    )
    add("--mistakes", type=int, default=5, metavar="N", help="of each kind (default: %(default)s)")
    add("--group-pairs", type=int, metavar="N", help="the most drawn from groups (default: 2000)")


def run(arguments: argparse.Namespace) -> None:
    (_compare_models if arguments.truth is None else _score_output)(arguments)


def _score_output(arguments: argparse.Namespace) -> None:
    from allennlp_dgot._files import check_outputs
    from allennlp_dgot.evaluation import evaluate_groups

    output, *others = arguments.files
    if arguments.model or arguments.calibration or arguments.column or len(others) > 1:
        raise InputError("--truth runs no model; give one output, and for match the second table")
    if not all(out.lower().endswith(".json") for out in arguments.out):
        raise InputError("with --truth, -o writes a .json file")
    check_outputs(arguments.out, [*arguments.files, arguments.truth])
    second = others[0] if others else None
    found = evaluate_groups(
        output,
        arguments.truth,
        second=second,
        mistakes=arguments.mistakes,
        encoding=arguments.encoding,
    )
    for out in arguments.out:
        found.save(out)
    print(found)


def _compare_models(arguments: argparse.Namespace) -> None:
    from allennlp_dgot.evaluation import check_report_names, evaluate

    options = model_options(arguments)
    models = options.pop("model")
    check_report_names(arguments.out, [*arguments.files, *(models or ()), arguments.calibration])
    evaluation = evaluate(
        arguments.files,
        models,
        mistakes=arguments.mistakes,
        group_pairs=arguments.group_pairs,
        **options,
    )
    for out in arguments.out:
        evaluation.save(out)
    print(evaluation)

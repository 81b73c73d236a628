"""Fit the threshold to a few of your labelled pairs.

Give the file that it writes to score, explain and dedupe with --calibration.
"""

import argparse

from allennlp_dgot.commands._arguments import add_model_arguments, model_options

GOAL = "objective", "precision", "prevalence"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a table of labelled pairs; - is standard input")
    add("-o", "--out", default="calibration.json", metavar="OUT", help="default: %(default)s")
    add_goal_arguments(parser)
    add_model_arguments(parser, "text1, text2, label or weight", calibration=False)


def add_goal_arguments(parser: argparse.ArgumentParser, default: str = "accuracy") -> None:
    add = parser.add_argument
    add("--objective", choices=("accuracy", "f1", "precision"), help=f"default: {default}")
    add("--precision", type=float, metavar="P", help="find the most at this precision, such as 0.9")
    add(
        "--prevalence",
        type=float,
        metavar="P",
        help="the share of paraphrases in real use, such as 0.01 (default: that of the labels)",
    )


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot._files import check_outputs
    from allennlp_dgot.adaptation import calibrate

    check_outputs([arguments.out], [arguments.file, arguments.model])
    goal = {key: getattr(arguments, key) for key in GOAL}
    result = calibrate(arguments.file, **goal, **model_options(arguments))
    result.save(arguments.out)
    print(
        f"Threshold {result.threshold:.3f} for {result.objective}, from {result.labels:,} labels "
        f"({result.paraphrases:,} paraphrases). Expect, with a 95% interval:"
    )
    for name, estimate in result.estimates.items():
        print("  {name:9} {value:.2f}  [{low:.2f}, {high:.2f}]".format(name=name, **estimate))
    print(f"Written to {arguments.out}")

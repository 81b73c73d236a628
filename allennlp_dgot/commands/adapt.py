"""Learn from your labelled pairs, corrected groups or plain texts, and write a model folder.

Give the folder to any command with --model. What is learned from labels is kept only if
cross-validation shows a gain; otherwise only the threshold changes.
"""

import argparse

from allennlp_dgot.commands._arguments import add_model_arguments, model_options
from allennlp_dgot.commands.calibrate import add_goal_arguments
from allennlp_dgot.errors import InputError

_WITH_LABELS = ("objective", "precision", "tune", "group_pairs")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        metavar="LABELS",
        help="a table of labelled pairs, or of texts with a group; - is standard input",
    )
    add("-o", "--out", required=True, metavar="DIR", help="a new folder, or an earlier adapted one")
    add(
        "--no-labels",
        action="store_true",
        help="learn the domain from a list of texts, or from the texts of unlabelled pairs",
    )
    add("--lines", action="store_true", help="with --no-labels, take every line as a text")
    add("--tune", action="store_true", help="also tune the encoder: minutes, and the full install")
    add_goal_arguments(parser, "accuracy, or f1 for weighted labels")
    add("--group-pairs", type=int, metavar="N", help="the most drawn from groups (default: 2000)")
    add_model_arguments(parser, "text1, text2, label, weight, text or group", calibration=False)
    add("--model", help="fast (default), accurate, multilingual, a model folder or an archive")


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot.adaptation import adapt, adapt_to_texts

    options = model_options(arguments)
    if options.pop("device") >= 0:
        raise InputError("adapt runs on the CPU; leave out --device")
    given = vars(arguments)
    if arguments.no_labels:
        for key in filter(given.get, _WITH_LABELS):
            raise InputError(f"--{key.replace('_', '-')} needs labels; leave out one of the two")
        options |= {"prevalence": arguments.prevalence, "lines": arguments.lines}
        print(adapt_to_texts(arguments.file, arguments.out, **options))
    elif arguments.lines:
        raise InputError("plain lines have no labels; give --no-labels too")
    else:
        options |= {key: given[key] for key in (*_WITH_LABELS, "prevalence")}
        print(adapt(arguments.file, arguments.out, **options))
    print(f"Written to {arguments.out}; give it to any command with --model.")

"""Write a model as a folder that needs neither torch nor a network.

An output whose name ends in .tar.gz gets a ready model as an archive, for `allennlp evaluate` and
`allennlp predict`.
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a ready model, a folder or an archive")
    parser.add_argument("-o", "--out", default="model.tar.gz", help="default: %(default)s")


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot.inference import export

    export(arguments.model, arguments.out)
    print(f"Written to {arguments.out}")

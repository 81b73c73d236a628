"""Write the small model-written tables of the tutorials to a folder."""

import argparse
import logging

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default=".", metavar="DIR", help="default: the current folder")
    parser.add_argument(
        "--corpora", action="store_true", help="write the three corpora to train on instead"
    )
    parser.add_argument("--force", action="store_true", help="overwrite files of the same names")


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot._configs import write_examples

    count = write_examples(arguments.out, arguments.force, arguments.corpora)
    logger.info("Wrote %d files.", count)

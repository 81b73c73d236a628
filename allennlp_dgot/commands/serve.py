"""Answer over HTTP: score and explain pairs, and search and add to an index.

/openapi.json describes the routes.
"""

import argparse

from allennlp_dgot.commands._arguments import OTHER_MODELS, device
from allennlp_dgot.commands._listening import access_of, add_listening_arguments

_PORT = 8000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--index", metavar="DIR", help="from `dgot dedupe --index`; what is added is saved there")
    add_listening_arguments(parser, _PORT)
    add("--model", help=f"the index's own or else fast (default), {OTHER_MODELS}")
    add("--calibration", metavar="FILE", help="a threshold from `dgot calibrate`")
    add("--device", type=device, default="cpu", metavar="N", help="a GPU (default: cpu)")


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot.duplicates import Index
    from allennlp_dgot.inference import load
    from allennlp_dgot.web import address_of, create_app, listen, run_app

    access = access_of(arguments)
    with listen(access, _PORT if arguments.port is None else arguments.port) as listener:
        options = {"calibration": arguments.calibration, "device": arguments.device}
        if arguments.index is None:
            index, scorer = None, load(arguments.model, **options)
        else:
            is_chosen = arguments.model or arguments.calibration or arguments.device >= 0
            model = load(arguments.model, **options) if is_chosen else None
            index = Index.load(arguments.index, model)
            scorer = index.scorer
        # Counting reads the index, so that the first request need not.
        texts = "" if index is None else f" and {len(index):,} texts"
        print(f"Serving {scorer.name}{texts} at {address_of(listener)}", flush=True)
        run_app(create_app(scorer, index, access), listener)

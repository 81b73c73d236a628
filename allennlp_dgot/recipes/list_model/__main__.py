"""Fit the list model, and write it into the ready model `fast`.

The fits that left a family of lists out are written to WORK, for `benchmarks.lists` to measure.
"""

import argparse
import logging
from pathlib import Path

from allennlp_dgot._cache import cached_outputs
from allennlp_dgot._files import write_json
from allennlp_dgot.inference import load
from allennlp_dgot.recipes.list_model._examples import Examples
from allennlp_dgot.recipes.list_model._fit import Fit
from allennlp_dgot.recipes.list_model._public import public_lists, unrelated_texts
from allennlp_dgot.recipes.list_model._remembered import RememberingWork
from allennlp_dgot.recipes.list_model._written import written_lists
from allennlp_dgot.runtime import DEFAULT_LIST_MODEL


def main() -> None:
    parser = argparse.ArgumentParser(f"python -m {__package__}", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder with lists/ and pool/")
    add("--work", type=Path, default=Path("runs/list_model"), help="default: %(default)s")
    add("--out", type=Path, default=DEFAULT_LIST_MODEL, help="default: in the package")
    add("--folds", type=int, help="leave out several families at a time, which is quicker")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")

    sources = [*public_lists(arguments.data), *written_lists(unrelated_texts(arguments.data))]
    families = sorted({source.family for source in sources})
    count = arguments.folds or len(families)
    folds = {family: f"fold_{number % count}" for number, family in enumerate(families)}
    work = RememberingWork(load("fast"))
    with cached_outputs(arguments.work / "cache.sqlite"):
        logging.info("Finding the candidates of %d lists.", len(sources))
        lists = [Examples(source, work) for source in sources if source.entities]
        models = Fit(lists, folds).models()
    for fold, model in models.items():
        model.save(arguments.out if fold is None else arguments.work / f"{fold}.json")
    write_json(arguments.work / "folds.json", folds)


if __name__ == "__main__":
    main()

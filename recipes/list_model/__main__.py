"""Fit the list model, and then the row model for tables, into the package.

The fits that left a family of lists out are written to WORK, for the benchmarks to measure.
"""

import argparse
import logging
from pathlib import Path

from allennlp_dgot._cache import cached_outputs
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.scoring.list_model import ListModel
from allennlp_dgot.duplicates.scoring.row_model import ROW_MODEL
from allennlp_dgot.inference import load
from allennlp_dgot.inference.runtime import DEFAULT_LIST_MODEL
from recipes.list_model._examples import Examples
from recipes.list_model._fit import Fit
from recipes.list_model._public import public_lists, unrelated_texts
from recipes.list_model._remembered import RememberingWork
from recipes.list_model._rows import row_examples, row_models
from recipes.list_model._tables import WRITTEN, labelled_tables
from recipes.list_model._written import written_lists


def fit_list_model(data: Path, folder: Path, work: Work) -> None:
    sources = [*public_lists(data), *written_lists(unrelated_texts(data))]
    logging.info("Finding the candidates of %d lists.", len(sources))
    lists = [Examples(source, work) for source in sources if source.entities]
    for family, model in Fit(lists).models().items():
        model.save(DEFAULT_LIST_MODEL if family is None else left_out(folder, "lists", family))


def fit_row_model(data: Path, folder: Path, work: Work) -> None:
    def list_model(family: str) -> ListModel:
        is_public = family != WRITTEN
        return ListModel.load(
            left_out(folder, "lists", family) if is_public else DEFAULT_LIST_MODEL
        )

    examples = list(row_examples(labelled_tables(data), work, list_model))
    for family, model in row_models(examples).items():
        model.save(ROW_MODEL if family is None else left_out(folder, "rows", family))


def left_out(folder: Path, model: str, family: str) -> Path:
    return folder / f"{model} without {family}.json"


def main() -> None:
    parser = argparse.ArgumentParser(f"python -m {__package__}", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder with lists/ and pool/")
    add("--work", type=Path, default=Path("runs/list_model"), help="default: %(default)s")
    add("--only", choices=("lists", "rows"), help="fit one of the two; rows needs the other's fits")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    logging.getLogger("allennlp_dgot").setLevel(logging.ERROR)

    work = RememberingWork(load("fast"))
    with cached_outputs(arguments.work / "cache.sqlite"):
        if arguments.only != "rows":
            fit_list_model(arguments.data, arguments.work, work)
        if arguments.only != "lists":
            fit_row_model(arguments.data, arguments.work, work)


if __name__ == "__main__":
    main()

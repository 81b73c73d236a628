"""Writing a fitted model into the package."""

from dataclasses import replace
from pathlib import Path

from allennlp_dgot._files import write_json
from allennlp_dgot.predictors import ArchiveBackend
from allennlp_dgot.runtime import RECIPE, Description

_FORMAT_VERSION = 1


def write_ready(model: ArchiveBackend, folder: Path, english: bool) -> None:
    """A model folder that names its networks, and the recipe for the same model under AllenNLP."""
    weights = {name: value.tolist() for name, value in model.model.state_dict().items()}
    recipe = {"format_version": _FORMAT_VERSION, "weights": weights, "config": model.config}
    write_json(folder / RECIPE, recipe)
    model.export(folder, with_networks=False)
    replace(Description.load(folder), english=english).save(folder)

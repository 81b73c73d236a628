"""Writing fitted models, and the networks that ship with them, into the package."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from allennlp_dgot._files import write_json
from allennlp_dgot.inference.runtime import (
    READY_DIRECTORY,
    RECIPE,
    Description,
    convert,
    pretrained_config,
    pretrained_graph,
    pretrained_tokenizer,
    share_table,
    write_network,
)
from allennlp_dgot.predictors import ArchiveBackend

_FORMAT_VERSION = 1


def write_encoder(ready: Path = READY_DIRECTORY) -> None:
    name = "sentence-transformers/all-MiniLM-L6-v2"
    graph = pretrained_graph(name, classifier=False, int8=True)
    folder = ready / "networks/all-MiniLM-L6-v2"
    write_network(folder, pretrained_config(name), pretrained_tokenizer(name), graph)


def write_taught(model: Any, start: Path, name: str, ready: Path = READY_DIRECTORY) -> None:
    """A classifier of transformers in 8 bits, with the tokenizer of the folder it started from."""
    config = model.config.to_dict()
    weights = {key: values.numpy() for key, values in model.state_dict().items()}
    graph = convert(config, weights, classifier=True, int8=True)
    # Without its indentation the tokenizer is half the size, and quicker to load.
    tokenizer = json.loads(pretrained_tokenizer(str(start)))
    compact = json.dumps(tokenizer, ensure_ascii=False, separators=(",", ":"))
    write_network(ready / "networks" / name, config, compact, graph)


def share_subwords(name: str, ready: Path = READY_DIRECTORY) -> None:
    """Store a reader without its frozen table of subwords, which `reader_3` holds for them all."""
    share_table(*(ready / "networks" / each / "network.onnx" for each in (name, "reader_3")))


def write_ready(
    model: ArchiveBackend, name: str, ready: Path = READY_DIRECTORY, **described: Any
) -> None:
    """A model folder that names its networks, and the recipe for the same model under AllenNLP."""
    folder, config = ready / name, {**model.config, "model": dict(model.config["model"])}
    config["model"].pop("initializer", None)  # It names a file of the training.
    weights = {key: value.tolist() for key, value in model.model.state_dict().items()}
    recipe = {"format_version": _FORMAT_VERSION, "weights": weights, "config": config}
    write_json(folder / RECIPE, recipe)
    ArchiveBackend.of_recipe(folder).export(folder, with_networks=False)
    replace(Description.load(folder), **described).save(folder)

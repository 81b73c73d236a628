"""From a name in `--models` to the config of one run."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from allennlp_dgot._configs import Config, config_directory
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments._data import letter_of
from allennlp_dgot.experiments._finished import finished_config, finished_name, is_finished
from allennlp_dgot.experiments._untrained import UNTRAINED
from allennlp_dgot.inputs import DOMAIN_LETTERS


def _name_of(config: Path) -> str:
    """Without its fold, which is a letter, or a domain of the folder that holds the configs."""
    name, _, fold = config.stem.rpartition("_heldout_")
    is_fold = fold in DOMAIN_LETTERS or (config.resolve().parent.parent / fold).is_dir()
    return name if name and fold and is_fold else config.stem


def model_name(choice: str) -> str:
    """A config is known by its file name, and a peer with or without its publisher."""
    for name in UNTRAINED:
        if choice in (name, name.rpartition("/")[2], f"sentence-transformers/{name}"):
            return name
    if is_finished(choice):
        return finished_name(choice)
    return _name_of(Path(choice)) if Path(choice).is_file() else choice


def _shipped_configs() -> list[Path]:
    return sorted(config_directory().rglob("*.jsonnet"))


def _find(choice: str, heldout: str) -> Path:
    """The fold's own file, or else any: its data paths are replaced."""
    if Path(choice).is_file():
        given = Path(choice)
        candidates = [given, *sorted(given.parent.glob(f"*_heldout_*{given.suffix}"))]
    else:
        candidates = _shipped_configs()
    name = model_name(choice)
    candidates = [path for path in candidates if _name_of(path) == name]
    if not candidates:
        known = [
            *dict.fromkeys(_name_of(path) for path in _shipped_configs()),
            *UNTRAINED,
        ]
        raise InputError(f"no model or config file {choice!r}; the models are {', '.join(known)}")
    endings = f"_heldout_{heldout}", f"_heldout_{letter_of(heldout)}"
    own = [path for path in candidates if path.stem.endswith(endings)]
    return (own or candidates)[0]


def load_config(choice: str, heldout: str, sources: Sequence[str], subfolder: str = "") -> Config:
    """The config of one fold. Its paths begin with `data/` wherever the data really is."""
    import _jsonnet

    if is_finished(choice):
        return finished_config(choice, heldout, sources)
    path = _find(choice, heldout)
    try:
        config = json.loads(_jsonnet.evaluate_file(str(path), ext_vars=_environment()))
    except RuntimeError as error:
        raise InputError(" ".join(str(error).split()), path) from error
    if not isinstance(config, dict) or not {"model", "dataset_reader"} <= config.keys():
        raise InputError("not a training config: it needs a model and a dataset_reader", path)
    if "distributed" in config:
        raise InputError("a benchmark run uses one device; see --jobs and --devices", path)
    for key in ("test_data_path", "evaluate_on_test", "evaluation", "include_in_archive"):
        config.pop(key, None)
    for split in ("train", "validation"):
        files = (PurePosixPath("data", subfolder, domain, f"{split}.jsonl") for domain in sources)
        config[f"{split}_data_path"] = list(map(str, files))
    # The configs of `dgot prepare --own` find the word vectors from their own folder.
    beside = f"{path.parent.as_posix()}/../".removeprefix("./")
    vectors = {f"{beside}vectors.npz": "data/vectors.npz"}
    return _with_texts(config, lambda text: vectors.get(text, text))


def _environment() -> dict[str, str]:
    """What AllenNLP offers to `std.extVar`."""
    return {key: value for key, value in os.environ.items() if value.isprintable()}


def validation_reader(config: Config) -> Config:
    return config.get("validation_dataset_reader") or config["dataset_reader"]


def with_seed(config: Config, seed: int) -> Config:
    return {**config, "random_seed": seed, "numpy_seed": seed, "pytorch_seed": seed}


def relocated(value: Any, data: Path) -> Any:
    """A config, or part of one, with `data/` standing for the folder `data`."""

    def moved(text: str) -> str:
        return str(data / text.removeprefix("data/")) if text.startswith("data/") else text

    return _with_texts(value, moved)


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value

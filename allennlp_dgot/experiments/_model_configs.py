"""From a name in `--models` to the config of one run."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from allennlp_dgot._configs import Config, config_directory
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments._data import letter_of
from allennlp_dgot.experiments._finished import finished_config, finished_name, is_finished
from allennlp_dgot.experiments._untrained import UNTRAINED

_FOLD = re.compile(r"_heldout_[NTQC]$")


def model_name(choice: str) -> str:
    """A config is known by its file name, and a peer with or without its publisher."""
    for name in UNTRAINED:
        if choice in (name, name.rpartition("/")[2], f"sentence-transformers/{name}"):
            return name
    if is_finished(choice):
        return finished_name(choice)
    return _FOLD.sub("", Path(choice).stem) if Path(choice).is_file() else choice


def _shipped_configs() -> list[Path]:
    return sorted(config_directory().rglob("*.jsonnet"))


def _find(choice: str, heldout: str) -> Path:
    """The fold's own file, or else any: its data paths are replaced."""
    if Path(choice).is_file():
        given = Path(choice)
        candidates = [given, *sorted(given.parent.glob(f"*_heldout_?{given.suffix}"))]
    else:
        candidates = _shipped_configs()
    name = model_name(choice)
    candidates = [path for path in candidates if _FOLD.sub("", path.stem) == name]
    if not candidates:
        known = [
            *dict.fromkeys(_FOLD.sub("", path.stem) for path in _shipped_configs()),
            *UNTRAINED,
        ]
        raise InputError(f"no model or config file {choice!r}; the models are {', '.join(known)}")
    own = [path for path in candidates if path.stem.endswith(f"_heldout_{letter_of(heldout)}")]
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
    return config


def _environment() -> dict[str, str]:
    """What AllenNLP offers to `std.extVar`."""
    return {key: value for key, value in os.environ.items() if value.isprintable()}


def validation_reader(config: Config) -> Config:
    return config.get("validation_dataset_reader") or config["dataset_reader"]


def with_seed(config: Config, seed: int) -> Config:
    return {**config, "random_seed": seed, "numpy_seed": seed, "pytorch_seed": seed}


def relocated(value: Any, data: Path) -> Any:
    """A config, or part of one, with `data/` standing for the folder `data`."""
    if isinstance(value, dict):
        return {key: relocated(item, data) for key, item in value.items()}
    if isinstance(value, list):
        return [relocated(item, data) for item in value]
    if isinstance(value, str) and value.startswith("data/"):
        return str(data / value.removeprefix("data/"))
    return value

"""Config keys that would have no effect. Only training asks, so that every archive still loads."""

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import CONFIG_NAME

from allennlp_dgot._configs import WITHOUT_GRADIENTS, type_of

# Each key that acts through gradient descent, with the values at which it asks for nothing.
_OF_GRADIENTS: dict[str, list[Any]] = {
    "loss": ["head", {"type": "head"}],
    "rank_within_domains": [False],
    "regularizer": [],
    "precision": ["float32"],
    "dropout": [0, [0, 0]],
    "tuning": ["frozen"],
}


def refuse_unused_keys(serialization_dir: str) -> None:
    path = Path(serialization_dir, CONFIG_NAME)
    config = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    for name, key, block in _keys(config):
        if not (cause := _why_unused(name, key, block, config)):
            continue
        # The untrained ablations inherit this key from the configs that they are compared with.
        if (key, type_of(config["trainer"])) == ("rank_within_domains", "threshold_only"):
            warnings.warn(f"{name} has no effect {cause}", stacklevel=1)
        else:
            raise ConfigurationError(f"{name} has no effect {cause}; remove it")


def _keys(block: Any, prefix: str = "") -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The dotted name of each key that has a value, the key, and the object that holds it."""
    for key, value in block.items() if isinstance(block, dict) else ():
        if value is not None:
            yield prefix + key, key, block
            yield from _keys(value, f"{prefix}{key}.")


def _why_unused(name: str, key: str, block: dict[str, Any], config: dict[str, Any]) -> str:
    if key in ("tokenizer", "token_indexers", "max_tokens") and block.get("raw_text"):
        return "beside raw_text, where the model tokenizes"
    if key == "adapter_rank" and block.get("tuning") != "adapters":
        return "without tuning: 'adapters'"
    if (
        name == "trainer.target_labels"
        and block[key]
        and type(config["model"].get("constant")) in (int, float)
    ):
        return "beside a fixed model.constant"
    if not name.startswith("model.") or key not in _OF_GRADIENTS:
        return ""
    if block[key] in _OF_GRADIENTS[key]:
        return ""
    trainer = type_of(config.get("trainer"))
    # An initializer may load weights that were tuned elsewhere.
    if trainer in WITHOUT_GRADIENTS and not (key == "tuning" and "initializer" in config["model"]):
        return f"under the trainer {trainer}, which takes no gradient steps"
    if key in ("loss", "rank_within_domains") and type_of(block) == "product_of_experts":
        return "on product_of_experts, which has a loss of its own"
    if key == "regularizer" and type_of(block) == "gapx":
        return "on gapx, whose parts train on their own"
    return ""

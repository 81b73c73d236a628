"""The budgets of the GAPX protocol: the paper's, and one that a CPU can meet."""

from collections.abc import Callable
from typing import Any

from allennlp_dgot._configs import WITHOUT_GRADIENTS, type_of
from allennlp_dgot.experiments._model_configs import Config, validation_reader

BUDGETS = ("paper", "cpu")
CPU_TEST_PAIRS = 1000

_CPU_TRAINING_PAIRS = 4000
_CPU_VALIDATION_PAIRS = 1000
_TAKE_A_PRECISION = ("generator", "pair_classifier", "product_of_experts", "dg_ot")


def _changed(value: Any, change: Callable[[Config], Config]) -> Any:
    """`value` with `change` applied to every object in it."""
    if isinstance(value, dict):
        return change({key: _changed(item, change) for key, item in value.items()})
    return value


def within_cpu_budget(config: Config) -> Config:
    reader = config["dataset_reader"]
    return {
        **config,
        "dataset_reader": {"pairs_per_file": _CPU_TRAINING_PAIRS, **reader},
        "validation_dataset_reader": {
            **validation_reader(config),
            "pairs_per_file": _CPU_VALIDATION_PAIRS,
        },
        "trainer": _changed(
            config["trainer"],
            lambda part: {**part, "num_epochs": 1} if "num_epochs" in part else part,
        ),
    }


def in_fastest_precision(config: Config, device: int) -> Config:
    """bfloat16 for a transformer on a CPU that has it. Emulated, it would be slower."""
    import torch

    has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    model = config["model"]
    is_transformer = config["dataset_reader"].get("raw_text")
    is_trained = type_of(config.get("trainer")) not in WITHOUT_GRADIENTS
    takes_precision = is_transformer and is_trained and model["type"] in _TAKE_A_PRECISION
    if device < 0 and has_bfloat16 and takes_precision:
        return {**config, "model": {"precision": "bfloat16", **model}}
    return config

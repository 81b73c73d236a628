"""Budgets: how much of the data a protocol's runs read, so that a CPU can do them."""

from dataclasses import dataclass
from math import ceil
from typing import Any, Optional

from allennlp_dgot._configs import Config, type_of
from allennlp_dgot.experiments._model_configs import validation_reader

_TRANSFORMERS = ("transformer", "joint_transformer")


@dataclass(frozen=True)
class Budget:
    """One that changes nothing. Without a name, it is what DG-OT's protocol has by default."""

    name: Optional[str] = None
    test_pairs: Optional[int] = None
    """The most pairs that are scored of a held-out domain."""

    def source_pairs(self, sources: int) -> Optional[int]:
        """The most pairs that are scored of each of so many source domains."""
        return self.test_pairs

    def limited(self, config: Config) -> Config:
        return config

    def on_device(self, config: Config, device: int) -> Config:
        return config


class _CpuBudget(Budget):
    def limited(self, config: Config) -> Config:
        return {**_with_pairs(config, 4000, 1000), "trainer": _for_one_epoch(config["trainer"])}

    def on_device(self, config: Config, device: int) -> Config:
        """bfloat16 for a generator on a CPU that has it. Emulated, it would be slower.

        A classifier stays in float32. One epoch is barely enough for it to start on PAWS, so the
        precision can decide whether it does (see docs/gapx.md).
        """
        if _is_cpu_with_bfloat16(device) and type_of(config["model"]) == "generator":
            return {**config, "model": {"precision": "bfloat16", **config["model"]}}
        return config


@dataclass(frozen=True)
class _SharedBudget(Budget):
    """The sources share a number of pairs equally, so more domains do not mean more data."""

    training_pairs: int = 2400
    scored_pairs: int = 900
    """For the threshold, and as many again for the in-domain figures."""

    def source_pairs(self, sources: int) -> int:
        return ceil(self.scored_pairs / sources)

    def limited(self, config: Config) -> Config:
        if not (sources := len(config.get("train_data_path", ()))):
            return config
        return _with_pairs(config, ceil(self.training_pairs / sources), self.source_pairs(sources))

    def on_device(self, config: Config, device: int) -> Config:
        """bfloat16 for a transformer backbone on a CPU that has it, where it is much faster."""
        backbone = config["model"].get("backbone", {})
        if _is_cpu_with_bfloat16(device) and type_of(backbone) in _TRANSFORMERS:
            backbone = {"bfloat16": True, **backbone}
            return {**config, "model": {**config["model"], "backbone": backbone}}
        return config


def _with_pairs(config: Config, train: int, validation: int) -> Config:
    """With at most so many pairs of each file, unless the config limits its training itself."""
    return {
        **config,
        "dataset_reader": {"pairs_per_file": train, **config["dataset_reader"]},
        "validation_dataset_reader": {**validation_reader(config), "pairs_per_file": validation},
    }


def _is_cpu_with_bfloat16(device: int) -> bool:
    import torch

    return device < 0 and getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()


def _for_one_epoch(block: Any) -> Any:
    if not isinstance(block, dict):
        return block
    return {key: 1 if key == "num_epochs" else _for_one_epoch(v) for key, v in block.items()}


BUDGETS = {"paper": Budget("paper"), "cpu": _CpuBudget("cpu", test_pairs=1000)}
"""GAPX's."""
SHARED_BUDGET = _SharedBudget("cpu")
"""That of the protocols with held-out domains."""

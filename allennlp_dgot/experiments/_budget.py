"""The budgets of the GAPX protocol: the paper's, and one that a CPU can meet."""

from dataclasses import dataclass
from typing import Any, Optional

from allennlp_dgot._configs import Config, type_of
from allennlp_dgot.experiments._model_configs import validation_reader


@dataclass(frozen=True)
class Budget:
    """One that changes nothing. A protocol without budgets has this one, with no name."""

    name: Optional[str] = None
    test_pairs: Optional[int] = None

    def limited(self, config: Config) -> Config:
        return config

    def on_device(self, config: Config, device: int) -> Config:
        return config


class _CpuBudget(Budget):
    def limited(self, config: Config) -> Config:
        return {
            **config,
            "dataset_reader": {"pairs_per_file": 4000, **config["dataset_reader"]},
            "validation_dataset_reader": {**validation_reader(config), "pairs_per_file": 1000},
            "trainer": _for_one_epoch(config["trainer"]),
        }

    def on_device(self, config: Config, device: int) -> Config:
        """bfloat16 for a generator on a CPU that has it. Emulated, it would be slower.

        A classifier stays in float32. One epoch is barely enough for it to start on PAWS, so the
        precision can decide whether it does (see docs/gapx.md).
        """
        import torch

        has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
        if device < 0 and has_bfloat16 and type_of(config["model"]) == "generator":
            return {**config, "model": {"precision": "bfloat16", **config["model"]}}
        return config


def _for_one_epoch(block: Any) -> Any:
    if not isinstance(block, dict):
        return block
    return {key: 1 if key == "num_epochs" else _for_one_epoch(v) for key, v in block.items()}


BUDGETS = {"paper": Budget("paper"), "cpu": _CpuBudget("cpu", test_pairs=1000)}

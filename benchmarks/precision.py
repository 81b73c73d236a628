"""Whether a classifier learns PAWS in one epoch, in float32 and in bfloat16.

`benchmarks.papers precision` runs it. Only the source's validation split is scored.
"""

import json
from contextlib import nullcontext
from pathlib import Path

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from allennlp_dgot._files import write_json
from allennlp_dgot.experiments._model_configs import with_seed
from allennlp_dgot.experiments._run import Run
from allennlp_dgot.experiments._systems import SystemBuilder
from allennlp_dgot.experiments._training import TrainedModel
from benchmarks._studies import PRECISIONS

_PRODUCTS = (torch.ops.aten.mm.default, torch.ops.aten.addmm.default, torch.ops.aten.bmm.default)


class EmulatedBfloat16(TorchDispatchMode):
    """Multiplies bfloat16 matrices as the hardware does: it sums in float32 and rounds once.

    Torch's own emulation is many times slower than float32, and would take hours for one run.
    """

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if operation in _PRODUCTS and args[0].dtype == torch.bfloat16:
            return operation(*(matrix.float() for matrix in args), **(kwargs or {})).bfloat16()
        return operation(*args, **(kwargs or {}))


def measure(run: Run, precision: str, out: Path) -> None:
    """Train the model of `run` in `precision` and write its record, unless that is there."""
    path = out / f"{run.model}-{precision}-seed{run.seed}.json"
    if path.exists():
        return
    builder = SystemBuilder(run.setting, run.fold.sources, run.seed, -1)
    config = {**run.config, "model": {**PRECISIONS[precision], **run.config["model"]}}
    folder = run.setting.work / "training" / builder._key(config)
    data = run.setting.protocol.training_data(run.setting.data, run.setting.work)
    is_emulated = precision == "bfloat16" and not torch.cpu._is_avx512_bf16_supported()
    with EmulatedBfloat16() if is_emulated else nullcontext():
        summary = TrainedModel(with_seed(config, run.seed), data, folder, -1, ()).summary
    metrics = json.loads((folder / "metrics.json").read_bytes())
    record = {
        "model": run.model,
        "precision": precision,
        "emulated": is_emulated,
        "seed": run.seed,
        "training": summary,
        "training_loss": metrics["training_loss"],
        "validation_auroc": metrics["best_validation_auroc"],
        "learned_source": builder._has_learned(summary, config),
    }
    write_json(path, {"format_version": 1, **record})

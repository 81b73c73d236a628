"""Held-out accuracy and AUROC against the amount of training. `benchmarks.papers curves` runs it.

The curves are measured on the held-out domain's validation split, and steer nothing.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import torch
from allennlp.common import Params
from allennlp.data import DataLoader, DatasetReader
from allennlp.training import TrainerCallback

from allennlp_dgot._files import replacing, write_json
from allennlp_dgot.experiments._model_configs import validation_reader
from allennlp_dgot.experiments._run import Run
from allennlp_dgot.experiments._systems import SystemBuilder
from allennlp_dgot.experiments._training import TrainedModel
from allennlp_dgot.statistics import classification_metrics, fit_threshold

_CURVE = "curve.json"
_FIRST_BATCH = 16
_METRICS = {"accuracy": "held-out accuracy (%)", "auroc": "held-out AUROC (%)"}


@TrainerCallback.register("held_out_curve", exist_ok=True)
class HeldOutCurve(TrainerCallback):
    """Scores `path` each time that the number of batches has doubled.

    The threshold is fitted on the sources' validation pairs, and is not kept. The callback draws
    nothing at random and changes no weight, so the training goes as it would without it.
    """

    def __init__(self, serialization_dir: str, path: str) -> None:
        super().__init__(serialization_dir)
        self._path = path
        self._batches, self._next_point = 0, _FIRST_BATCH
        self._points: list[dict] = []

    def on_start(self, trainer, is_primary: bool = True, **kwargs) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        config = json.loads(Path(self.serialization_dir, "config.json").read_bytes())
        reader = DatasetReader.from_params(Params(validation_reader(config)))
        self._held_out = DataLoader.from_params(
            Params({"batch_size": 64}), reader=reader, data_path=self._path
        )
        self._held_out.index_with(trainer.model.vocab)

    def on_batch(self, trainer, *args, is_training: bool, **kwargs) -> None:
        self._batches += is_training
        if self._batches < self._next_point:
            return
        self._next_point *= 2
        model = trainer.model.eval()
        threshold = fit_threshold(*_scores_and_labels(model, trainer._validation_data_loader))
        metrics = classification_metrics(*_scores_and_labels(model, self._held_out), threshold)
        model.train()
        self._points.append({"batches": self._batches, **{key: metrics[key] for key in _METRICS}})

    def on_end(self, trainer, *args, **kwargs) -> None:
        write_json(Path(self.serialization_dir, _CURVE), {"points": self._points})


@torch.no_grad()
def _scores_and_labels(model, loader: DataLoader) -> tuple[list[float], list[bool]]:
    scores, labels = [], []
    for batch in loader:
        # Without its labels the batch stays out of the model's own metrics.
        labels += (batch.pop("label") == 1).tolist()
        scores += model(**batch)["score"].tolist()
    return scores, labels


def measure(run: Run, out: Path) -> None:
    """Train the model of `run` and write its curve, unless that is there.

    The model is trained where `run` itself looks for it, so that `run` need only score it.
    """
    path = out / f"{run.model}-{run.fold.name}.json"
    if path.exists():
        return
    config, folder = SystemBuilder(run.setting, run.fold.sources, run.seed, -1)._placed(run.config)
    if not (folder / _CURVE).exists():
        # A model that was trained without its curve counts as unfinished, and is trained again.
        (folder / "training.json").unlink(missing_ok=True)
    callback = {"type": "held_out_curve", "path": f"data/{run.fold.name}/validation.jsonl"}
    trainer = {**config["trainer"], "callbacks": [*config["trainer"]["callbacks"], callback]}
    TrainedModel({**config, "trainer": trainer}, run.setting.data.directory, folder, -1, ())
    about = {"model": run.model, "heldout": run.fold.name, "seed": run.seed}
    write_json(path, {"format_version": 1, **about, **json.loads((folder / _CURVE).read_bytes())})


def mean_curves(out: Path, folds: int) -> dict[str, list[dict]]:
    """Each model's mean over the folds, as far as the training went in all of them."""
    curves = defaultdict(list)
    for path in sorted(out.glob("*.json")):
        stored = json.loads(path.read_bytes())
        curves[stored["model"]].append(stored["points"])
    return {
        model: [
            {key: fmean(point[key] for point in points) for key in points[0]}
            for points in zip(*own, strict=False)
        ]
        for model, own in curves.items()
        if len(own) == folds
    }


def plot(
    curves: Mapping[str, Sequence[dict]],
    panels: Mapping[str, Sequence[str]],
    untrained: Mapping[str, float],
    path: Path,
) -> None:
    """A column for each entry of `panels`, which names a pooled and a transport model."""
    from matplotlib.figure import Figure

    figure = Figure((4 * len(panels), 6), 110, layout="constrained")
    axes = figure.subplots(len(_METRICS), len(panels), sharex=True, sharey="row", squeeze=False)
    for row, (metric, name) in zip(axes, _METRICS.items(), strict=True):
        row[0].set_ylabel(name)
        for panel, models in zip(row, panels.values(), strict=True):
            for model, head in zip(models, ("pooled head", "DG-OT"), strict=True):
                batches = [point["batches"] for point in curves[model]]
                values = [100 * point[metric] for point in curves[model]]
                panel.semilogx(batches, values, "o-", markersize=4, label=head)
            level = 100 * untrained[metric]
            panel.axhline(level, color="grey", linestyle="--", label="untrained transport (wrd)")
            panel.grid(alpha=0.3)
    for top, bottom, title in zip(axes[0], axes[-1], panels, strict=True):
        top.set_title(title)
        bottom.set_xlabel("batches of 64 pairs (an epoch has about 220)")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    with replacing(path) as temporary:
        figure.savefig(temporary)

"""A protocol says which models train and are tested on what, and how that is reported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Optional

from allennlp_dgot.corpora import GAPX_FOLDER
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments import _paper
from allennlp_dgot.experiments._budget import BUDGETS, SHARED_BUDGET, Budget
from allennlp_dgot.experiments._data import PreparedData, letter_of
from allennlp_dgot.experiments._records import Record, Result
from allennlp_dgot.experiments._shortcut import CUE_STATES, cued_data
from allennlp_dgot.gapx import paper as gapx_paper
from allennlp_dgot.statistics import RESAMPLES


@dataclass(frozen=True)
class Fold:
    name: str
    """Of its records."""
    title: str
    sources: list[str]
    heldout: list[str]


class Protocol:
    """DG-OT's: each domain is held out in turn, and the others are the sources."""

    name = "dgot"
    default_models: Sequence[str] = _paper.MODEL_ORDER
    subfolder = ""
    cues: Sequence[Optional[str]] = (None,)
    """Each test pair is scored in each of these states. The first is that of training."""
    keeps_parts = False
    """Whether a trained model's numbers for each pair stay beside the records."""

    model_order: Sequence[str] = _paper.MODEL_ORDER
    column_order: Sequence[str] = _paper.FOLD_ORDER
    metrics = {"accuracy": "accuracy", "f1": "F1", "macro_f1": "macro-F1", "auroc": "AUROC"}
    sides = {True: "Held-out", False: "In-domain"}
    has_means = has_gains = True

    def budget(self, name: Optional[str], devices: Sequence[int]) -> Budget:
        if name not in (None, "paper", "cpu"):
            raise InputError(f"no budget {name!r}; the budgets are {', '.join(BUDGETS)}")
        return SHARED_BUDGET if name == "cpu" else Budget()

    def folds(
        self, data: PreparedData, heldout: Sequence[str], sources: Sequence[str]
    ) -> list[Fold]:
        allowed, folds = data.find_domains(sources) or data.domains, []
        for name in data.find_domains(heldout) or data.domains:
            if others := [other for other in data.domains if other in allowed and other != name]:
                folds.append(Fold(name, f"{name} held out", others, [name]))
            elif heldout:
                raise InputError(f"{name} cannot be both held out and the only source")
        return folds

    def training_data(self, data: PreparedData, work: Path) -> Path:
        return data.directory

    def cell(self, record: Record, result: Result) -> tuple[str, bool]:
        """A result's column, and its side."""
        return record.heldout, result["held_out"]

    def tables(self) -> Mapping[tuple[bool, str], str]:
        """The title for each side and metric."""
        cells = product(self.sides, self.metrics)
        return {(side, key): f"{self.sides[side]} {self.metrics[key]}" for side, key in cells}

    def follows_paper(self, record: Record) -> bool:
        return {*record.results[0]["source"].split("+"), record.heldout} == set(self.column_order)

    def paper_figure(self, model: str, column: str, side: bool, metric: str) -> Optional[float]:
        return _paper.paper_figure(model, column, side, metric)

    def caption(self, record: Record, columns: Sequence[str]) -> str:
        folds = ", ".join(f"{letter_of(fold)} is {fold}" for fold in columns if letter_of(fold))
        budget = f" at the {record.data['budget']} budget," if "budget" in record.data else ""
        vectors = f" Word vectors: {record.data['vectors']}." if record.data["vectors"] else ""
        return (
            f"Percent, on the {record.split} splits,{budget} ± one standard deviation over seeds. "
            f"A column names the held-out domain{folds and f' ({folds})'}. Brackets hold a 95% "
            f"paired bootstrap interval over {RESAMPLES} resamples of the pairs.{vectors}"
        )


class _ShortcutProtocol(Protocol):
    """DG-OT's folds, with a cue word planted."""

    name, cues, has_gains = "shortcut", CUE_STATES, False

    def training_data(self, data: PreparedData, work: Path) -> Path:
        return cued_data(data, work)

    def follows_paper(self, record: Record) -> bool:
        return False


class _GapxProtocol(Protocol):
    """From one source to every other domain. The sides are the paper's shifted and near pairs."""

    name, subfolder, keeps_parts = "gapx", GAPX_FOLDER, True
    default_models = ("roberta", "idp", "oodp", "gap", "gapx")
    model_order, column_order = gapx_paper.MODEL_ORDER, gapx_paper.SHIFTED + gapx_paper.NEAR
    metrics = {**Protocol.metrics, "fitted_accuracy": "accuracy at the source's threshold"}
    sides = {True: "Shifted pairs", False: "Near pairs"}
    has_means = has_gains = False

    def budget(self, name: Optional[str], devices: Sequence[int]) -> Budget:
        name = name or ("paper" if min(devices) >= 0 else "cpu")
        return BUDGETS.get(name) or super().budget(name, devices)

    def folds(
        self, data: PreparedData, heldout: Sequence[str], sources: Sequence[str]
    ) -> list[Fold]:
        trainable = [name for name in data.domains if "train" in data.checksums[name]]
        chosen = data.find_domains("pit2015" if name == "pit" else name for name in sources)
        if heldout or not set(chosen) <= set(trainable):
            raise InputError(f"the protocol gapx takes no --heldout, and --sources of {trainable}")
        return [
            Fold(name, f"{name} as the source", [name], [d for d in data.domains if d != name])
            for name in chosen or trainable
        ]

    def cell(self, record: Record, result: Result) -> tuple[str, bool]:
        column = gapx_paper.column(result["source"], result["target"])
        return column, column not in gapx_paper.NEAR

    def tables(self) -> Mapping[tuple[bool, str], str]:
        cells = product(self.metrics, self.sides)
        return {(side, key): f"{self.sides[side]}: {self.metrics[key]}" for key, side in cells}

    def follows_paper(self, record: Record) -> bool:
        return True

    def paper_figure(self, model: str, column: str, side: bool, metric: str) -> Optional[float]:
        return gapx_paper.figure(model, column, metric)

    def caption(self, record: Record, columns: Sequence[str]) -> str:
        return (
            f"Percent, on the {record.split} splits, at the {record.data['budget']} budget, ± one "
            "standard deviation over seeds. Detectors decide at 0, with C from the source; those "
            "named for the paper's constant or for labels use knowledge of the target."
        )


def protocol_named(name: str) -> Protocol:
    known = {each.name: each for each in (Protocol, _GapxProtocol, _ShortcutProtocol)}
    if name not in known:
        raise InputError(f"no protocol {name!r}; the protocols are {', '.join(known)}")
    return known[name]()

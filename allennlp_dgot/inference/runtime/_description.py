"""model.json, which says what a model folder holds."""

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot._files import read_versioned, write_json
from allennlp_dgot.inference.runtime._judges import Judging
from allennlp_dgot.inference.runtime._triage import Triage

DESCRIPTION, HEAD, ENCODER = "model.json", "head.onnx", "encoder"
LIST_MODEL = "list_model.json"
RECIPE = "recipe.json"
"""Beside a ready model: the config and the weights of the AllenNLP model that it came from."""

# Version 2 added `standard_values`, and the `outputs` and `by_sentences` of a judge.
# Version 3 added `doubt` and `stand_ins`.
_FORMAT_VERSION = 3


@dataclass(frozen=True)
class Part:
    """A transformer. Its files are in the subfolder of its name, or else come from `source`."""

    source: str
    max_subwords: int
    int8: bool
    judging: Optional[Judging] = None
    """None for the encoder."""
    whole_texts: bool = False

    @property
    def is_classifier(self) -> bool:
        return self.judging is not None and self.judging.cross_encoder


@dataclass(frozen=True)
class Description:
    threshold: float
    fingerprints: list[str]
    """The model's own, and then those that earlier releases gave it."""
    parts: dict[str, Part]
    terms: list[str]
    min_cosine: Optional[float] = None
    otherwise: dict[str, float] = field(default_factory=dict)
    rereads: Optional[float] = None
    """Where `otherwise` is a fair estimate: how many pairs a text of a list are worth rereading."""
    nfkc: bool = False
    split_unspaced: bool = False
    english: bool = False
    """Whether to warn of texts that are unlike short English ones."""
    standard_values: bool = False
    doubt: dict[str, float] = field(default_factory=dict)
    stand_ins: dict[str, dict[str, float]] = field(default_factory=dict)

    @property
    def triage(self) -> Triage:
        names = {name: own.judging.names(name) for name, own in self.parts.items() if own.judging}
        return Triage(names, self.min_cosine, self.otherwise, self.doubt, self.stand_ins)

    def save(self, folder: Path) -> None:
        write_json(folder / DESCRIPTION, {"format_version": _FORMAT_VERSION, **asdict(self)})

    @classmethod
    def load(cls, folder: Path) -> "Description":
        path = folder / DESCRIPTION

        def build(parts: dict[str, Any], **fields: Any) -> "Description":
            if not (ENCODER in parts and fields["fingerprints"] and 0 <= fields["threshold"] <= 1):
                raise ValueError
            return cls(parts={name: _part(name, **part) for name, part in parts.items()}, **fields)

        return read_versioned(
            path, _FORMAT_VERSION, build, "model's description", "export it again"
        )


def _part(name: str, judging: Optional[dict[str, Any]], **fields: Any) -> Part:
    # The name is that of a subfolder, and must not lead out of the folder.
    if not re.fullmatch(r"[\w -]+", name) or (judging is None) != (name == ENCODER):
        raise ValueError
    return Part(judging=None if judging is None else Judging(**judging), **fields)

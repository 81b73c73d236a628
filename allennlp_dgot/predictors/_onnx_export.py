"""An AllenNLP model as a model folder. The head is traced, so a user's own terms go along."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime import (
    ENCODER,
    HEAD,
    Description,
    FolderBackend,
    Part,
    write_checksums,
    write_network,
    write_notices,
)
from allennlp_dgot.inputs import Pair
from allennlp_dgot.modules.backbones import JudgedBackbone, TokenStates, TransformerBackbone
from allennlp_dgot.modules.heads import CosineHead, Head, TransportHead

_SAMPLE = ["Tom paid 5 euros.", "Not now"], ["It cost 6 euros, Ann said.", "Later"]
_CHECKED = ["Is the shop open?", "a", "It is not far"], ["Has it opened", "b c", "It is far"]
# The axes of each input and output that vary.
_AXES = {
    **dict.fromkeys(("vectors1", "mask1", "spelling1", "signs1", "weights1"), ("batch", "m")),
    **dict.fromkeys(("vectors2", "mask2", "spelling2", "signs2", "weights2"), ("batch", "n")),
    **dict.fromkeys(("plan", "cost"), ("batch", "m", "n")),
}


class _Traceable(torch.nn.Module):
    def __init__(self, head: Head, inputs: list[str]) -> None:
        super().__init__()
        self.head, self._inputs = head, inputs

    def forward(self, *tensors: torch.Tensor) -> dict[str, torch.Tensor]:
        named = dict(zip(self._inputs, tensors, strict=True))
        odds = {k.removeprefix("judge_"): named.pop(k) for k in self._inputs if "judge_" in k}
        sides = ({k[:-1]: v for k, v in named.items() if k[-1] == side} for side in "12")
        result = self.head(*(replace(TokenStates.of(side), judgements=odds) for side in sides))
        return {"score": result.score, **result.details}


def export_folder(
    model: Any, folder: Path, fingerprints: list[str], english: bool, with_networks: bool
) -> None:
    """Without `with_networks` the folder names its transformers, and does not hold them."""
    backbone: Any = getattr(model, "backbone", None)
    is_judged = isinstance(backbone, JudgedBackbone)
    encoder, judges = (backbone._backbone, backbone._judges) if is_judged else (backbone, {})
    modules = {ENCODER: encoder, **judges}
    # A model folder's summary is always the mean state.
    is_cosine = isinstance(getattr(model, "head", None), CosineHead)
    if is_cosine and getattr(encoder, "pools_by_first", False):
        raise InputError("a cosine head on the first subword cannot be exported; use the archive")
    if not (
        type(encoder) is TransformerBackbone
        and all(hasattr(module, "tokenizer") for module in modules.values())
        and isinstance(model.head, (CosineHead, TransportHead))
    ):
        raise InputError(
            "only a transport head or a cosine head on a `transformer` backbone, alone or with "
            "cross_encoder and bi_encoder judges, can be exported; give this archive to --model as "
            "it is"
        )
    parts = {}
    for name, module in modules.items():
        network, tokenizer = module._network, module.tokenizer
        judging = getattr(module, "judging", None)
        parts[name] = Part(
            network.pinned_name,
            tokenizer.max_subwords,
            network.int8,
            judging,
            tokenizer.whole_texts,
        )
        if with_networks:
            config = network.config.to_dict()
            write_network(folder / name, config, tokenizer.description(), network.graph())
    _trace_head(model, folder / HEAD)
    keys = "min_cosine", "otherwise", "doubt", "stand_ins", "nfkc", "standard_values"
    settings = {key: getattr(backbone, key) for key in keys} if is_judged else {}
    settings["split_unspaced"] = encoder.split_unspaced
    terms = list(model.head.terms) if isinstance(model.head, TransportHead) else []
    Description(model.threshold, fingerprints, parts, terms, english=english, **settings).save(
        folder
    )
    if with_networks:
        write_notices(folder)
        write_checksums(folder)
    # A trace keeps one way through the code, which for a user's own part may not be the only one.
    pairs = [Pair("", *texts, None, "") for texts in zip(*_CHECKED, strict=True)]
    with torch.no_grad():
        expected = model.head(*model.backbone(*_CHECKED)).score.numpy()
    if abs(FolderBackend(folder).outputs(pairs, ["score"])["score"] - expected).max() > 0.02:
        raise InputError("the exported head scores otherwise; a part of it cannot be traced")


@torch.no_grad()
def _trace_head(model: Any, path: Path) -> None:
    sides = model.cpu().backbone(*_SAMPLE)
    inputs = {f"judge_{name}": odds for name, odds in sides[0].judgements.items()}
    for number, side in enumerate(sides, 1):
        inputs |= {f"{key}{number}": torch.as_tensor(v) for key, v in side.as_arrays().items()}
    traceable = _Traceable(model.head, list(inputs)).eval()
    outputs = list(traceable(*inputs.values()))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That this exporter is the older of torch's two.
        torch.onnx.export(
            traceable,
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={n: dict(enumerate(_AXES.get(n, ["batch"]))) for n in [*inputs, *outputs]},
            opset_version=17,
            dynamo=False,
        )

"""A pretrained transformer that is frozen, has adapters, or is tuned."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError

from allennlp_dgot._cache import through_cache
from allennlp_dgot.inference.runtime import (
    PACKAGED,
    OnnxNetwork,
    batches_by_length,
    convert,
    equal_length_batches,
    hub_file,
    is_convertible,
    pretrained_graph,
)
from allennlp_dgot.modules._fast.dropout import FastDropout
from allennlp_dgot.modules._pretrained.adapters import attach_adapters, merged_weights
from allennlp_dgot.modules._pretrained.loading import load_pretrained

_TUNINGS = ("frozen", "adapters", "layers", "full")
_CPU_SUBWORDS = 1024
_GPU_SUBWORDS = 16384

# A sequence's subword ids, and for each the text that it belongs to.
_Input = tuple[list[int], list[int]]


class Network(torch.nn.Module):
    """Gives each sequence its last layer's states, or with `classifier` one row of logits.

    Only a tuned network is in the state dict; others are loaded by name. With `int8` a frozen one
    runs on a CPU as it does in a model folder, if it is of an architecture that can. Otherwise
    `bfloat16` lowers the precision of its matrix products, in training and in scoring.
    """

    _place: torch.Tensor

    def __init__(
        self,
        name: str,
        tuning: str = "frozen",
        int8: bool = False,
        adapter_rank: int = 8,
        classifier: bool = False,
        dropout: bool = True,
        bfloat16: bool = False,
    ) -> None:
        super().__init__()
        if tuning not in _TUNINGS:
            raise ConfigurationError(f"tuning must be one of {_TUNINGS}, not {tuning!r}")
        if int8 and tuning != "frozen":
            raise ConfigurationError("int8 needs tuning: 'frozen'")
        self.config = load_pretrained("AutoConfig", name)
        self.name, self.tuning, self._classifier = name, tuning, classifier
        self._dropout, self._bfloat16 = dropout, bfloat16
        self.int8 = int8 and is_convertible(self.config.to_dict())
        self.register_buffer("_place", torch.empty(0), persistent=False)
        # torch does not look into a list, so a frozen network is not saved.
        self._frozen: list[Any] = []
        self.tuned: Any = None
        if tuning in ("layers", "full"):
            self.tuned = self._load().train(dropout)
            self.tuned.get_input_embeddings().requires_grad_(tuning == "full")
        elif tuning == "adapters":
            self.adapters = attach_adapters(self._model(), adapter_rank)

    def train(self, mode: bool = True) -> "Network":
        super().train(mode)
        if self.tuned is not None:
            self.tuned.train(mode and self._dropout)
        return self

    @property
    def revision(self) -> str:
        """The hub's commit, or the checksum of a network in the package. A folder has none."""
        return getattr(self.config, "checksum", None) or self.config._commit_hash or ""

    @property
    def pinned_name(self) -> str:
        commit = self.config._commit_hash
        return f"{self.name.partition('@')[0]}@{commit}" if commit else self.name

    def _load(self) -> Any:
        kind = "AutoModelForSequenceClassification" if self._classifier else "AutoModel"
        # On a CPU, the gradient of torch's fused attention is slow in bfloat16: it takes as long as
        # all the matrix products of a training step.
        options = {"attn_implementation": "eager"} if self._bfloat16 else {}
        model, loaded = load_pretrained(kind, self.name, output_loading_info=True, **options)
        if self._classifier and self.tuning == "frozen" and loaded["missing_keys"]:
            raise ConfigurationError(f"{self.name} has no trained classifier")
        if not self._classifier and hasattr(model, "pooler"):
            model.pooler = None
        return model

    def _model(self) -> Any:
        if self.tuned is None and not self._frozen:
            self._frozen.append(self._load().eval().requires_grad_(False))
        model = self._frozen[0] if self._frozen else self.tuned
        return model if model.device == self._place.device else model.to(self._place.device)

    def graph(self, int8: Optional[bool] = None) -> bytes:
        """The network as it is now, in ONNX."""
        int8 = self.int8 if int8 is None else int8
        if self.tuning == "frozen" and self._has_safetensors:
            return pretrained_graph(self.name, self._classifier, int8)
        weights = merged_weights(self._model(), getattr(self, "adapters", ()))
        return convert(self.config.to_dict(), weights, self._classifier, int8)

    @property
    def _has_safetensors(self) -> bool:
        """A download is taken to have them; a folder may hold older, pickled weights."""
        folder = hub_file(self.name, "config.json", lambda path: path.parent)
        return not (folder / "pytorch_model.bin").exists()

    @cached_property
    def _onnx(self) -> OnnxNetwork:
        return OnnxNetwork(self.graph())

    def forward(self, encodings: Sequence[Any]) -> list[torch.Tensor]:
        """From the tokenizer's encodings to a matrix for each."""
        inputs = [(encoding.ids, encoding.type_ids) for encoding in encodings]
        if self.tuning != "frozen":
            return self._run(inputs)
        device = self._place.device
        is_onnx = self.name.startswith(PACKAGED) or (self.int8 and device.type == "cpu")

        def compute(some: Sequence[_Input]) -> Sequence[Any]:
            return self._onnx.run(some) if is_onnx else [each.cpu() for each in self._run(some)]

        name = self.config.name_or_path
        identity = name, self.revision, self._classifier, is_onnx, self._bfloat16
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            outputs = through_cache(repr(identity), inputs, compute)
        return [torch.as_tensor(output, device=device) for output in outputs]

    def _batches(self, inputs: Sequence[_Input]) -> Iterable[Any]:
        lengths = [len(ids) for ids, _ in inputs]
        is_cpu = self._place.device.type == "cpu"
        if self.training and self.tuning == "layers" and is_cpu:
            # In parts there is less padding, and no large gradient of the embeddings to add up.
            return batches_by_length(lengths, len(inputs), _CPU_SUBWORDS // 2)
        if self.training and self.tuning != "frozen":
            return [range(len(inputs))]
        if is_cpu:  # There, padding costs more than a small batch does.
            return equal_length_batches(lengths, _CPU_SUBWORDS)
        return batches_by_length(lengths, len(inputs), _GPU_SUBWORDS)

    def _run(self, inputs: Sequence[_Input]) -> list[torch.Tensor]:
        if not self._bfloat16:
            return self._run_batches(inputs)
        with torch.autocast(self._place.device.type, torch.bfloat16):
            return [output.float() for output in self._run_batches(inputs)]

    def _run_batches(self, inputs: Sequence[_Input]) -> list[torch.Tensor]:
        model, outputs = self._model(), {}
        for indices in self._batches(inputs):
            ids, types = zip(*(inputs[index] for index in indices), strict=True)
            arguments = {
                "input_ids": self._padded(ids, self.config.pad_token_id or 0),
                "attention_mask": self._padded([[1] * len(row) for row in ids], 0),
            }
            if getattr(self.config, "type_vocab_size", 1) > 1:
                arguments["token_type_ids"] = self._padded(types, 0)
            with FastDropout() if self.training and self._dropout else nullcontext():
                result = model(**arguments)[0]
            for index, row, output in zip(indices, ids, result.unbind(), strict=True):
                outputs[index] = output.unsqueeze(0) if self._classifier else output[: len(row)]
        return [outputs[index] for index in range(len(inputs))]

    def _padded(self, rows: Sequence[list[int]], value: int) -> torch.Tensor:
        width = max(map(len, rows))
        padded = [row + [value] * (width - len(row)) for row in rows]
        return torch.tensor(padded, device=self._place.device)

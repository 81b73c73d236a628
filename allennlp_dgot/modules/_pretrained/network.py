"""A pretrained transformer that is frozen, has adapters, or is tuned in full."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from more_itertools import chunked

from allennlp_dgot._cache import through_cache
from allennlp_dgot.modules._fast.dropout import FastDropout
from allennlp_dgot.modules._fast.int8 import has_int8, quantize
from allennlp_dgot.modules._pretrained.adapters import attach_adapters
from allennlp_dgot.modules._pretrained.hub import load_pretrained

_TUNINGS = ("frozen", "adapters", "full")
# Enough for full-speed matrix products, and few enough to stay in the processor's cache.
_CPU_PIECES = 1024
_GPU_PIECES = 16384

# A sequence's piece ids, and for each the text that it belongs to.
_Input = tuple[list[int], list[int]]


class Network(torch.nn.Module):
    """Gives each sequence its last layer's states, or with `classifier` one row of logits.

    Only weights that train are in the state dict; the others are loaded by name. `int8` applies to
    a frozen network on an x86 CPU, and elsewhere the network runs in float32.
    """

    _place: torch.Tensor

    def __init__(
        self,
        name: str,
        tuning: str = "frozen",
        int8: bool = False,
        adapter_rank: int = 8,
        classifier: bool = False,
    ) -> None:
        super().__init__()
        if tuning not in _TUNINGS:
            raise ConfigurationError(f"tuning must be one of {_TUNINGS}, not {tuning!r}")
        if int8 and tuning != "frozen":
            raise ConfigurationError("int8 needs tuning: 'frozen'")
        self.config = load_pretrained("AutoConfig", name)
        self._name, self._tuning, self._int8, self._classifier = name, tuning, int8, classifier
        self.register_buffer("_place", torch.empty(0), persistent=False)
        # By whether it is in int8. torch does not look into a dict, so these are not saved.
        self._fixed: dict[bool, Any] = {}
        self.tuned: Optional[torch.nn.Module] = None
        if tuning == "full":
            self.tuned = self._load().train()
        elif tuning == "adapters":
            self.adapters = attach_adapters(self._model(), adapter_rank)

    def _load(self) -> Any:
        kind = "AutoModelForSequenceClassification" if self._classifier else "AutoModel"
        model = load_pretrained(kind, self._name)
        if not self._classifier and hasattr(model, "pooler"):
            model.pooler = None
        return model

    def _is_int8(self) -> bool:
        return self._int8 and self._place.device.type == "cpu" and has_int8()

    def _model(self) -> Any:
        if self.tuned is not None:
            return self.tuned
        int8 = self._is_int8()
        if int8 not in self._fixed:
            model = self._fixed[int8] = self._load().eval().requires_grad_(False)
            if int8:
                quantize(model.base_model)
        model = self._fixed[int8]
        return model if model.device == self._place.device else model.to(self._place.device)

    def forward(self, encodings: Sequence[Any]) -> list[torch.Tensor]:
        """From the tokenizer's encodings to a matrix for each."""
        inputs = [(encoding.ids, encoding.type_ids) for encoding in encodings]
        if self._tuning != "frozen":
            return self._run(inputs)
        source = self.config.name_or_path, self.config._commit_hash
        identity = repr((*source, self._classifier, self._is_int8()))
        with torch.no_grad(), torch.autocast(self._place.device.type, enabled=False):
            outputs = through_cache(
                identity, inputs, lambda some: [o.cpu() for o in self._run(some)]
            )
        return [torch.as_tensor(output, device=self._place.device) for output in outputs]

    def _batches(self, inputs: Sequence[_Input]) -> Iterator[list[int]]:
        if self.training and self._tuning != "frozen":
            yield list(range(len(inputs)))
            return
        # On a CPU, padding costs more than a small batch does.
        step, budget = (1, _CPU_PIECES) if self._place.device.type == "cpu" else (32, _GPU_PIECES)
        by_length = defaultdict(list)
        for place, (ids, _) in enumerate(inputs):
            by_length[-(-len(ids) // step) * step].append(place)
        for length, places in by_length.items():
            yield from chunked(places, max(1, budget // length))

    def _run(self, inputs: Sequence[_Input]) -> list[torch.Tensor]:
        model, outputs = self._model(), {}
        for places in self._batches(inputs):
            ids, types = zip(*(inputs[place] for place in places), strict=True)
            arguments = {
                "input_ids": self._padded(ids, self.config.pad_token_id or 0),
                "attention_mask": self._padded([[1] * len(row) for row in ids], 0),
            }
            if getattr(self.config, "type_vocab_size", 1) > 1:
                arguments["token_type_ids"] = self._padded(types, 0)
            with ExitStack() as modes:
                if self.training:
                    modes.enter_context(FastDropout())
                result = model(**arguments)[0]
            for place, row, output in zip(places, ids, result.unbind(), strict=True):
                outputs[place] = output.unsqueeze(0) if self._classifier else output[: len(row)]
        return [outputs[place] for place in range(len(inputs))]

    def _padded(self, rows: Sequence[list[int]], value: int) -> torch.Tensor:
        width = max(map(len, rows))
        padded = [row + [value] * (width - len(row)) for row in rows]
        return torch.tensor(padded, device=self._place.device)

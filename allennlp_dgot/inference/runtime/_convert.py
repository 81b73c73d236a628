"""A transformer's published weights as an ONNX graph, made without torch.

The graph takes sequences of one length and no mask, since on a CPU padding costs more than a small
batch does. It gives each subword's last state, or a classifier's logits.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime._graph import Graph

_ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "mpnet", "deberta-v2")
_MOST_SUBWORDS = 512
# Every architecture's weights go by BERT's names.
_RENAMED = {
    r"^(bert|roberta|mpnet|deberta)\.": "",
    r"attn\.q\.|self\.query_proj\.": "self.query.",
    r"attn\.k\.|self\.key_proj\.": "self.key.",
    r"attn\.v\.|self\.value_proj\.": "self.value.",
    r"attn\.o\.": "output.dense.",
    r"attention\.LayerNorm": "attention.output.LayerNorm",
    r"^classifier\.dense": "pooler.dense",
    r"^classifier\.out_proj": "classifier",
    r"gamma$": "weight",
    r"beta$": "bias",
}
# The variants that the graph has: a config may lack these keys, but not give them other values.
_EXPECTED = {
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
    "conv_kernel_size": 0,
    "share_att_key": True,
    "position_biased_input": False,
    "relative_attention": True,
    "norm_rel_ebd": "layer_norm",
}


def is_convertible(config: Mapping[str, Any]) -> bool:
    is_usual = all(config.get(key, value) == value for key, value in _EXPECTED.items())
    return is_usual and config.get("model_type") in _ARCHITECTURES


def convert(
    config: Mapping[str, Any], weights: Mapping[str, np.ndarray], classifier: bool, int8: bool
) -> bytes:
    if not is_convertible(config):
        raise InputError("only plain BERT, RoBERTa, MPNet and DeBERTa-v3 encoders run as ONNX")
    return _Converter(config, weights, int8).serialized(classifier)


class _Converter:
    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray], int8: bool
    ) -> None:
        self._config, self._kind, self._op = config, config["model_type"], Graph(int8)
        self._width, self._heads = config["hidden_size"], config["num_attention_heads"]
        self._weights = {}
        for name, values in weights.items():
            for pattern, replacement in _RENAMED.items():
                name = re.sub(pattern, replacement, name)
            self._weights[name] = values.astype(np.float32, copy=False)
        op = self._op
        self._batch = op("Concat", op("Shape", "ids"), [self._width], axis=0)
        self._by_head = op("Concat", op("Shape", "ids"), [self._heads, -1], axis=0)
        self._positions = op("Range", 0, op("Gather", self._batch, 1), 1)
        # For each query and key, its place among the distances -511 to 511 from key to query.
        distances = op("Sub", op("Unsqueeze", self._positions, [1]), self._positions)
        self._distances = op("Add", distances, _MOST_SUBWORDS - 1)

    def _pair(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def serialized(self, classifier: bool) -> bytes:
        op, layers = self._op, self._config["num_hidden_layers"]
        rows = op("Reshape", self._embedded(), [-1, self._width])
        for number in range(layers):
            layer = f"encoder.layer.{number}"
            attended = self._attended(rows, f"{layer}.attention.self")
            if classifier and number == layers - 1:
                # A classifier reads the first subword alone.
                attended, rows = (
                    op("Gather", self._padded(x), 0, axis=1) for x in (attended, rows)
                )
            rows = self._added(
                op("Reshape", attended, [-1, self._width]), rows, f"{layer}.attention"
            )
            weight, bias = self._pair(f"{layer}.intermediate.dense")
            rows = self._added(op("BiasGelu", op.product(rows, weight), bias), rows, layer)
        output = self._logits(rows) if classifier else self._padded(rows)
        return op.serialized(dict.fromkeys(("ids", "types"), ["batch", "length"]), output)

    def _padded(self, rows: str) -> str:
        return self._op("Reshape", rows, self._batch)

    def _embedded(self) -> str:
        op, table = self._op, self._weights.get
        states = op.look_up(self._weights["embeddings.word_embeddings.weight"], "ids")
        if (positions := table("embeddings.position_embeddings.weight")) is not None:
            first = 0 if self._kind == "bert" else self._config["pad_token_id"] + 1
            states = op("Add", states, op("Gather", positions[first:], self._positions))
        if (types := table("embeddings.token_type_embeddings.weight")) is not None:
            states = op("Add", states, op("Gather", types, "types") if len(types) > 1 else types)
        return self._normalized(states, "embeddings.LayerNorm")

    def _added(self, rows: str, residual: str, block: str) -> str:
        weight, bias = self._pair(f"{block}.output.dense")
        op = self._op
        summed = op("Add", op("Add", op.product(rows, weight), bias), residual)
        return self._normalized(summed, f"{block}.output.LayerNorm")

    def _normalized(self, states: str, name: str) -> str:
        epsilon = self._config["layer_norm_eps"]
        return self._op("LayerNormalization", states, *self._pair(name), epsilon=epsilon)

    def _attended(self, rows: str, name: str) -> str:
        op = self._op
        scale = (self._width // self._heads * (3 if self._kind == "deberta-v2" else 1)) ** -0.5

        def heads(part: str, factor: float = 1.0) -> str:
            weight, bias = self._pair(f"{name}.{part}")
            states = op("Add", op.product(rows, factor * weight), factor * bias)
            return op("Transpose", op("Reshape", states, self._by_head), perm=[0, 2, 1, 3])

        # Shape: (batch, heads, length, width of a head)
        query, key = heads("query", scale), heads("key")
        scores = op("MatMul", query, op("Transpose", key, perm=[0, 1, 3, 2]))
        if self._kind == "mpnet":
            scores = op("Add", scores, self._mpnet_bias())
        elif self._kind == "deberta-v2":
            scores = op("Add", scores, self._deberta_bias(query, key, name, scale))
        attended = op("MatMul", op("Softmax", scores), heads("value"))
        return op("Transpose", attended, perm=[0, 2, 1, 3])

    def _mpnet_bias(self) -> str:
        distances = np.arange(1 - _MOST_SUBWORDS, _MOST_SUBWORDS)
        sizes = np.abs(distances)
        logarithmic = 8 + (np.log2(sizes.clip(min=1) / 8) * 2).astype(int)
        buckets = 16 * (distances < 0) + np.where(sizes < 8, sizes, logarithmic.clip(max=15))
        table = self._weights["encoder.relative_attention_bias.weight"][buckets].T
        return self._op("Gather", table[None], self._distances, axis=2)

    def _deberta_bias(self, query: str, key: str, name: str, scale: float) -> str:
        """Each query against the relative positions' keys, and each key against their queries."""
        op, span = self._op, self._config["position_buckets"]
        distances = np.arange(1 - _MOST_SUBWORDS, _MOST_SUBWORDS)
        table = deberta_buckets(distances, span, self._config["max_position_embeddings"])
        buckets = op("Gather", table, self._distances)
        # A short sequence meets few of the buckets.
        low, high = (op("Reshape", op(end, buckets), [1]) for end in ("ReduceMin", "ReduceMax"))
        buckets, end = op("Sub", buckets, low), op("Add", high, 1)

        raw = self._weights["encoder.rel_embeddings.weight"]
        gain, shift = self._pair("encoder.LayerNorm")
        spread = np.sqrt(raw.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        embeddings = (raw - raw.mean(axis=1, keepdims=True)) / spread * gain + shift

        def scores(heads: str, part: str, chosen: str, factor: float) -> str:
            weight, bias = self._pair(f"{name}.{part}")
            projected = (factor * (embeddings @ weight.T + bias)).reshape(len(raw), self._heads, -1)
            stored = op("Cast", projected.transpose(1, 2, 0).astype(np.float16), to=1)
            products = op("MatMul", heads, op("Slice", stored, low, end, [2]))
            shape = op("Concat", op("Shape", products, end=2), [1, 1], axis=0)
            return op("GatherElements", products, op("Expand", chosen, shape), axis=3)

        of_keys = scores(key, "query", op("Transpose", buckets), scale)
        of_queries = scores(query, "key", buckets, 1.0)  # The queries are scaled already.
        return op("Add", of_queries, op("Transpose", of_keys, perm=[0, 1, 3, 2]))

    def _logits(self, first: str) -> str:
        op = self._op
        pooled = op("Gemm", first, *self._pair("pooler.dense"), transB=1)
        zeros = np.zeros(self._width, np.float32)
        active = op("BiasGelu", pooled, zeros) if self._kind == "deberta-v2" else op("Tanh", pooled)
        return op("Unsqueeze", op("Gemm", active, *self._pair("classifier"), transB=1), [1])


def deberta_buckets(distances: np.ndarray, span: int, longest: int) -> np.ndarray:
    """DeBERTa's row for each distance: one apiece up to `span` / 2, and logarithmic beyond."""
    half, sizes = span // 2, np.abs(distances)
    steps = np.log(sizes.clip(min=1) / half) / np.log((longest - 1) / half) * (half - 1)
    buckets = np.where(sizes <= half, distances, np.sign(distances) * (np.ceil(steps) + half))
    return (buckets + span).clip(0, 2 * span - 1).astype(np.int64)

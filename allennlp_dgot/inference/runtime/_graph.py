"""Writing an ONNX graph node by node."""

from collections.abc import Mapping
from typing import Any, Union

import numpy as np

# Without VNNI, x86 adds two products in 16 bits. Weights of 7 bits cannot overflow that, so every
# processor computes the same integers.
_WEIGHT_LEVELS = 63
_ZERO = np.uint8(128)
_FUSED = {"BiasGelu", "MatMulIntegerToFloat"}

Operand = Union[str, float, list[int], np.ndarray, np.generic]


class Graph:
    """Values are known by name. Any other operand becomes a constant."""

    def __init__(self, int8: bool) -> None:
        self._int8 = int8
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._quantized: dict[str, tuple[str, str]] = {}

    def __call__(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        from onnx.helper import make_node

        names, output = list(map(self._name, operands)), f"v{len(self._nodes)}"
        domain = "com.microsoft" if kind in _FUSED else ""
        self._nodes.append(make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _name(self, operand: Operand) -> str:
        from onnx.numpy_helper import from_array

        if isinstance(operand, str):
            return operand
        kind = {float: np.float32, int: np.int64, list: np.int64}.get(type(operand))
        self._constants.append(from_array(np.asarray(operand, kind), f"c{len(self._constants)}"))
        return self._constants[-1].name

    def look_up(self, table: np.ndarray, indices: str) -> str:
        if not self._int8:
            return self("Gather", table, indices)
        scales = np.abs(table).max(axis=1, keepdims=True).clip(min=1e-12) / 127
        levels = self("Gather", (table / scales).round().astype(np.int8), indices)
        return self("Mul", self("Cast", levels, to=1), self("Gather", scales, indices))

    def product(self, rows: str, weight: np.ndarray) -> str:
        """`rows` times the transpose of `weight`.

        In 8 bits each row has its own scale, so a result does not depend on the rest of its batch.
        """
        if not self._int8:
            return self("MatMul", rows, weight.T)
        if rows not in self._quantized:
            largest = self("ReduceMax", self("Abs", rows), axes=[1], keepdims=0)
            scale = self("Div", self("Max", largest, 1e-12), 127.0)
            zeros = self("Expand", _ZERO, self("Shape", scale))
            levels = self("QuantizeLinear", rows, scale, zeros, axis=0)
            self._quantized[rows] = levels, self("Unsqueeze", scale, [1])
        levels, scale = self._quantized[rows]
        steps = np.abs(weight).max(axis=1).clip(min=1e-12) / _WEIGHT_LEVELS
        rounded = (weight.T / steps).round().astype(np.int8)
        return self("Mul", self("MatMulIntegerToFloat", levels, rounded, 1.0, steps, _ZERO), scale)

    def serialized(self, inputs: Mapping[str, list[str]], output: str) -> bytes:
        """`inputs` are integers, and are given with the names of their axes."""
        from onnx import TensorProto, helper

        self._nodes.append(helper.make_node("Identity", [output], ["output"]))
        graph = helper.make_graph(
            self._nodes,
            "transformer",
            [helper.make_tensor_value_info(n, TensorProto.INT64, s) for n, s in inputs.items()],
            [helper.make_tensor_value_info("output", TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def static_graph(table: np.ndarray) -> bytes:
    """A network with no layers, in which a subword's state is its row of `table`, in 8 bits."""
    graph = Graph(int8=True)
    axes = ["texts", "subwords"]
    return graph.serialized({"ids": axes, "types": axes}, graph.look_up(table, "ids"))

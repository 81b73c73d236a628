"""Opening a graph in ONNX Runtime, so that it reads no other file and reports to nobody."""

import os
from collections.abc import Iterator
from typing import Any

# ONNX Runtime reads this when it is imported. Otherwise it stores a device id and queues a report.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def open_session(graph: bytes) -> Any:
    """A session that runs on one thread. Callers run a batch on each core."""
    import onnxruntime

    # This covers a program that imported ONNX Runtime before it imported this package.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # Its plans for reusing memory hold for one shape, and ours keep changing.
    options.enable_mem_pattern = False
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    session._model_bytes = None  # It would keep this second copy of the weights.
    return session


def has_external_tensors(graph: bytes) -> bool:
    """Whether a tensor anywhere in the graph names a file, which ONNX Runtime would read."""
    import onnx

    tensors = _messages(onnx.ModelProto.FromString(graph), onnx.TensorProto)
    return any(each.external_data or each.data_location == each.EXTERNAL for each in tensors)


def _messages(message: Any, kind: type) -> Iterator[Any]:
    """Walking every field reaches subgraphs, attributes, functions and sparse tensors alike."""
    if isinstance(message, kind):
        yield message
        return
    for field, value in message.ListFields():
        if field.type == field.TYPE_MESSAGE:
            for child in [value] if hasattr(value, "ListFields") else value:
                yield from _messages(child, kind)

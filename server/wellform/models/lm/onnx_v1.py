"""Lets the runtime use a model that was converted to `onnx-v1`, for when that is all there is."""

from pathlib import Path

import onnx
from onnx import TensorProto, helper

_ROTARY, _BIAS = slice(7, 9), 10
"""Where attention takes the rotary embedding's cosines and sines, and its mask."""


def adapted_graph(folder: Path) -> bytes:
    """The graph in `folder`, with the inputs that those of `graph.py` have. No file changes."""
    model = onnx.load(folder / "model.onnx", load_external_data=False)
    graph, value = model.graph, helper.make_tensor_value_info
    attention = [node for node in graph.node if node.op_type == "GroupQueryAttention"]
    for table in attention[0].input[_ROTARY]:
        graph.node.append(helper.make_node("Gather", [table, "positions"], [f"{table} by slot"]))
    for node in attention:
        node.input[_ROTARY] = [f"{table} by slot" for table in node.input[_ROTARY]]
        node.input.extend([""] * (_BIAS + 1 - len(node.input)))
        node.input[_BIAS] = "attention_bias"
    last = next(node for node in graph.node if "logits" in node.output)
    graph.node.append(helper.make_node("Gather", [last.input[0], "logits_at"], ["wanted"], axis=1))
    last.input[0] = "wanted"
    graph.input.extend(value(name, TensorProto.INT64, None) for name in ("positions", "logits_at"))
    graph.input.append(value("attention_bias", TensorProto.FLOAT, None))
    for output in graph.output:
        output.type.tensor_type.ClearField("shape")
    del graph.value_info[:]
    return bytes(model.SerializeToString())

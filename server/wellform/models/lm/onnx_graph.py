"""Builds an ONNX graph whose tensors go to a file at once, so that none stays in memory."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

_PAGE = 4096
_MICROSOFT = "com.microsoft"
_ITS_OPERATORS = (
    "GroupQueryAttention",
    "MatMulIntegerToFloat",
    "MatMulNBits",
    "QuickGelu",
    "SkipSimplifiedLayerNormalization",
)


class Graph:
    """Each method that adds a value returns the value's name."""

    def __init__(self, data: BinaryIO) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._tensors: list[TensorProto] = []
        self._data = data
        self._names = (f"v{number}" for number in count())

    def name(self) -> str:
        return next(self._names)

    def node(self, operator: str, *inputs: str, to_be: Sequence[str] = (), **options: Any) -> str:
        """Return the name of its first output. `to_be` names the outputs."""
        outputs = to_be or [self.name()]
        domain = _MICROSOFT if operator in _ITS_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **options))
        return outputs[0]

    def constant(self, value: float | list[int], kind: type[np.generic] = np.int64) -> str:
        self._tensors.append(numpy_helper.from_array(np.array(value, kind), self.name()))
        return self._tensors[-1].name

    def tensor(self, array: NDArray[Any]) -> str:
        offset = self._data.seek(-self._data.tell() % _PAGE, 1)
        self._data.write(np.ascontiguousarray(array).data)
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=self.name(), data_type=kind, dims=array.shape)
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": Path(self._data.name).name, "offset": offset, "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._tensors.append(tensor)
        return tensor.name

    def model(
        self, inputs: Sequence[onnx.ValueInfoProto], outputs: Sequence[onnx.ValueInfoProto]
    ) -> onnx.ModelProto:
        whole = helper.make_graph(self._nodes, "transformer", inputs, outputs, self._tensors)
        operator_sets = [helper.make_opsetid("", 22), helper.make_opsetid(_MICROSOFT, 1)]
        return helper.make_model(whole, ir_version=10, opset_imports=operator_sets)

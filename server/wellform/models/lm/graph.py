"""Writes a transformer as an ONNX graph in which every large product is one of 8-bit integers.

The residual stream is rotated as a whole (see `quantization.py`), and the norms' weights are folded
into the matrices that follow them. What leaves a norm then has a known size and no outliers, so it
takes a fixed scale. The other inputs are rotated in blocks, and take a scale for each token.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

import ml_dtypes  # noqa: F401  # teaches numpy bfloat16, which most weights are published in
import numpy as np
import onnx
from onnx import TensorProto, helper
from safetensors import safe_open

from wellform.models.lm.layout import Layout
from wellform.models.lm.onnx_graph import Graph
from wellform.models.lm.quantization import (
    BLOCK,
    LARGEST,
    Floats,
    hadamard,
    quantized,
    quantized_in_blocks,
    rotated,
    rotated_in_blocks,
)

_CLIP = 3.6
"""The largest value after a norm that is not cut off, in standard deviations."""
_ZERO = 128
"""Activations are unsigned and weights signed, which is the pair that processors multiply."""
_EARLY_LAYERS = 4
"""In one of these, a neuron of the first token fires a thousand times as hard as any other (Sun et
al., 2024). Every later layer attends to the result, so it is kept as exact as can be."""
_ROWS_AT_ONCE = 4096


def write(source: Path, target: Path) -> None:
    layout = Layout.of(source)
    assert layout
    with (target / "model.onnx.data").open("wb") as data:
        model = _Transformer(layout, _Weights(source), Graph(data)).model()
    onnx.save(model, target / "model.onnx")
    decoder = {"head_size": layout.head_size, "num_key_value_heads": layout.key_heads}
    decoder["num_hidden_layers"] = layout.num_hidden_layers
    sizes = {"context_length": layout.max_position_embeddings, "decoder": decoder}
    (target / "genai_config.json").write_text(json.dumps({"model": sizes}))


class _Weights:
    def __init__(self, folder: Path) -> None:
        names = {"model.safetensors"}
        if not (folder / "model.safetensors").exists():
            index = json.loads((folder / "model.safetensors.index.json").read_bytes())
            names = set(index["weight_map"].values())
        files: list[Any] = [safe_open(folder / name, "np") for name in names]
        self._files = {name: file for file in files for name in file.keys()}  # noqa: SIM118

    def __contains__(self, layer: str) -> bool:
        return f"{layer}.weight" in self._files

    def __getitem__(self, layer: str) -> Floats:
        return self._read(f"{layer}.weight")

    def bias(self, layer: str) -> Floats | None:
        return self._read(f"{layer}.bias") if f"{layer}.bias" in self._files else None

    def _read(self, name: str) -> Floats:
        return np.asarray(self._files[name].get_tensor(name), np.float32)


class _Quantized(NamedTuple):
    """The names of a tensor of integers, and of the scales that turn them back."""

    integers: str
    scales: str


class _Transformer:
    def __init__(self, layout: Layout, weights: _Weights, graph: Graph) -> None:
        self._layout, self._weights, self._graph = layout, weights, graph
        node, constant = graph.node, graph.constant
        rotary = (each(layout.angles()).astype(np.float32) for each in (np.cos, np.sin))
        lengths = node("ReduceSum", "attention_mask", constant([1]), keepdims=0)
        longest = node("Gather", node("Shape", "attention_mask"), constant(1))
        self._positions = (
            node("Cast", node("Sub", lengths, constant([1])), to=TensorProto.INT32),
            node("Cast", longest, to=TensorProto.INT32),
            # Attention takes a slot's number for its position, so it gets these by slot.
            *(node("Gather", graph.tensor(table), "positions") for table in rotary),
            *("", "attention_bias"),
        )
        self._ones = graph.tensor(np.ones(layout.hidden_size, np.float32))
        self._zero = constant(_ZERO, np.uint8)

    def model(self) -> onnx.ModelProto:
        graph, layers = self._graph, self._layout.num_hidden_layers
        # Where these two are tied, either may be the one that was saved.
        tables = [self._table(e) for e in ("model.embed_tokens", "lm_head") if e in self._weights]
        stream = self._embedded(tables[0])
        normed = self._norm(stream, self._ones)
        for layer in range(layers):
            attended = self._attention(normed, layer)
            if layer + 1 == layers:  # from here on, no position needs another
                attended, stream = self._wanted(attended), self._wanted(stream)
            normed, stream = self._add_and_norm(stream, self._attention_output(attended, layer))
            normed, stream = self._add_and_norm(stream, self._mlp(normed, layer))
        graph.node("Identity", self._logits(normed, tables[-1]), to_be=["logits"])
        return graph.model(*self._interface())

    def _interface(self) -> tuple[list[onnx.ValueInfoProto], list[onnx.ValueInfoProto]]:
        layout, value = self._layout, helper.make_tensor_value_info

        def caches(name: str) -> list[onnx.ValueInfoProto]:
            shape = 1, layout.key_heads, "slots", layout.head_size
            parts = (f"{n}.{e}" for n in range(layout.num_hidden_layers) for e in ("key", "value"))
            return [value(f"{name}.{part}", TensorProto.FLOAT, shape) for part in parts]

        inputs = [
            value("input_ids", TensorProto.INT64, [1, "new"]),
            value("positions", TensorProto.INT64, ["all"]),
            value("attention_mask", TensorProto.INT64, [1, "all"]),
            value("attention_bias", TensorProto.FLOAT, [1, 1, "new", "all"]),
            value("logits_at", TensorProto.INT64, ["wanted"]),
        ]
        logits = value("logits", TensorProto.FLOAT, [1, "wanted", "tokens"])
        return [*inputs, *caches("past_key_values")], [logits, *caches("present")]

    def _table(self, name: str) -> _Quantized:
        table = self._weights[name]
        for rows in np.split(table, range(_ROWS_AT_ONCE, len(table), _ROWS_AT_ONCE)):
            rows[:] = rotated(rows)
        return self._matrix(table)

    def _embedded(self, table: _Quantized) -> str:
        node = self._graph.node
        columns = node("Gather", table.integers, "input_ids", axis=1)
        rows = node("Transpose", node("Cast", columns, to=TensorProto.FLOAT), perm=[1, 2, 0])
        tokens = node("Unsqueeze", "input_ids", self._graph.constant([2]))
        return node("Mul", rows, node("Gather", table.scales, tokens))

    def _wanted(self, values: str) -> str:
        return self._graph.node("Gather", values, "logits_at", axis=1)

    def _logits(self, normed: str, table: _Quantized) -> str:
        """The last norm's weights get a matrix of their own, since the table may be shared."""
        weights = rotated(rotated(np.diag(self._weights["model.norm"])).T)
        return self._product(self._by_token(self._float_product(normed, weights)), table)

    def _attention(self, normed: str, layer: int) -> str:
        layout, own = self._layout, f"model.layers.{layer}"
        inputs, heads = self._by_fixed_scale(normed), layout.num_attention_heads
        norm, block = f"{own}.input_layernorm", hadamard(layout.head_size)
        parts = [self._input_weights(f"{own}.self_attn.{each}_proj", norm) for each in "qkv"]
        # Attention only averages the values, so their rotation comes out on its other side.
        parts[2] = rotated_in_blocks(parts[2].T, block).T
        if f"{own}.self_attn.q_norm" in self._weights:
            query, key, value = (self._linear(inputs, each) for each in parts)
            query = self._norm_by_head(query, f"{own}.self_attn.q_norm", heads)
            key = self._norm_by_head(key, f"{own}.self_attn.k_norm", layout.key_heads)
        else:  # it takes all three as one
            query, key, value = self._linear(inputs, np.concatenate(parts)), "", ""
        return self._graph.node(
            "GroupQueryAttention",
            *(query, key, value, f"past_key_values.{layer}.key", f"past_key_values.{layer}.value"),
            *self._positions,
            to_be=[self._graph.name(), f"present.{layer}.key", f"present.{layer}.value"],
            num_heads=heads,
            kv_num_heads=layout.key_heads,
            do_rotary=1,
        )

    def _attention_output(self, attended: str, layer: int) -> str:
        own, block = f"model.layers.{layer}.self_attn.o_proj", hadamard(self._layout.head_size)
        return self._linear(self._by_token(attended), self._output_weights(own, block))

    def _mlp(self, normed: str, layer: int) -> str:
        graph, own, inputs = self._graph, f"model.layers.{layer}", self._by_fixed_scale(normed)
        norm, width = f"{own}.post_attention_layernorm", self._layout.intermediate_size
        gate, up = (
            self._linear(inputs, self._input_weights(f"{own}.mlp.{each}_proj", norm))
            for each in ("gate", "up")
        )
        gated = graph.node("Mul", graph.node("QuickGelu", gate, alpha=1.0), up)  # that is SiLU
        if layer < _EARLY_LAYERS:
            return self._blockwise_linear(
                gated, self._output_weights(f"{own}.mlp.down_proj", hadamard(1))
            )
        block = hadamard(width)
        mixed = self._reshaped(self._float_product(self._reshaped(gated, len(block)), block), width)
        return self._linear(
            self._by_token(mixed), self._output_weights(f"{own}.mlp.down_proj", block)
        )

    def _input_weights(self, layer: str, norm: str) -> Floats:
        """The weights of a layer that reads the stream through `norm`, then its bias."""
        return self._with_bias(rotated(self._weights[layer] * self._weights[norm]), layer)

    def _output_weights(self, layer: str, block: Floats) -> Floats:
        """The same for a layer that adds to the stream, from inputs that `block` has rotated."""
        return rotated(self._with_bias(rotated_in_blocks(self._weights[layer], block), layer).T).T

    def _with_bias(self, matrix: Floats, layer: str) -> Floats:
        bias = self._weights.bias(layer)
        return np.column_stack([matrix, np.zeros_like(matrix[:, 0]) if bias is None else bias])

    def _linear(self, inputs: _Quantized, with_bias: Floats) -> str:
        product = self._product(inputs, self._matrix(with_bias[:, :-1]))
        return self._biased(product, with_bias[:, -1])

    def _blockwise_linear(self, inputs: str, with_bias: Floats) -> str:
        """More exact and, for many tokens, slower: each block of both sides has its own scale."""
        rows, columns = with_bias[:, :-1].shape
        integers, scales = quantized_in_blocks(with_bias[:, :-1])
        tensors = self._graph.tensor(integers), self._graph.tensor(scales)
        # Level 4 quantizes the inputs to int8 too.
        options: dict[str, Any] = {"bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        product = self._graph.node("MatMulNBits", inputs, *tensors, N=rows, K=columns, **options)
        return self._biased(product, with_bias[:, -1])

    def _biased(self, product: str, bias: Floats) -> str:
        return self._graph.node("Add", product, self._graph.tensor(bias)) if bias.any() else product

    def _matrix(self, rows: Floats) -> _Quantized:
        integers, scales = quantized(rows)
        return _Quantized(self._graph.tensor(integers.T), self._graph.tensor(scales))

    def _product(self, inputs: _Quantized, matrix: _Quantized) -> str:
        operands = inputs.integers, matrix.integers, inputs.scales, matrix.scales, self._zero
        return self._graph.node("MatMulIntegerToFloat", *operands)

    def _float_product(self, inputs: str, matrix: Floats) -> str:
        return self._graph.node("MatMul", inputs, self._graph.tensor(matrix))

    def _by_fixed_scale(self, normed: str) -> _Quantized:
        scale = self._graph.constant(_CLIP / LARGEST, np.float32)
        return _Quantized(self._graph.node("QuantizeLinear", normed, scale, self._zero), scale)

    def _by_token(self, values: str) -> _Quantized:
        node, constant = self._graph.node, self._graph.constant
        largest = node("ReduceMax", node("Abs", values), constant([-1]))
        step = constant(1 / LARGEST, np.float32)
        integers = node("QuantizeLinear", node("Div", values, largest), step, self._zero)
        return _Quantized(integers, node("Mul", largest, step))

    def _reshaped(self, values: str, channels: int) -> str:
        return self._graph.node("Reshape", values, self._graph.constant([0, -1, channels]))

    def _norm(self, inputs: str, weights: str) -> str:
        epsilon = self._layout.rms_norm_eps
        return self._graph.node("SimplifiedLayerNormalization", inputs, weights, epsilon=epsilon)

    def _norm_by_head(self, inputs: str, name: str, heads: int) -> str:
        size, weights = self._layout.head_size, self._graph.tensor(self._weights[name])
        return self._reshaped(self._norm(self._reshaped(inputs, size), weights), heads * size)

    def _add_and_norm(self, stream: str, update: str) -> tuple[str, str]:
        """Return the sum with and without the norm."""
        normed, total = self._graph.name(), self._graph.name()
        self._graph.node(
            "SkipSimplifiedLayerNormalization",
            *(stream, update, self._ones),
            to_be=[normed, "", "", total],
            epsilon=self._layout.rms_norm_eps,
        )
        return normed, total

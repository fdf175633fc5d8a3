"""The fast runtime: int8 weights on ONNX Runtime, with a KV cache that is written in place.

All rows share one sequence of slots in the cache, and a mask keeps each to its own (tree
attention). So the prompt that they have in common is stored once, and read once in each pass.
"""

import json
import mmap
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wellform.models.lm.runtime import Layer, Logits, Row, Runtime

# ONNX Runtime reports usage to its makers unless this is set when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_GROWTH = 256
_HIDDEN = -1e30

_Integers = NDArray[np.int64]


class OnnxRuntime(Runtime):
    description = "int8 on ONNX Runtime"

    def __init__(self, folder: Path, threads: int) -> None:
        model = json.loads((folder / "genai_config.json").read_bytes())["model"]
        self.context_length = model["context_length"]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Otherwise the threads keep a core busy for a while after each pass.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False  # it would plan again for each length, and keep all
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._binding = self._session.io_binding()
        decoder = model["decoder"]
        layers = range(decoder["num_hidden_layers"])
        self._names = [f"{layer}.{part}" for layer in layers for part in ("key", "value")]
        empty = (len(self._names), decoder["num_key_value_heads"], 0, decoder["head_size"])
        self._cache = np.zeros(empty, np.float32)
        self._slots: list[_Integers] = [np.arange(0)]
        """Where the cache holds each position of each row."""

    def extend(self, rows: Sequence[Row]) -> list[Logits]:
        ends = np.cumsum([len(row.tokens) for row in rows])
        wanted = [np.arange(end - row.last, end) for row, end in zip(rows, ends, strict=True)]
        # A lone token takes other kernels, which round differently. With a second, its logits are
        # the same to the bit however the text is chunked, so no cache or draft changes a result.
        if ends[-1] == 1:
            rows = [row._replace(tokens=[*row.tokens] * 2) for row in rows]
        logits = self._run(rows, np.concatenate(wanted))
        return np.split(logits, np.cumsum([row.last for row in rows[:-1]]))

    def save(self, length: int) -> Sequence[Layer]:
        slots = self._slots[0][:length]
        layers, heads, _, size = self._cache.shape
        # In pages of its own, which go back to the system. The C heap would keep each one's room.
        pages = mmap.mmap(-1, layers * heads * len(slots) * size * self._cache.itemsize)
        copy = np.frombuffer(pages, np.float32).reshape(layers, heads, -1, size)
        return [self._cache.take(slots, axis=2, out=copy, mode="clip")]  # "raise" would buffer it

    def restore(self, layers: Sequence[Layer]) -> None:
        length = layers[0].shape[2]
        self._cache[:, :, :length], self._slots = layers[0], [np.arange(length)]

    def _run(self, rows: Sequence[Row], wanted: _Integers) -> Logits:
        ids = np.array([token for row in rows for token in row.tokens], np.int64)
        used = self._keep(rows)
        self._reserve(total := used + len(ids))
        bias = np.full((len(ids), total), _HIDDEN, np.float32)
        positions, slots, first = np.empty(total, np.int64), [], 0
        for row, old in zip(rows, self._slots, strict=True):
            new = np.arange(first, first := first + len(row.tokens))
            slots.append(own := np.concatenate([old, used + new]))
            bias[new[:, None], own] = 0
            positions[own] = np.arange(len(own))
        inputs = {
            "input_ids": ids[None],
            "positions": positions,
            "attention_mask": np.ones((1, total), np.int64),
            "attention_bias": bias[None, None],
            "logits_at": wanted,
        }
        for name, value in inputs.items():
            self._binding.bind_cpu_input(name, value)
        self._binding.bind_output("logits")
        self._session.run_with_iobinding(self._binding)
        self._slots = slots
        return np.array(self._binding.get_outputs()[-1].numpy()[0])

    def _keep(self, rows: Sequence[Row]) -> int:
        """Forget all but the start of each row, close the gaps, and count the slots."""
        starts = [self._slots[row.parent][: row.start] for row in rows]
        kept = np.unique(np.concatenate(starts))
        moved = np.flatnonzero(kept != np.arange(len(kept)))
        self._cache[:, :, moved] = self._cache[:, :, kept[moved]]
        self._slots = [kept.searchsorted(each) for each in starts]
        return len(kept)

    def _reserve(self, slots: int) -> None:
        if (lacking := slots - self._cache.shape[2]) <= 0:
            return
        self._cache = np.pad(self._cache, ((0, 0), (0, 0), (0, lacking + _GROWTH), (0, 0)))
        for name, layer in zip(self._names, self._cache, strict=True):
            # With one buffer as past and present, attention appends to it instead of copying it.
            buffer = ("cpu", 0, np.float32, (1, *layer.shape), layer.ctypes.data)
            self._binding.bind_input(f"past_key_values.{name}", *buffer)
            self._binding.bind_output(f"present.{name}", *buffer)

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

from wellform.models.lm.runtime import Layer, Logits

# ONNX Runtime reports usage to its makers unless this is set when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_GROWTH = 256
_HIDDEN = -1e30

_Integers = NDArray[np.int64]


class OnnxRuntime:
    description = "int8 on ONNX Runtime"

    def __init__(self, folder: Path, threads: int) -> None:
        model = json.loads((folder / "genai_config.json").read_bytes())["model"]
        self.context_length: int = model["context_length"]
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
        self._slots = np.zeros((1, 0), np.int64)
        """Where the cache holds each position of each row."""

    def forward(self, tokens: Sequence[Sequence[int]], start: int, last: int = 1) -> Logits:
        ids = np.array(tokens, np.int64)
        wanted = np.arange(ids.size).reshape(ids.shape)[:, -last:]
        # A lone token takes other kernels, which round differently. With a second, its logits are
        # the same to the bit however the text is chunked, so no cache or draft changes a result.
        return self._run(ids.repeat(2, axis=1) if ids.size == 1 else ids, start, wanted)

    def select(self, rows: Sequence[int]) -> None:
        self._slots = self._slots[list(rows)]

    def save(self, length: int) -> Sequence[Layer]:
        slots = self._slots[0, :length]
        layers, heads, _, size = self._cache.shape
        # In pages of its own, which go back to the system. The C heap would keep each one's room.
        pages = mmap.mmap(-1, layers * heads * len(slots) * size * self._cache.itemsize)
        copy = np.frombuffer(pages, np.float32).reshape(layers, heads, -1, size)
        return [self._cache.take(slots, axis=2, out=copy, mode="clip")]  # "raise" would buffer it

    def restore(self, layers: Sequence[Layer]) -> None:
        length = layers[0].shape[2]
        self._cache[:, :, :length], self._slots = layers[0], np.arange(length)[None]

    def _run(self, ids: _Integers, start: int, wanted: _Integers) -> Logits:
        rows, new = ids.shape
        used = self._keep(start)
        self._reserve(total := used + ids.size)
        slots = np.hstack([self._slots, np.arange(used, total).reshape(rows, new)])
        visible = np.full((rows, total), _HIDDEN, np.float32)
        np.put_along_axis(visible, slots, 0, axis=1)
        positions = np.empty(total, np.int64)
        positions[slots] = np.arange(start + new)
        inputs = {
            "input_ids": ids.reshape(1, -1),
            "positions": positions,
            "attention_mask": np.ones((1, total), np.int64),
            "attention_bias": visible.repeat(new, axis=0)[None, None],
            "logits_at": wanted.flatten(),
        }
        for name, value in inputs.items():
            self._binding.bind_cpu_input(name, value)
        self._binding.bind_output("logits")
        self._session.run_with_iobinding(self._binding)
        self._slots = slots
        return np.array(self._binding.get_outputs()[-1].numpy()).reshape(*wanted.shape, -1)

    def _keep(self, length: int) -> int:
        """Forget all but the first positions of each row, close the gaps, and count the slots."""
        kept = np.unique(self._slots[:, :length])
        moved = np.flatnonzero(kept != np.arange(len(kept)))
        self._cache[:, :, moved] = self._cache[:, :, kept[moved]]
        self._slots = kept.searchsorted(self._slots[:, :length])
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

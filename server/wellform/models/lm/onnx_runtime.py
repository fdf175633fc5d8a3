"""The fast runtime: int8 weights on ONNX Runtime, with a KV cache that is written in place."""

import json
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
_NO_TOKEN = -1


class OnnxRuntime:
    description = "int8 on ONNX Runtime"

    def __init__(self, folder: Path, threads: int) -> None:
        model = json.loads((folder / "genai_config.json").read_bytes())["model"]
        self.context_length: int = model["context_length"]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Otherwise the threads keep a core busy for a while after each pass.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        decoder = model["decoder"]
        empty = (1, decoder["num_key_value_heads"], 0, decoder["head_size"])
        self._cache = {
            f"{layer}.{part}": np.zeros(empty, np.float32)
            for layer in range(decoder["num_hidden_layers"])
            for part in ("key", "value")
        }
        self._tokens = np.zeros((1, 0), np.int64)
        self._length = 0

    def forward(self, tokens: Sequence[Sequence[int]], start: int) -> Logits:
        ids = np.array(tokens, np.int64)
        if ids.shape != (1, 1):
            return self._run(ids, start)
        # A lone token takes other kernels, which round differently. Doubled, its logits are the
        # same to the bit however the text is chunked, so no cache and no draft changes a result.
        logits = self._run(ids.repeat(2, axis=1), start)[:, :1]
        self._length -= 1
        self._tokens[0, self._length] = _NO_TOKEN
        return logits

    def select(self, rows: Sequence[int]) -> None:
        self._reserve(len(rows), self._length)
        moves = [(target, source) for target, source in enumerate(rows) if target != source]
        targets, sources = [target for target, _ in moves], [source for _, source in moves]
        # Rows mostly hold the same prompt already, so copy from where their tokens part.
        differing = (self._tokens[targets] != self._tokens[sources]).any(axis=0)
        if differing.any():
            span = slice(differing.argmax(), self._length)
            for layer in self._cache.values():
                layer[targets, :, span] = layer[sources, :, span]
            self._tokens[targets] = self._tokens[sources]

    def save(self, length: int) -> Sequence[Layer]:
        return [layer[0, :, :length].copy() for layer in self._cache.values()]

    def restore(self, tokens: Sequence[int], layers: Sequence[Layer]) -> None:
        self._length = length = len(tokens)
        for layer, saved in zip(self._cache.values(), layers, strict=True):
            layer[0, :, :length] = saved
        self._tokens[0, :length], self._tokens[0, length:] = tokens, _NO_TOKEN

    def _run(self, ids: NDArray[np.int64], start: int) -> Logits:
        rows, end = len(ids), start + ids.shape[1]
        self._reserve(rows, end)
        self._tokens[:rows, start:] = _NO_TOKEN
        binding = self._session.io_binding()
        mask = np.ones((rows, end), np.int64)
        binding.bind_cpu_input("input_ids", ids)
        binding.bind_cpu_input("attention_mask", mask)
        binding.bind_output("logits")
        for name, layer in self._cache.items():
            # With one buffer as past and present, attention appends to it instead of copying it.
            buffer = ("cpu", 0, np.float32, (rows, *layer.shape[1:]), layer.ctypes.data)
            binding.bind_input(f"past_key_values.{name}", *buffer)
            binding.bind_output(f"present.{name}", *buffer)
        self._session.run_with_iobinding(binding)
        self._tokens[:rows, start:end], self._length = ids, end
        return np.array(binding.get_outputs()[0].numpy())

    def _reserve(self, rows: int, length: int) -> None:
        old_rows, old_length = self._tokens.shape
        if rows <= old_rows and length <= old_length:
            return
        rows, length = max(rows, old_rows), max(-(-length // _GROWTH) * _GROWTH, old_length)
        for name, layer in self._cache.items():
            grown = np.zeros((rows, layer.shape[1], length, layer.shape[3]), np.float32)
            grown[:old_rows, :, :old_length] = layer
            self._cache[name] = grown
        padding = ((0, rows - old_rows), (0, length - old_length))
        self._tokens = np.pad(self._tokens, padding, constant_values=_NO_TOKEN)

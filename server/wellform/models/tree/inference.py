"""The trained decoder in numpy, for one sentence and a batch of hypotheses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellform.models.tree.layers import Floats, Layers, lstm_step, sigmoid, softmax


class InferenceState(NamedTuple):
    hidden: Floats
    cell: Floats
    attentional: Floats


class Decoding:
    """Computes what `decoder.py` does in training."""

    def __init__(self, layers: Layers, encoded: Floats) -> None:
        self._layers = layers
        self._values = layers.norm("values.1", layers.linear("values.0", encoded))
        self._scale: float = self._values.shape[1] ** -0.5
        self._keys = layers.linear("keys", self._values) * self._scale
        cell = layers.linear("bridge", encoded.mean(0, keepdims=True))
        attentional = np.zeros((1, len(layers.weights["attentional.weight"])), np.float32)
        self.start = InferenceState(np.tanh(cell), cell, attentional)

    def step(self, previous: list[int], places: list[int], state: InferenceState) -> InferenceState:
        linear, weights = self._layers.linear, self._layers.weights
        embedded = weights["symbols.weight"][previous], weights["places.weight"][places]
        gates = linear("from_input", np.hstack(embedded))
        gates += linear("from_state", np.hstack([state.attentional, state.hidden]))
        hidden, cell = lstm_step(np.hsplit(gates, 4), state.cell)
        context = softmax(hidden @ self._keys.T) @ self._values
        return InferenceState(
            hidden, cell, np.tanh(linear("attentional", np.hstack([context, hidden])))
        )

    def chances(self, state: InferenceState, fitting: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """The probability of generating each symbol, and that of each of the pointer's choices."""
        linear, weights, rows = self._layers.linear, self._layers.weights, len(fitting)
        logits = linear("output", state.attentional) @ weights["symbols.weight"].T + weights["bias"]
        generating = softmax(np.where(fitting, logits, -1e9))
        if "pointer.weight" not in weights:
            return generating, np.zeros((rows, 2 * len(self._values)), np.float32)
        gate, queries = np.hsplit(linear("pointer", state.attentional), [1])
        scores = queries.reshape(2 * rows, -1) @ self._values.T * self._scale
        return sigmoid(gate) * generating, sigmoid(-gate) * softmax(scores.reshape(rows, -1))

"""The trained encoders in numpy. Each gives a vector for each piece of one sentence."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from wellform.models.tree.layers import Floats, Layers, gelu, lstm_step, softmax
from wellform.models.tree.numbering import Subwords, Words
from wellform.transitions.substitution import PLACEHOLDERS

WORD_VECTORS = "embeddings.word_embeddings.weight"


class BiLstmReader:
    def __init__(self, trained: Layers, words: Sequence[str]) -> None:
        self.splitter, self._weights = Words(words), trained.weights
        count = len(self._weights["embedding.weight"]) - len(PLACEHOLDERS)
        if count != self.splitter.first_placeholder:
            raise ValueError("its words do not match its weights")

    def __call__(self, pieces: list[int]) -> Floats:
        vectors = self._weights["embedding.weight"][pieces]
        backward = self._one_way(vectors[::-1], "l0_reverse")[::-1]
        return np.hstack([self._one_way(vectors, "l0"), backward])

    def _one_way(self, vectors: Floats, way: str) -> Floats:
        names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        from_input, from_state, *biases = (self._weights[f"lstm.{e}_{way}"] for e in names)
        hidden: Floats = np.zeros(from_state.shape[1], np.float32)
        cell, states = hidden, []
        for inputs in vectors @ from_input.T + sum(biases):
            entry, forget, update, output = np.split(inputs + from_state @ hidden, 4)
            hidden, cell = lstm_step([entry, forget, output, update], cell)
            states.append(hidden)
        return np.stack(states)


class Rows(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, row: int, /) -> Floats: ...


class BertReader:
    """BERT itself, as MiniLM is. The rest of its family differs in details, and needs torch."""

    def __init__(
        self, trained: Layers, base: Layers, words: Rows, folder: Path, config: Mapping[str, Any]
    ) -> None:
        """It takes over the weights of `base`, and changes them."""
        updates, self._config = trained.under("bert.").weights, config
        weights = {**base.weights, **updates}
        for name in (each.removesuffix(".down") for each in updates if each.endswith(".down")):
            low_rank = weights.pop(f"{name}.down") @ weights.pop(f"{name}.up")
            weights[f"{name}.weight"] += low_rank.T
        self._words: Rows = weights.get(WORD_VECTORS, words)  # full fine-tuning has its own
        self._placeholders = trained.weights["placeholders"]
        self._bert, self.splitter = Layers(weights), Subwords(folder, len(words))

    @staticmethod
    def can_read(base: Layers, config: Mapping[str, Any]) -> bool:
        plain = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
        is_plain = all(config.get(key, value) == value for key, value in plain.items())
        has_names = "embeddings.LayerNorm.weight" in base.weights  # the oldest say `gamma`
        return config.get("model_type") == "bert" and is_plain and has_names

    def __call__(self, pieces: list[int]) -> Floats:
        bert, epsilon = self._bert, self._config.get("layer_norm_eps", 1e-12)
        states = np.stack(list(map(self._vector, pieces)))
        states += bert.weights["embeddings.token_type_embeddings.weight"][0]
        states += bert.weights["embeddings.position_embeddings.weight"][: len(pieces)]
        states = bert.norm("embeddings.LayerNorm", states, epsilon)
        for number in range(self._config["num_hidden_layers"]):
            layer = bert.under(f"encoder.layer.{number}.")
            attended = layer.linear("attention.output.dense", self._attention(layer, states))
            states = layer.norm("attention.output.LayerNorm", states + attended, epsilon)
            update = layer.linear("output.dense", gelu(layer.linear("intermediate.dense", states)))
            states = layer.norm("output.LayerNorm", states + update, epsilon)
        return states

    def _vector(self, piece: int) -> Floats:
        known = len(self._words)
        return self._words[piece] if piece < known else self._placeholders[piece - known]

    def _attention(self, layer: Layers, states: Floats) -> Floats:
        by_head = len(states), self._config["num_attention_heads"], -1
        query, key, value = (
            layer.linear(f"attention.self.{name}", states).reshape(by_head).swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        weights = softmax(query @ key.mT / math.sqrt(key.shape[-1]))
        return (weights @ value).swapaxes(0, 1).reshape(states.shape)

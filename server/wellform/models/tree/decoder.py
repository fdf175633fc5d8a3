"""An LSTM with Luong attention and input feeding, and a pointer network beside its softmax."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from wellform.models.tree.architecture import Architecture

IMPOSSIBLE = -1e9
"""A logit that, unlike minus infinity, leaves gradients finite."""


class Memory(NamedTuple):
    """The encoded sentences, by sentence and piece."""

    values: Tensor
    keys: Tensor
    padding: Tensor
    """Added to scores: 0 for a piece, `IMPOSSIBLE` past the end."""


class DecoderState(NamedTuple):
    hidden: Tensor
    cell: Tensor
    attentional: Tensor


class Decoder(nn.Module):
    def __init__(
        self, sizes: Architecture, source_size: int, symbols: int, places: int, dropout: float
    ) -> None:
        super().__init__()
        embedding, hidden, attention = sizes.embedding_size, sizes.hidden_size, sizes.attention_size
        self.dropout = nn.Dropout(dropout)
        self.symbols = nn.Embedding(symbols, embedding)
        self.places = nn.Embedding(places, embedding)
        self.bridge = nn.Linear(source_size, hidden)
        self.values = nn.Sequential(nn.Linear(source_size, hidden), nn.LayerNorm(hidden))
        self.keys = nn.Linear(hidden, hidden, bias=False)
        self.from_input = nn.Linear(2 * embedding, 4 * hidden)
        self.from_state = nn.Linear(attention + hidden, 4 * hidden, bias=False)
        self.attentional = nn.Linear(2 * hidden, attention, bias=False)
        self.output = nn.Linear(attention, embedding)
        self.bias = nn.Parameter(torch.zeros(symbols))
        self.pointer = nn.Linear(attention, 2 * hidden + 1) if sizes.pointer else None
        self._scale = hidden**-0.5
        for table in (self.symbols, self.places):
            nn.init.normal_(table.weight, std=0.2)

    def begin(self, encoded: Tensor, present: Tensor) -> tuple[Memory, DecoderState]:
        values = self.values(self.dropout(encoded))
        memory = Memory(values, self.keys(values) * self._scale, ~present * IMPOSSIBLE)
        mean = (encoded * present[..., None]).sum(1) / present.sum(1, keepdim=True)
        cell = self.bridge(mean)
        return memory, DecoderState(
            cell.tanh(), cell, cell.new_zeros(len(cell), self.output.in_features)
        )

    def inputs(self, previous: Tensor, places: Tensor) -> Tensor:
        """Project the input onto the LSTM's gates. Training does so for all steps at once."""
        embedded = torch.cat([self.symbols(previous), self.places(places)], -1)
        gates: Tensor = self.from_input(self.dropout(embedded))
        return gates

    def step(self, inputs: Tensor, state: DecoderState, memory: Memory) -> DecoderState:
        gates = inputs + self.from_state(torch.cat([state.attentional, state.hidden], -1))
        input_gate, forget_gate, output_gate, update = gates.chunk(4, -1)
        cell = forget_gate.sigmoid() * state.cell + input_gate.sigmoid() * update.tanh()
        hidden = output_gate.sigmoid() * cell.tanh()
        weights = ((memory.keys * hidden[:, None]).sum(-1) + memory.padding).softmax(-1)
        context = (weights[..., None] * memory.values).sum(1)
        attentional = self.attentional(torch.cat([context, hidden], -1)).tanh()
        return DecoderState(hidden, cell, self.dropout(attentional))

    def generating(self, attentional: Tensor, fitting: Tensor) -> Tensor:
        """Log-probabilities of the symbols, given that one is generated."""
        logits = nn.functional.linear(self.output(attentional), self.symbols.weight, self.bias)
        return logits.float().masked_fill(~fitting, IMPOSSIBLE).log_softmax(-1)

    def copying(self, attentional: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """By sentence and step: the log-probability of generating, and that of each copy.

        A piece can be copied as code or as a string, so the last axis has two entries for each.
        """
        sentences, steps, _ = attentional.shape
        if self.pointer is None:
            copies = 2 * memory.padding.shape[1]
            never = memory.padding.new_full((sentences, steps, copies), IMPOSSIBLE)
            return torch.zeros_like(never[..., :1]), never
        projected = self.pointer(attentional)
        gate, queries = projected[..., :1].float(), projected[..., 1:] * self._scale
        scores = queries.reshape(sentences, 2 * steps, -1) @ memory.values.mT
        scores = (scores.float() + memory.padding[:, None]).reshape(sentences, steps, -1)
        chance = nn.functional.logsigmoid
        return chance(gate), chance(-gate) + scores.log_softmax(-1)

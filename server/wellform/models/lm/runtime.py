"""What the decoding loop needs of a network."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Logits = NDArray[np.float32]
Layer = Any
"""Keys or values, in the runtime's own kind of array. It has `nbytes`."""


def log_softmax(logits: Logits) -> Logits:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    result: Logits = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return result


class Row(NamedTuple):
    """A text of a pass: the first `start` positions of the cache's row `parent`, then `tokens`."""

    parent: int
    start: int
    tokens: Sequence[int] = ()
    last: int = 0
    """Logits are wanted for so many of the tokens."""


class Runtime(ABC):
    """A causal language model with its key-value cache, which has a row for each hypothesis."""

    description: str
    context_length: int

    @abstractmethod
    def extend(self, rows: Sequence[Row]) -> list[Logits]:
        """Run one pass, after which the cache holds `rows` alone. Return the logits of each."""

    def forward(self, tokens: Sequence[int], start: int, last: int = 1) -> Logits:
        """Extend the first row, and drop the others. The logits are by position and token."""
        return self.extend([Row(0, start, tokens, last)])[0]

    @abstractmethod
    def save(self, length: int) -> Sequence[Layer]:
        """A copy of the first `length` positions of row 0."""

    @abstractmethod
    def restore(self, layers: Sequence[Layer]) -> None:
        """Make the cache the one row from which `layers` were saved."""

"""What the decoding loop needs of a network."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Logits = NDArray[np.float32]
Layer = Any
"""Keys or values, in the runtime's own kind of array. It has `nbytes`."""


def log_softmax(logits: Logits) -> Logits:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    result: Logits = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return result


class Runtime(Protocol):
    """A causal language model with its key-value cache, which has a row for each hypothesis."""

    @property
    def description(self) -> str: ...

    @property
    def context_length(self) -> int: ...

    def forward(self, tokens: Sequence[Sequence[int]], start: int, last: int = 1) -> Logits:
        """The logits of the `last` positions, by row, position and token.

        The cache forgets what it held from `start` on.
        """

    def select(self, rows: Sequence[int]) -> None:
        """Make row `i` of the cache what row `rows[i]` is now."""

    def save(self, length: int) -> Sequence[Layer]:
        """A copy of the first `length` positions of row 0."""

    def restore(self, layers: Sequence[Layer]) -> None:
        """Make the cache the one row from which `layers` were saved."""

"""What the decoding loop needs of a network."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Logits = NDArray[np.float32]


class Runtime(Protocol):
    """A causal language model with its key-value cache, which has a row for each hypothesis."""

    @property
    def description(self) -> str: ...

    @property
    def context_length(self) -> int: ...

    def forward(self, tokens: Sequence[Sequence[int]], start: int) -> Logits:
        """Logits by row, position and token. The cache forgets what it held from `start` on."""

    def select(self, rows: Sequence[int]) -> None:
        """Make row `i` of the cache what row `rows[i]` is now."""

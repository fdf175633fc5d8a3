"""Prefix caching: keeps the KV caches of recent prompts, so that none is prefilled twice."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from threading import Event

import numpy as np

from wellform.core.errors import StoppedError
from wellform.models.lm.pace import Pace
from wellform.models.lm.runtime import Layer, Logits, Runtime

_CHUNK_TOKENS = 64
"""A request waits for the chunk under way. With less, reading ahead falls behind the typing."""
_KEPT_LOGITS = 48
_WORTH_A_COPY = 48
"""Fewer tokens than this are quicker to prefill again than a long prompt is to save."""
_MAX_BYTES = 128_000_000
"""Two long prompts of the default model."""


@dataclass(frozen=True, eq=False)
class _SavedPrompt:
    tokens: list[int]
    layers: Sequence[Layer]
    logits: dict[int, Logits]

    @property
    def size(self) -> int:
        return sum(each.nbytes for each in (*self.layers, *self.logits.values()))


class PromptCache:
    """The runtime holds one prompt's KV cache. This saves those of other files and places.

    The prompt includes what was written after it, and its last logits are kept. So when the user
    takes a suggestion, or types what the model expected, the way there needs no second pass.
    """

    def __init__(self, runtime: Runtime, max_bytes: int = _MAX_BYTES) -> None:
        self.pace = Pace()
        self._runtime = runtime
        self._max_bytes = max_bytes
        self._token_bytes = 0
        self._saved: list[_SavedPrompt] = []
        self._tokens: list[int] = []
        self._logits: dict[int, Logits] = {}
        """The next token's logits, by the length of the prefix."""

    def unread(self, tokens: list[int]) -> int:
        known = [self._tokens, *(each.tokens for each in self._saved)]
        return len(tokens) - max(shared_length(each, tokens) for each in known)

    def read(self, tokens: list[int], stop: Event, draft: Callable[[], list[int]] = list) -> Logits:
        """Return the logits that follow `tokens`. A stop between chunks keeps the work.

        The first chunk is always read. Otherwise steady typing on a slow machine would stop every
        attempt to read ahead, and the model would never see more than a few lines.

        The last pass also reads a `draft` of what comes next, in case it is asked.
        """
        if not self._has_logits(tokens):
            self._swap_in(tokens)
        if self._has_logits(tokens):
            return self._logits[len(tokens)]
        first = shared_length(self._tokens, tokens[:-1])
        for start in range(first, len(tokens), _CHUNK_TOKENS):
            if start > first and stop.is_set():
                raise StoppedError
            self._cut(start)
            chunk = tokens[start : start + _CHUNK_TOKENS]
            drafted = draft() if start + len(chunk) == len(tokens) else []
            started = time.perf_counter()
            logits = self._runtime.forward(chunk + drafted, start, 1 + len(drafted))
            self.pace.record(len(chunk + drafted), time.perf_counter() - started)
            self._tokens += chunk + drafted
            # Copies, or one row would keep those of a whole rejected draft in memory.
            self._logits.update(enumerate(map(np.copy, logits), start + len(chunk)))
        return self._logits[len(tokens)]

    def read_and_truncate(self, tokens: list[int], stop: Event) -> Logits:
        """As `read`, for a caller that goes on from `tokens` on the runtime itself."""
        logits = self.read(tokens, stop)
        self._cut(len(tokens))
        return logits

    def _has_logits(self, tokens: list[int]) -> bool:
        return len(tokens) in self._logits and tokens == self._tokens[: len(tokens)]

    def _cut(self, length: int) -> None:
        self._tokens = self._tokens[:length]
        kept = range(length - _KEPT_LOGITS, length + 1)
        self._logits = {at: logits for at, logits in self._logits.items() if at in kept}

    def _swap_in(self, tokens: list[int]) -> None:
        """Save what prefilling `tokens` would overwrite, and restore a longer shared prefix."""
        held = shared_length(self._tokens, tokens)
        best = max(self._saved, key=lambda each: shared_length(each.tokens, tokens), default=None)
        if _is_worth_a_copy(self._tokens, tokens):
            self._evict_similar(self._tokens)
            self._make_room(len(self._tokens) * self._token_bytes)  # first, for a lower peak
            layers = self._runtime.save(len(self._tokens))
            self._token_bytes = sum(each.nbytes for each in layers) // len(self._tokens)
            self._saved.append(_SavedPrompt(self._tokens, layers, self._logits))
        if best and shared_length(best.tokens, tokens) > held:
            self._runtime.restore(best.layers)
            self._tokens, self._logits = best.tokens, best.logits
            self._evict_similar(tokens)
        self._make_room(0)

    def _make_room(self, size: int) -> None:
        while self._saved and sum(each.size for each in self._saved) + size > self._max_bytes:
            del self._saved[0]

    def _evict_similar(self, tokens: list[int]) -> None:
        self._saved = [each for each in self._saved if _is_worth_a_copy(each.tokens, tokens)]


def _is_worth_a_copy(tokens: list[int], beside: list[int]) -> bool:
    """Whether they have many tokens that the other prompt lacks, or are mostly such tokens."""
    own = len(tokens) - shared_length(tokens, beside)
    return own >= _WORTH_A_COPY or 4 * own > 3 * len(tokens)


def shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    return len(commonprefix([tuple(one), tuple(other)]))  # noqa: RUF071

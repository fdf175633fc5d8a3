"""Prefix caching: keeps the KV caches of recent prompts, so that none is prefilled twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix
from threading import Event

from wellform.core.errors import StoppedError
from wellform.models.lm.runtime import Layer, Logits, Runtime

_CHUNK_TOKENS = 32
_WORTH_A_COPY = 48
"""Fewer tokens than this are quicker to prefill again than to save."""
_MAX_BYTES = 160_000_000


@dataclass(frozen=True, eq=False)
class _SavedPrompt:
    tokens: list[int]
    layers: Sequence[Layer]


class PromptCache:
    """The runtime holds one prompt's KV cache. This saves those of other files and places."""

    def __init__(self, runtime: Runtime, max_bytes: int = _MAX_BYTES) -> None:
        self._runtime = runtime
        self._max_bytes = max_bytes
        self._saved: list[_SavedPrompt] = []
        self._tokens: list[int] = []
        self._logits: Logits | None = None

    def unread(self, tokens: list[int]) -> int:
        known = [self._tokens, *(each.tokens for each in self._saved)]
        return len(tokens) - max(_shared_length(each, tokens) for each in known)

    def read(self, tokens: list[int], stop: Event) -> Logits:
        """Prefill `tokens` and return the next logits. A stop between chunks keeps the work."""
        self._runtime.select([0])
        if tokens == self._tokens and self._logits is not None:
            return self._logits
        self._swap_in(tokens)
        for start in range(_shared_length(self._tokens, tokens[:-1]), len(tokens), _CHUNK_TOKENS):
            self._tokens, self._logits = tokens[:start], None
            if stop.is_set():
                raise StoppedError
            logits = self._runtime.forward([tokens[start : start + _CHUNK_TOKENS]], start)[:, -1]
        self._tokens, self._logits = tokens, logits.copy()
        return logits

    def _swap_in(self, tokens: list[int]) -> None:
        """Save what prefilling `tokens` would overwrite, and restore a longer shared prefix."""
        held = _shared_length(self._tokens, tokens)
        best = max(self._saved, key=lambda each: _shared_length(each.tokens, tokens), default=None)
        if len(self._tokens) - held >= _WORTH_A_COPY:
            self._evict_similar(self._tokens)
            self._saved.append(_SavedPrompt(self._tokens, self._runtime.save(len(self._tokens))))
        if best and _shared_length(best.tokens, tokens) > held:
            self._runtime.restore(best.tokens, best.layers)
            self._tokens, self._logits = best.tokens, None
            self._evict_similar(tokens)
        while sum(layer.nbytes for each in self._saved for layer in each.layers) > self._max_bytes:
            del self._saved[0]

    def _evict_similar(self, tokens: list[int]) -> None:
        self._saved = [
            each
            for each in self._saved
            if len(each.tokens) - _shared_length(each.tokens, tokens) >= _WORTH_A_COPY
        ]


def _shared_length(one: list[int], other: list[int]) -> int:
    return len(commonprefix([one, other]))  # noqa: RUF071

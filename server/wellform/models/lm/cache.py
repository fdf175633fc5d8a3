"""What a model has read, so that it reads no prompt twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix
from threading import Event

from wellform.core.errors import StoppedError
from wellform.models.lm.runtime import Layer, Logits, Runtime

_SLICE = 32
_WORTH_A_COPY = 48
"""In tokens. Fewer are soon read again."""
_SHELF_BYTES = 160_000_000


@dataclass(frozen=True, eq=False)
class _Shelved:
    tokens: list[int]
    layers: Sequence[Layer]


class PromptCache:
    """The runtime holds one prompt. Those of other files and places wait on a shelf."""

    def __init__(self, runtime: Runtime, shelf_bytes: int = _SHELF_BYTES) -> None:
        self._runtime = runtime
        self._shelf_bytes = shelf_bytes
        self._shelf: list[_Shelved] = []
        self._tokens: list[int] = []
        self._logits: Logits | None = None

    def unread(self, tokens: list[int]) -> int:
        known = [self._tokens, *(each.tokens for each in self._shelf)]
        return len(tokens) - max(_shared(each, tokens) for each in known)

    def read(self, tokens: list[int], stop: Event) -> Logits:
        """The logits after `tokens`. Works in slices, so a stop is noticed and keeps the work."""
        self._runtime.select([0])
        if tokens == self._tokens and self._logits is not None:
            return self._logits
        self._exchange_for(tokens)
        for start in range(_shared(self._tokens, tokens[:-1]), len(tokens), _SLICE):
            self._tokens, self._logits = tokens[:start], None
            if stop.is_set():
                raise StoppedError
            logits = self._runtime.forward([tokens[start : start + _SLICE]], start)[:, -1]
        self._tokens, self._logits = tokens, logits.copy()
        return logits

    def _exchange_for(self, tokens: list[int]) -> None:
        """Shelves what reading `tokens` would overwrite, and takes down what would spare work."""
        held = _shared(self._tokens, tokens)
        best = max(self._shelf, key=lambda each: _shared(each.tokens, tokens), default=None)
        if len(self._tokens) - held >= _WORTH_A_COPY:
            self._forget_all_like(self._tokens)
            self._shelf.append(_Shelved(self._tokens, self._runtime.save(len(self._tokens))))
        if best and _shared(best.tokens, tokens) > held:
            self._runtime.restore(best.tokens, best.layers)
            self._tokens, self._logits = best.tokens, None
            self._forget_all_like(tokens)
        while (
            sum(layer.nbytes for each in self._shelf for layer in each.layers) > self._shelf_bytes
        ):
            del self._shelf[0]

    def _forget_all_like(self, tokens: list[int]) -> None:
        self._shelf = [
            each
            for each in self._shelf
            if len(each.tokens) - _shared(each.tokens, tokens) >= _WORTH_A_COPY
        ]


def _shared(one: list[int], other: list[int]) -> int:
    return len(commonprefix([one, other]))  # noqa: RUF071

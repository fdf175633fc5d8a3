"""Reads several continuations of one prompt in one pass."""

from collections.abc import Iterator, Sequence

from wellform.models.lm.cache import shared_length
from wellform.models.lm.runtime import Logits, Row, Runtime


class Branches:
    """No text is read again before the place where it parts from one of the last pass."""

    def __init__(self, runtime: Runtime, start: int, trunk: Sequence[int]) -> None:
        """The runtime's first row keeps a prompt of `start` tokens, and `trunk` after it."""
        self._runtime, self._start = runtime, start
        self._held = [trunk]

    def read(
        self, texts: Sequence[tuple[Sequence[int], Sequence[int]]]
    ) -> Iterator[tuple[tuple[int, ...], Logits]]:
        """Take texts with a draft each. Yield each text, then each longer one, with its logits."""
        rows, wholes = [], [(*text, *draft) for text, draft in texts]
        for (text, draft), whole in zip(texts, wholes, strict=True):
            lengths = [shared_length(held, text[:-1]) for held in self._held]
            shared = max(lengths)
            rows.append(
                Row(lengths.index(shared), self._start + shared, whole[shared:], len(draft) + 1)
            )
        _, *found = self._runtime.extend([Row(0, self._start + len(self._held[0])), *rows])
        self._held[1:] = wholes
        for (text, _), whole, logits in zip(texts, wholes, found, strict=True):
            yield from ((whole[:end], each) for end, each in enumerate(logits, len(text)))

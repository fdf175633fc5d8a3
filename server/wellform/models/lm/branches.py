"""Reads several continuations of one prompt in one pass."""

from collections.abc import Iterable, Sequence
from threading import Event

from wellform.core.errors import StoppedError
from wellform.models.lm.cache import shared_length
from wellform.models.lm.runtime import Logits, Row, Runtime

_Text = Sequence[int]


class Branches:
    """A text is read only from where it parts from one that the last pass read or kept."""

    def __init__(self, runtime: Runtime, prompt: _Text, trunk: _Text, stop: Event) -> None:
        """The runtime's first row holds `prompt` and then `trunk`, and goes on holding them."""
        self._runtime, self._prompt, self._trunk, self._stop = runtime, prompt, trunk, stop
        self._held = [[*prompt, *trunk]]

    def has_room(self, tokens: int) -> bool:
        return len(self._prompt) + tokens <= self._runtime.context_length

    def read(
        self, texts: Sequence[tuple[_Text, _Text]], kept: Iterable[_Text] = ()
    ) -> list[Logits]:
        """Take texts with more tokens each. Return the logits after the text, and after each token.

        What is held of the texts in `kept` stays for later.
        """
        if self._stop.is_set():
            raise StoppedError
        rows = [self._start([*self._prompt, *text]) for text in (self._trunk, *kept)]
        for text, more in texts:
            whole, last = [*self._prompt, *text, *more], len(more) + 1
            row = self._start(whole[:-last])
            rows.append(row._replace(tokens=whole[row.start :], last=last))
        logits = self._runtime.extend(rows)
        self._held = [[*self._held[row.parent][: row.start], *row.tokens] for row in rows]
        return logits[-len(texts) :]

    def _start(self, tokens: _Text) -> Row:
        """The longest start of `tokens` that is held."""
        lengths = [shared_length(held, tokens) for held in self._held]
        return Row(lengths.index(max(lengths)), max(lengths))

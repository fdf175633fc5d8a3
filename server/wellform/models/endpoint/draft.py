"""One candidate as it arrives. The constraint cannot steer it, but can tell where it ends."""

import math
import re

from wellform.core.protocols import Done, Request, Verdict
from wellform.models.endpoint.dialects import Dialect
from wellform.models.endpoint.wire import Choice

_POSSIBLE_END = re.compile(r"\n|(?<=\n)[ \t]*\S|\Z")


class Draft:
    def __init__(self, request: Request, dialect: Dialect) -> None:
        self._request = request
        self._dialect = dialect
        self._reply = ""
        self._judged = ""
        self._log_probability = 0.0
        self._strayed = False
        self.text: str | None = None
        """Once it has ended."""

    def extend(self, choice: Choice) -> None:
        if self.text is not None:
            return
        self._log_probability += choice.log_probability
        if math.exp(min(self._log_probability, 0)) < self._request.confidence:
            self.text = self._request.constraint.cut_back(self._judged)
            return
        self._reply += choice.written
        self._judge(self._written(whole=False))
        if choice.finish_reason:
            self.close(cut_off=choice.finish_reason != "stop")

    def close(self, *, cut_off: bool) -> None:
        """A line that was cut off may parse, as `return to` does, and still be only half."""
        self._judge(text := self._written(whole=True))
        if self.text is not None:
            return
        constraint = self._request.constraint
        if cut_off:
            self.text = text.rpartition("\n")[0] if self._strayed else constraint.cut_back(text)
        else:
            verdict = Verdict.DEAD if self._strayed else constraint.finish(text)
            self.text = verdict.text if isinstance(verdict, Done) else text

    def _written(self, *, whole: bool) -> str:
        return self._request.lead + self._dialect.continuation(self._reply, whole=whole)

    def _judge(self, text: str) -> None:
        """A text that strays from the grammar is read to its end, as cleaning may yet save it."""
        for end in _POSSIBLE_END.finditer(text, max(len(self._judged) - 1, 0)):
            if self._strayed or self.text is not None:
                return
            if end.end() > len(self._judged):
                self._judged = text[: end.end()]
                verdict = self._request.constraint.judge(self._judged)
                self._strayed = verdict is Verdict.DEAD
                self.text = verdict.text if isinstance(verdict, Done) else None

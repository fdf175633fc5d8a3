"""A streamed completion. The constraint cannot steer it, but can tell where it ends."""

import math
import re

from wellform.core.candidates import Candidate
from wellform.core.protocols import Done, Request, Verdict
from wellform.models.endpoint.wire import Choice

_POSSIBLE_END = re.compile(r"\n|(?<=\n)[ \t]*\S|\Z")
"""A statement ends with its line, and a block when the next line shows its indentation."""


class Draft:
    def __init__(self, request: Request, taken_back: str) -> None:
        """`taken_back` is the end of the prefix, which the model is to write again."""
        self._request = request
        self._pending = taken_back
        self._text = self._judged = request.lead
        self._log_probability = 0.0
        self._strayed = False
        self.has_ended = False

    def extend(self, choice: Choice) -> None:
        if self.has_ended:
            return
        # The user has settled which word comes first, however unsure of it the model was.
        self._log_probability += 0 if self._pending.strip() else choice.log_probability
        is_sure = math.exp(min(self._log_probability, 0)) >= self._request.confidence
        new = self._strip_taken_back(choice.written)
        if new is None or not is_sure:
            self._end("" if new is None else self._request.constraint.cut_back(self._judged))
            return
        self._text += new
        self._judge()
        if choice.finish_reason and not self.has_ended:
            self._end(self._finished() if choice.is_whole else self._cut_back())

    def candidate(self) -> Candidate:
        return Candidate(self._text if self.has_ended else self._cut_back())

    def _strip_taken_back(self, written: str) -> str | None:
        """Strip the text that was taken back. Return None if the model wrote another word."""
        pending = self._pending
        if pending == " " and written:  # a space alone is not insisted on
            self._pending = ""
            return written.removeprefix(" ")
        self._pending = pending[len(written) :]
        return (
            written[len(pending) :] if written[: len(pending)] == pending[: len(written)] else None
        )

    def _judge(self) -> None:
        """A text that strays from the grammar is read to its end, as cleaning may yet save it."""
        for end in _POSSIBLE_END.finditer(self._text, max(len(self._judged) - 1, 0)):
            if end.end() > len(self._judged) and not (self._strayed or self.has_ended):
                self._judged = self._text[: end.end()]
                verdict = self._request.constraint.judge(self._judged)
                self._strayed = verdict is Verdict.DEAD
                if isinstance(verdict, Done):
                    self._end(verdict.text)

    def _finished(self) -> str:
        verdict = Verdict.DEAD if self._strayed else self._request.constraint.finish(self._text)
        return verdict.text if isinstance(verdict, Done) else self._text

    def _cut_back(self) -> str:
        """A line that was cut off may parse, as `return to` does, and still be only half."""
        if self._strayed:
            return self._text.rpartition("\n")[0]
        return self._request.constraint.cut_back(self._text)

    def _end(self, text: str) -> None:
        self._text, self.has_ended = text, True

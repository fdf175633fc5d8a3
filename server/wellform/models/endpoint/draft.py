"""A streamed completion. The constraint cannot steer it, but can tell where it ends."""

import math
import re

from wellform.core.candidates import Candidate, Part
from wellform.core.protocols import Done, Request, Verdict
from wellform.core.text import squeezed
from wellform.models.endpoint.wire import ReplyChoice
from wellform.models.parts import LOOKAHEAD_TOKENS, parts_within

_POSSIBLE_END = re.compile(r"\n|(?<=\n)[ \t]*\S|\Z")
"""A statement ends with its line, and a block when the next line shows its indentation."""


class StreamedDraft:
    def __init__(self, request: Request, taken_back: str) -> None:
        """`taken_back` is the end of the prefix, which the model is to write again."""
        self._request = request
        self._pending = taken_back
        self._text = self._judged = request.lead
        self._probability = 1.0
        self._parts: list[Part] = []
        self._unsure_tokens = 0
        self._strayed = self._is_unfinished = False
        self.has_ended = False
        self.detour: str | None = None
        """The text up to its first wrong token, with the likeliest allowed one in that place."""

    def extend(self, choice: ReplyChoice) -> None:
        if self.has_ended:
            return
        rivals, earlier, pending = self._allowed_rivals(choice), self._text, self._pending
        if (new := _without(pending, choice.written)) is None:
            self._end("")
            return
        self._pending = "" if pending == " " and choice.written else pending[len(choice.written) :]
        self._text += new
        if choice.log_probability is not None:
            self._weigh(choice.written, rivals)
        if self._unsure_tokens and not self._sure():
            self._end(self._request.constraint.cut_back(self._judged))
            return
        was_on_course = not self._strayed
        self._judge()
        if self._strayed and was_on_course:
            others = (_without(pending, each) for each in sorted(rivals, key=lambda t: -rivals[t]))
            self.detour = next(filter(self._is_open, (earlier + e for e in others if e)), None)
        if not self.has_ended and choice.is_whole:
            self._end(self._finished())
        elif not self.has_ended and (choice.finish_reason or self._has_seen_enough()):
            self._stop()

    def candidate(self) -> Candidate:
        if not self.has_ended:
            self._stop()
        return Candidate(self._text, parts=tuple(self._parts), is_unfinished=self._is_unfinished)

    def _allowed_rivals(self, choice: ReplyChoice) -> dict[str, float]:
        """The user has settled how the first word starts, however unsure of that the model was."""
        if not self._pending.strip():
            return choice.rivals
        if later := choice.log_probabilities[1:]:  # several tokens came at once
            return {choice.written: sum(later)}
        rivals = choice.rivals.items()
        fitting = {t: score for t, score in rivals if _without(self._pending, t) is not None}
        total = sum(math.exp(min(score, 0)) for score in fitting.values())
        return {text: score - math.log(total) if total else 0 for text, score in fitting.items()}

    def _weigh(self, piece: str, rivals: dict[str, float]) -> None:
        before = self._probability
        self._probability *= math.exp(min(rivals[piece], 0))
        if self._probability < self._request.confidence:
            self._unsure_tokens += 1
        if self._request.is_worth_showing and piece and not self._strayed:
            scores = [(text, min(score, 0)) for text, score in rivals.items()]
            self._parts += parts_within(self._text, piece, before, scores)

    def _sure(self) -> Part | None:
        return next(filter(self._request.is_worth_showing, reversed(self._parts)), None)

    def _has_seen_enough(self) -> bool:
        """Whether it is clear by now what the sure part leads to."""
        if not self._unsure_tokens:
            return False
        return self._unsure_tokens >= LOOKAHEAD_TOKENS or not self._loses_sure_part()

    def _loses_sure_part(self) -> bool:
        sure = self._sure()
        return sure is not None and len(squeezed(self._cut_back())) < len(squeezed(sure.text))

    def _is_open(self, text: str) -> bool:
        return self._request.constraint.judge(text) is Verdict.OPEN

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

    def _stop(self) -> None:
        """End at the last whole statement, unless that would lose some of the sure part."""
        self._is_unfinished = not self._strayed and self._loses_sure_part()
        self._end(self._text if self._is_unfinished else self._cut_back())

    def _cut_back(self) -> str:
        """A line that was cut off may parse, as `return to` does, and still be only half."""
        if self._strayed:
            return self._text.rpartition("\n")[0]
        return self._request.constraint.cut_back(self._text)

    def _end(self, text: str) -> None:
        self._text, self.has_ended = text, True


def _without(taken_back: str, written: str) -> str | None:
    """What is new in `written`; None if the model wrote another word."""
    if taken_back == " ":  # a space alone is not insisted on
        return written.removeprefix(" ")
    size = len(taken_back)
    return written[size:] if written[:size] == taken_back[: len(written)] else None

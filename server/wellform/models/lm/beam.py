"""The search for the likeliest texts that a constraint allows.

A hypothesis is scored by its regret: the log-probability that it has given up by passing over
the model's best allowed token. The greedy text has none, so it is always among the results, and
the others are its cheapest departures. Unlike total probability, regret has no bias for brevity.
"""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from wellform.core.candidates import Part
from wellform.core.protocols import Done, Request, Verdict
from wellform.core.text import squeezed
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.runtime import Logits, log_softmax
from wellform.models.parts import LOOKAHEAD_TOKENS, parts_within

_MAX_REGRET = 5.0
_MAX_TRIES = 200
_RIVALS = 32
_LOOP_TOKENS = 24
_LOOP_ROUNDS = 3
_PARTIAL = "\ufffd"
_by_regret = attrgetter("regret")


@dataclass(frozen=True)
class Hypothesis:
    tokens: tuple[int, ...] = ()
    text: str = ""
    regret: float = 0.0
    probability: float = 1.0
    row: int = 0
    """The row of the KV cache that holds all but its last token."""
    finished: bool = False
    parts: tuple[Part, ...] = ()
    unsure_tokens: int = 0
    """How many were taken after its probability fell below the request's `confidence`."""
    is_cut_off: bool = False
    """It was ended in the middle of a statement."""


class Beam:
    def __init__(
        self, prompt: Prompt, request: Request, mix: Callable[[Logits, Sequence[int]], Logits]
    ) -> None:
        """`mix` adjusts the logits that follow some tokens."""
        self._prompt = prompt
        self._mix = mix
        self._request = request
        self.open = [Hypothesis(text=request.lead)]
        self.finished: list[Hypothesis] = []
        self.length = 0
        """The number of tokens in each open hypothesis."""

    def advance(self, logits: Logits) -> None:
        """Take one more token. `logits` has a row for each open hypothesis."""
        extensions = (
            self._extensions(replace(hypothesis, row=row), logits[row])
            for row, hypothesis in enumerate(self.open)
        )
        best: dict[object, Hypothesis] = {}
        for hypothesis in heapq.merge(self.finished, *extensions, key=_by_regret):
            best.setdefault(hypothesis.text if hypothesis.finished else hypothesis, hypothesis)
            if len(best) == self._request.count:
                break
        self.length += 1
        self.open = [hypothesis for hypothesis in best.values() if not hypothesis.finished]
        self.finished = [hypothesis for hypothesis in best.values() if hypothesis.finished]

    def results(self) -> list[Hypothesis]:
        """Return the hypotheses, best first. Open ones are cut to their last whole statement."""
        shortened = [short for hypothesis in self.open for short in self._cut_back(hypothesis)]
        return sorted([*self.finished, *shortened], key=_by_regret)

    def _extensions(self, hypothesis: Hypothesis, logits: Logits) -> Iterator[Hypothesis]:
        """Yield extensions, likeliest first and lazily, so the constraint sees few tokens."""
        best, request = None, self._request
        ranked = self._likeliest(hypothesis, self._mix(logits, hypothesis.tokens))
        for token, score in ranked:
            regret = hypothesis.regret + (0.0 if best is None else best - score)
            probability = hypothesis.probability * math.exp(score)
            grown = replace(hypothesis, regret=regret, probability=probability)
            if request.is_worth_showing:
                grown = self._with_parts(grown, token, hypothesis.probability, ranked[:_RIVALS])
            if regret > _MAX_REGRET or (probability < request.confidence and not self._sure(grown)):
                break
            if extended := self._extended(grown, token):
                best = score if best is None else best
                yield extended
        if best is None:
            yield from self._cut_back(hypothesis)

    def _with_parts(
        self, grown: Hypothesis, token: int, before: float, rivals: Sequence[tuple[int, float]]
    ) -> Hypothesis:
        spell = self._prompt.vocabulary.spelling
        text = self._request.lead + self._prompt.text_of((*grown.tokens, token))
        # A marker has no text. It ends a word as a line break would.
        text, piece = (text, spell(token)) if spell(token) else (text + "\n", "\n")
        spelled = [(spell(each), score) for each, score in rivals]
        parts = parts_within(text, piece, before, spelled) if text.endswith(piece[-1]) else ()
        unsure = grown.unsure_tokens
        if grown.probability < self._request.confidence:
            unsure += 1
        return replace(grown, parts=(*grown.parts, *parts), unsure_tokens=unsure)

    def _sure(self, hypothesis: Hypothesis) -> Part | None:
        return next(filter(self._request.is_worth_showing, reversed(hypothesis.parts)), None)

    def _likeliest(self, hypothesis: Hypothesis, logits: Logits) -> list[tuple[int, float]]:
        """Return the top tokens and their log-probabilities, restricted by token healing."""
        choices = self._prompt.choices(hypothesis.tokens)
        # Past the vocabulary's size, the logits are padding.
        scores = logits[: self._prompt.vocabulary.size] if choices is None else logits[choices]
        if not np.isfinite(scores.max()):
            return []
        scores, tries = log_softmax(scores), min(_MAX_TRIES, len(scores))
        top = np.flatnonzero(scores >= np.partition(scores, -tries)[-tries])
        top = top[np.argsort(-scores[top], kind="stable")[:tries]]
        top = top[np.isfinite(scores[top])]
        tokens = top if choices is None else choices[top]
        return list(zip(tokens.tolist(), scores[top].tolist(), strict=True))

    def _extended(self, hypothesis: Hypothesis, token: int) -> Hypothesis | None:
        constraint, tokens = self._request.constraint, (*hypothesis.tokens, token)
        if once := _without_loop(tokens):
            short = replace(hypothesis, text=self._request.lead + self._prompt.text_of(once))
            return next(self._cut_back(short), None)
        is_stop = token in self._prompt.vocabulary.stops
        text = self._request.lead + self._prompt.text_of(tokens)
        whole = text if is_stop else text.rstrip(_PARTIAL)
        if _PARTIAL in whole:
            return None
        if is_stop:
            verdict = constraint.finish(whole)
        else:
            verdict = constraint.judge(whole) if whole else Verdict.OPEN
        if isinstance(verdict, Done):
            return replace(hypothesis, tokens=tokens, text=verdict.text, finished=True)
        if verdict is Verdict.DEAD:
            return None
        extended = replace(hypothesis, tokens=tokens, text=whole)
        for ended in self._cut_back(extended) if extended.unsure_tokens else ():
            if extended.unsure_tokens >= LOOKAHEAD_TOKENS or not ended.is_cut_off:
                return ended
        return extended

    def _cut_back(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        """End at the last whole statement, unless that would lose some of the sure part."""
        text, sure = self._request.constraint.cut_back(hypothesis.text), self._sure(hypothesis)
        if sure and len(squeezed(text)) < len(squeezed(sure.text)):
            yield replace(hypothesis, finished=True, is_cut_off=True)
        elif text:
            yield replace(hypothesis, text=text, finished=True)


def _without_loop(tokens: tuple[int, ...]) -> tuple[int, ...] | None:
    """Cut a repeating tail one token into its second round; None if there is none."""
    for period in range(1, len(tokens) // _LOOP_ROUNDS + 1):
        span = max(period * _LOOP_ROUNDS, _LOOP_TOKENS)
        if span <= len(tokens) and tokens[-span:-period] == tokens[period - span :]:
            return tokens[: len(tokens) - span + period + 1]
    return None

"""The search for the likeliest texts that a constraint allows.

A hypothesis is scored by its regret: the log-probability that it has given up by passing over
the model's best allowed token. The greedy text has none, so it is always among the results, and
the others are its cheapest departures. Unlike total probability, regret has no bias for brevity,
so hypotheses of different lengths compare fairly, and each can be extended at its own pace.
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

MAX_REGRET = 5.0
_GRACE_TOKENS = 12
"""No hypothesis runs on for more than this, past twice the length of the finished best."""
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
    likelihoods: tuple[float, ...] = ()
    """The log-probability of each token, by the model alone."""
    finished: bool = False
    parts: tuple[Part, ...] = ()
    unsure_tokens: int = 0
    """How many were taken after its probability fell below the request's `confidence`."""
    is_cut_off: bool = False
    """It was ended in the middle of a statement."""


class Beam:
    def __init__(
        self,
        prompt: Prompt,
        request: Request,
        mix: Callable[[Logits, Sequence[int]], Logits],
        budget: int,
    ) -> None:
        """`mix` adjusts the logits that follow some tokens. `budget` is in tokens."""
        self._prompt = prompt
        self._mix = mix
        self._request = request
        self._budget = budget
        self._kept = [Hypothesis(text=request.lead)]
        """Best first, with spares for those that will die or turn out the same as another."""

    @property
    def best(self) -> list[Hypothesis]:
        return self._kept[: self._request.count]

    @property
    def open(self) -> list[Hypothesis]:
        """Those of the best that need another token."""
        return [each for each in self.best if not each.finished and self.room(each) > 0]

    def room(self, hypothesis: Hypothesis) -> int:
        """How many more tokens it may take."""
        first = self._kept[0]
        most = 2 * len(first.tokens) + _GRACE_TOKENS + 1 if first.finished else self._budget
        return min(most, self._budget) - len(hypothesis.tokens)

    def advance(self, tokens: tuple[int, ...], logits: Logits) -> None:
        """Extend the open hypothesis that has these tokens, if there is one."""
        if not (parent := next((each for each in self.open if each.tokens == tokens), None)):
            return
        others = (each for each in self._kept if each is not parent)
        kept: dict[object, Hypothesis] = {}
        for each in heapq.merge(self._extensions(parent, logits), others, key=_by_regret):
            kept.setdefault(each.text if each.finished else each.tokens, each)
            if len(kept) == 2 * self._request.count - 1:
                break
        self._kept = list(kept.values())

    def results(self) -> list[Hypothesis]:
        """Return the hypotheses, best first. Unfinished ones are cut to their last statement."""
        return [
            e for each in self.best for e in ([each] if each.finished else self._cut_back(each))
        ]

    def _extensions(self, hypothesis: Hypothesis, logits: Logits) -> Iterator[Hypothesis]:
        """Yield extensions, likeliest first and lazily, so the constraint sees few tokens."""
        best, request = None, self._request
        ranked = self._likeliest(hypothesis, self._mix(logits, hypothesis.tokens))
        unmixed = log_softmax(logits) if ranked else logits
        for token, score in ranked:
            regret = hypothesis.regret + (0.0 if best is None else best - score)
            probability = hypothesis.probability * math.exp(score)
            own = (*hypothesis.likelihoods, float(unmixed[token]))
            grown = replace(hypothesis, regret=regret, probability=probability, likelihoods=own)
            if request.is_worth_showing:
                grown = self._with_parts(grown, token, hypothesis.probability, ranked[:_RIVALS])
            if regret > MAX_REGRET or (probability < request.confidence and not self._sure(grown)):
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

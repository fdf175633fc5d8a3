"""The decoding loop, which is the same for every runtime."""

from collections.abc import Sequence
from os.path import commonprefix
from threading import Event

from wellform.core.candidates import Candidate
from wellform.core.errors import StoppedError
from wellform.core.protocols import Request
from wellform.models.lm.beam import Beam
from wellform.models.lm.likelihood import line_likelihoods
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.runtime import Logits, Runtime
from wellform.models.lm.vocabulary import Vocabulary

_PREFILL_SLICE = 32
_GRACE_TOKENS = 12


class LanguageModel:
    """Continues code. For one thread at a time: requests share the cache."""

    def __init__(self, runtime: Runtime, vocabulary: Vocabulary) -> None:
        self.runtime = runtime
        self.vocabulary = vocabulary
        self.description = runtime.description
        self._cached: list[int] = []
        self._after_cached: Logits | None = None

    def generate(self, request: Request) -> list[Candidate]:
        prompt, budget = self._prompt(request)
        beam = Beam(prompt, request)
        beam.advance(self._prefill(prompt.tokens, request.stop))
        for written in range(1, budget):
            if not beam.open or _outstayed(beam, written):
                break
            self.runtime.select([hypothesis.row for hypothesis in beam.open])
            last_tokens = [hypothesis.tokens[-1:] for hypothesis in beam.open]
            beam.advance(self._forward(last_tokens, len(prompt.tokens) + written - 1, request.stop))
        return [
            Candidate(hypothesis.text, index, log_odds=-hypothesis.regret)
            for index, hypothesis in enumerate(beam.results())
        ]

    def log_likelihoods(self, request: Request, texts: Sequence[str]) -> list[float]:
        prompt, budget = self._prompt(request)
        first = self._prefill(prompt.tokens, request.stop)
        return line_likelihoods(self.runtime, prompt, first, texts, budget, request.stop)

    def _prompt(self, request: Request) -> tuple[Prompt, int]:
        """With the most tokens that may follow it."""
        budget = min(request.max_tokens, self.runtime.context_length // 2)
        limit = min(request.context_tokens, self.runtime.context_length - budget - _GRACE_TOKENS)
        prompt = Prompt.of(self.vocabulary, request.prefix, request.suffix, limit)
        return prompt, budget + len(prompt.taken_back)

    def _prefill(self, tokens: list[int], stop: Event) -> Logits:
        """Read what the cache lacks, in slices so that a stop is noticed and keeps the work."""
        self.runtime.select([0])
        # Reading even the last token again would round differently, and could change the answer.
        if tokens == self._cached and self._after_cached is not None:
            return self._after_cached
        known = len(commonprefix([self._cached, tokens[:-1]]))  # noqa: RUF071
        for start in range(known, len(tokens), _PREFILL_SLICE):
            self._cached, self._after_cached = tokens[:start], None
            logits = self._forward([tokens[start : start + _PREFILL_SLICE]], start, stop)
        self._cached, self._after_cached = tokens, logits.copy()
        return logits

    def _forward(self, tokens: Sequence[Sequence[int]], start: int, stop: Event) -> Logits:
        if stop.is_set():
            raise StoppedError
        return self.runtime.forward(tokens, start)[:, -1]


def _outstayed(beam: Beam, written: int) -> bool:
    """Once the best is finished, nobody wants to wait long for a runner-up that rambles."""
    if not beam.finished or beam.finished[0].regret > beam.open[0].regret:
        return False
    return written > 2 * len(beam.finished[0].tokens) + _GRACE_TOKENS

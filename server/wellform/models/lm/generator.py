"""The decoding loop, which is the same for every runtime."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from threading import Event

from wellform.core.candidates import Candidate
from wellform.core.errors import StoppedError
from wellform.core.protocols import Request, Sources
from wellform.core.text import indent_of
from wellform.models.lm.beam import Beam, Hypothesis
from wellform.models.lm.cache import PromptCache
from wellform.models.lm.drafting import Drafter
from wellform.models.lm.likelihood import line_likelihoods
from wellform.models.lm.mixing import SURE, mixed
from wellform.models.lm.pace import LEAST_TOKEN_SHARE
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.runtime import Logits, Runtime
from wellform.models.lm.token_index import IndexSearch, TokenIndex
from wellform.models.lm.vocabulary import Vocabulary

_GRACE_TOKENS = 12
_SUFFIX_START = re.compile(r".*(?:\n\s*\S.*){1,2}")
"""The rest of the cursor's line, and the next two that are not blank."""
_SUFFIX_CHARACTERS = 160
_GAP = re.compile(r"(?:[ \t]*\n){2,}(?P<indent>[ \t]*)")

_Draft = Callable[[], list[list[int]]]


class LanguageModel:
    """Continues code. It is not thread-safe, because requests share the KV cache."""

    def __init__(
        self, runtime: Runtime, vocabulary: Vocabulary, index: TokenIndex | None = None
    ) -> None:
        self.index = index
        self.runtime = runtime
        self.vocabulary = vocabulary
        self.description = runtime.description
        self._cache = PromptCache(runtime)

    def generate(self, request: Request) -> list[Candidate]:
        candidates = [
            Candidate(e.text, log_odds=-e.regret, parts=e.parts, is_unfinished=e.is_cut_off)
            for e in self.decode(request, *self._prompt(request))
        ]
        ordered = self._rerank_by_suffix(request, candidates)
        return [replace(candidate, index=index) for index, candidate in enumerate(ordered)]

    def decode(self, request: Request, prompt: Prompt, budget: int) -> list[Hypothesis]:
        """Write at most `budget` tokens after `prompt`, and return the hypotheses, best first."""
        search = self.index.search(request.sources) if self.index and request.sources else None
        beam = Beam(prompt, request, _mixer(prompt, search, 0 if request.is_described else SURE))
        # The length of a beam's drafts changes its rounding, so it must not depend on timing.
        cost = self._cache.pace.token_share if request.count == 1 else LEAST_TOKEN_SHARE
        drafter = Drafter(prompt, self.vocabulary.encode(request.suffix), search, cost)
        step = self._step_alone if request.count == 1 else self._step_together
        while beam.open and (room := budget - beam.length) > 0 and not _should_stop_early(beam):
            if request.stop.is_set():
                raise StoppedError
            draft = partial(drafter.after, [each.tokens for each in beam.open], room - 1)
            step(beam, prompt, draft, request.stop)
        return beam.results()

    def log_likelihoods(self, request: Request, texts: Sequence[str]) -> list[float]:
        prompt, _ = self._prompt(request)
        first = self._cache.read_and_truncate(prompt.tokens, request.stop)
        return line_likelihoods(self.runtime, prompt, first, texts, request.stop)

    def unread(self, request: Request) -> int:
        return self._cache.unread(self._prompt(request)[0].tokens)

    def prefill(self, request: Request) -> None:
        tokens = self._prompt(request)[0].tokens
        if self._cache.unread(tokens):
            self._cache.read(tokens, request.stop)

    def update_index(self, sources: Sources, stop: Event) -> None:
        if self.index:
            self.index.update(sources, stop)

    def _prompt(self, request: Request) -> tuple[Prompt, int]:
        """Return the prompt, and the most tokens that may follow it."""
        budget = min(request.max_tokens, self.runtime.context_length // 2)
        limit = min(request.context_tokens, self.runtime.context_length - budget - _GRACE_TOKENS)
        prompt = Prompt.of(self.vocabulary, request.prefix, request.suffix, limit)
        return prompt, budget + len(prompt.taken_back)

    def _step_alone(self, beam: Beam, prompt: Prompt, draft: _Draft, stop: Event) -> None:
        """One text only lengthens the prompt, so the cache may know its logits already."""
        tokens = [*prompt.tokens, *beam.open[0].tokens]
        beam.advance(self._cache.read(tokens, stop, lambda: draft()[0])[None])

    def _step_together(self, beam: Beam, prompt: Prompt, draft: _Draft, stop: Event) -> None:
        """Run one pass: extend each hypothesis, and go on while all follow their drafts."""
        if not beam.length:
            beam.advance(self._cache.read_and_truncate(prompt.tokens, stop)[None])
            return
        rows = [[h.tokens[-1], *own] for h, own in zip(beam.open, draft(), strict=True)]
        self.runtime.select([hypothesis.row for hypothesis in beam.open])
        logits = self.runtime.forward(rows, len(prompt.tokens) + beam.length - 1, len(rows[0]))
        beam.advance(logits[:, 0])
        for position in range(1, len(rows[0])):
            has_left = any(each.tokens[-1] != rows[each.row][position] for each in beam.open)
            if has_left or not beam.open or _should_stop_early(beam):
                break
            self.runtime.select(kept := [hypothesis.row for hypothesis in beam.open])
            rows, logits = [rows[row] for row in kept], logits[kept]
            beam.advance(logits[:, position])

    def _rerank_by_suffix(self, request: Request, found: list[Candidate]) -> list[Candidate]:
        """Without fill-in-the-middle, rank by how well each text leads into the code below."""
        following = _SUFFIX_START.match(request.suffix)
        if not following or len(found) < 2 or self.vocabulary.infill or request.lead:
            return found
        if _is_apart(request.prefix, request.suffix):
            return found
        texts = [each.text + following[0][:_SUFFIX_CHARACTERS] for each in found]
        scores = self.log_likelihoods(request, texts)
        rescored = [
            replace(candidate, log_odds=score - max(scores))
            for candidate, score in zip(found, scores, strict=True)
        ]
        return sorted(rescored, key=lambda candidate: -candidate.log_odds)


def _is_apart(prefix: str, suffix: str) -> bool:
    """Whether the code below is another definition, which says nothing about this one.

    Scoring it would cost as much as the writing, and favour whichever text ends the block.
    """
    if not (gap := _GAP.match(suffix)):
        return False
    return gap[0].count("\n") > 2 or len(gap["indent"]) < len(indent_of(prefix.rpartition("\n")[2]))


def _should_stop_early(beam: Beam) -> bool:
    """Whether the best hypothesis is finished and the others have run on for too long."""
    if not beam.finished or beam.finished[0].regret > beam.open[0].regret:
        return False
    return beam.length > 2 * len(beam.finished[0].tokens) + _GRACE_TOKENS


def _mixer(
    prompt: Prompt, search: IndexSearch | None, sure: float
) -> Callable[[Logits, Sequence[int]], Logits]:
    if not (search and prompt.before):
        return lambda logits, _: logits
    return lambda logits, written: mixed(logits, search, prompt.context(written), sure)

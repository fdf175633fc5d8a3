"""The decoding loop, which is the same for every runtime."""

from collections.abc import Callable, Sequence
from functools import partial
from threading import Event

from wellform.core.candidates import Candidate
from wellform.core.errors import StoppedError
from wellform.core.protocols import Request, Sources
from wellform.models.lm.beam import Beam, Hypothesis
from wellform.models.lm.branches import Branches
from wellform.models.lm.cache import PromptCache
from wellform.models.lm.drafting import Drafter
from wellform.models.lm.likelihood import line_likelihoods
from wellform.models.lm.mixing import SURE, mixed
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.reranking import code_below, reranked
from wellform.models.lm.runtime import Logits, Runtime
from wellform.models.lm.token_index import IndexSearch, TokenIndex
from wellform.models.lm.vocabulary import Vocabulary

_SPARE_TOKENS = 20
"""Room for the word that is written again, and for padding a row to the longest draft."""
_BRANCH_TOKEN_SHARE = 0.3
"""The length of a branch's drafts changes its rounding, so it must not depend on timing."""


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
        return [
            Candidate(e.text, index, log_odds=-e.regret, parts=e.parts, is_unfinished=e.is_cut_off)
            for index, e in enumerate(self.decode(request, *self._prompt(request)))
        ]

    def decode(self, request: Request, prompt: Prompt, budget: int) -> list[Hypothesis]:
        """Write at most `budget` tokens after `prompt`, and return the hypotheses, best first."""
        search = self.index.search(request.sources) if self.index and request.sources else None
        mix = _mixer(prompt, search, 0 if request.is_described else SURE)
        beam = Beam(prompt, request, mix, budget)
        drafter = Drafter(prompt, self.vocabulary.encode(request.suffix), search)
        greedy = self._write_greedily(beam, prompt, drafter, request.stop)
        if len(beam.best) < 2 and not beam.open:
            return beam.results()
        self._cache.read_and_truncate([*prompt.tokens, *greedy], request.stop)
        branches = Branches(self.runtime, prompt.tokens, greedy, request.stop)
        below = "" if self.vocabulary.infill else code_below(request)
        while beam.open:
            _step(beam, branches, drafter, keep=bool(below))
        return reranked(beam.results(), below, prompt, branches) if below else beam.results()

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
        limit = min(request.context_tokens, self.runtime.context_length - budget - _SPARE_TOKENS)
        prompt = Prompt.of(self.vocabulary, request.prefix, request.suffix, limit)
        return prompt, budget + len(prompt.taken_back)

    def _write_greedily(
        self, beam: Beam, prompt: Prompt, drafter: Drafter, stop: Event
    ) -> tuple[int, ...]:
        """Write the text without regret, and return the tokens of it that the model has read.

        It only lengthens the prompt, so the cache may know its logits already. And once it is
        whole, no pass is spent on a departure that a cheaper one would have displaced.
        """
        tokens: tuple[int, ...] = ()
        while (first := next(iter(beam.open), None)) and not first.regret:
            if stop.is_set():
                raise StoppedError
            tokens, cost = first.tokens, self._cache.pace.token_share
            draft = partial(drafter.after, tokens, [], _draft_room(beam, first), cost)
            beam.advance(tokens, self._cache.read([*prompt.tokens, *tokens], stop, draft))
        return tokens


def _step(beam: Beam, branches: Branches, drafter: Drafter, *, keep: bool) -> None:
    """In one pass, extend each open hypothesis for as long as it follows its own draft.

    With `keep`, what was read of the finished ones stays in the KV cache.
    """
    texts = []
    for each in beam.open:
        others = [other.tokens for other in beam.best if other is not each]
        draft = drafter.after(each.tokens, others, _draft_room(beam, each), _BRANCH_TOKEN_SHARE)
        texts.append((each.tokens, draft))
    kept = [each.tokens for each in beam.best if keep and each.finished and each.regret]
    for (tokens, draft), logits in zip(texts, branches.read(texts, kept), strict=True):
        for taken, own in enumerate(logits):
            beam.advance((*tokens, *draft[:taken]), own)


def _draft_room(beam: Beam, hypothesis: Hypothesis) -> range:
    """A lone text drafts at least one token if it can, since a pass over two costs no more."""
    is_alone = not hypothesis.regret or len(beam.open) == 1
    return range(1 if is_alone else 0, beam.room(hypothesis))


def _mixer(
    prompt: Prompt, search: IndexSearch | None, sure: float
) -> Callable[[Logits, Sequence[int]], Logits]:
    if not (search and prompt.before):
        return lambda logits, _: logits
    return lambda logits, written: mixed(logits, search, prompt.context(written), sure)

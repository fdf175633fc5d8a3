"""How fast the instruct model writes with drafts from its prompt, also against llama.cpp."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from wellform.app import engine, load_instruct_model
from wellform.core.candidates import Candidate
from wellform.core.progress import Progress
from wellform.core.protocols import Request
from wellform.evaluation import repairs
from wellform.evaluation.bench import Figure
from wellform.evaluation.llama import LlamaCpp, write_gguf
from wellform.models.lm.checkpoint import Checkpoint
from wellform.models.lm.generator import LanguageModel
from wellform.models.lm.loading import thread_count
from wellform.settings import Settings

_PROGRAMS = 12
_DRAFTS = (0, 2, 5, 10)
"""llama.cpp runs with each of these lengths of draft, and its best counts."""


@dataclass(frozen=True)
class _Writing:
    prompt: list[int]
    tokens: list[int]
    passes: int
    seconds: float


class _Timed(LanguageModel):
    """Writes only the likeliest reply, which llama.cpp can be given to write too."""

    def __init__(self, model: LanguageModel) -> None:
        super().__init__(model.runtime, model.vocabulary)
        self.writings: list[_Writing] = []

    def generate(self, request: Request) -> list[Candidate]:
        if request.count == 1:
            prompt, budget = self._prompt(request)
            self._cache.read_and_truncate(prompt.tokens[:-1], request.stop)
            passes, started = self._cache.pace.passes, time.perf_counter()
            for best in self.decode(request, prompt, budget):
                cost = self._cache.pace.passes - passes, time.perf_counter() - started
                self.writings.append(_Writing(prompt.tokens, list(best.tokens), *cost))
        return []


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    own, model = settings.for_instruct_model, load_instruct_model(settings, progress)
    if not (own and isinstance(model, LanguageModel)):
        progress("Leaving out the instruct model, as no local one is set up", None)
        return
    timed = _Timed(model)
    wired = engine(settings, lambda: timed).configured(severity="low", repair_methods=["examples"])
    for done, program in enumerate(repairs.programs("reporting")[:_PROGRAMS]):
        progress("Writing repairs", done / _PROGRAMS)
        program.repaired(wired)
    tokens = sum(len(each.tokens) for each in timed.writings)
    passes = sum(each.passes for each in timed.writings)
    detail = f"{tokens} tokens in {len(timed.writings)} repairs"
    yield Figure("Tokens of a repair for each pass of the model", tokens / passes, "", detail)
    if not (find_spec("llama_cpp") and find_spec("gguf")):
        progress("Leaving out llama.cpp, which needs wellform[peer]", None)
        return
    ours = sum(each.seconds for each in timed.writings)
    theirs, drafts = min(_peer_seconds(own, timed.writings, progress))
    detail = f"{tokens / ours:.1f} and {tokens / theirs:.1f} tokens a second"
    detail += f"; llama.cpp is fastest with drafts of {drafts}"
    name = "Writing a repair, times as fast as llama.cpp"
    yield Figure(name, theirs / ours, "x", detail, at_least=1.5)


def _peer_seconds(
    settings: Settings, writings: Sequence[_Writing], progress: Progress
) -> Iterator[tuple[float, int]]:
    """For each configuration of llama.cpp, its time with the prompts cached, and its draft."""
    context = max(len(each.prompt + each.tokens) for each in writings) + max(_DRAFTS)
    with TemporaryDirectory(prefix="wellform-") as scratch:
        write_gguf(Checkpoint.of(settings.model).fetch(progress), path := Path(scratch, "gguf"))
        progress("Racing llama.cpp", None)
        for flash in (False, True):
            peer = LlamaCpp(path, context, thread_count(settings), flash_attention=flash)
            with closing(peer):
                runs = [
                    [peer.seconds(each.prompt, len(each.prompt), each.tokens, n) for n in _DRAFTS]
                    for each in writings
                ]
            yield from zip(map(sum, zip(*runs, strict=True)), _DRAFTS, strict=True)

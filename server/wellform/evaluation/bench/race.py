"""Wellform, checks included, against llama.cpp: the same weights, prompts, cache and tokens."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from importlib.util import find_spec
from operator import itemgetter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event

from wellform.core.progress import Progress
from wellform.evaluation import passages, recording, releases, typist
from wellform.evaluation.bench import Figure
from wellform.evaluation.llama import LlamaCpp, built_with, write_gguf
from wellform.evaluation.processor import until_idle
from wellform.lsp.client import Client
from wellform.models.lm.cache import PromptCache
from wellform.models.lm.checkpoint import Checkpoint
from wellform.models.lm.generator import LanguageModel
from wellform.models.lm.loading import load, thread_count
from wellform.models.lm.vocabulary import Vocabulary
from wellform.settings import Settings

_PASSAGES = 16
_PREFILL = list(range(512))
_PREFILLS = 5
_DRAFTS = (0, 2, 5)
"""llama.cpp runs with each of these lengths of draft, and its best counts."""


@dataclass(frozen=True)
class _Run:
    tokens: int
    seconds: Sequence[float]
    """llama.cpp's, by length of draft."""


@dataclass(frozen=True)
class _Comparison:
    """One suggestion, and the typist's wait for it."""

    seconds: float
    is_written_ahead: bool
    whole: _Run
    """llama.cpp on all the tokens that the model wrote, and that were checked."""
    shown: _Run


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    if not (find_spec("llama_cpp") and find_spec("gguf")):
        progress("Leaving out llama.cpp, which needs wellform[peer]", None)
        return
    model, context = load(settings, progress), settings.context_tokens + 2 * settings.max_tokens
    with TemporaryDirectory(prefix="wellform-") as scratch, ExitStack() as stack:
        write_gguf(Checkpoint.of(settings.model).fetch(progress), path := Path(scratch, "gguf"))
        sizes = max(context, 2 * len(_PREFILL)), thread_count(settings)
        forms = [LlamaCpp(path, *sizes, flash_attention=each) for each in (False, True)]
        forms = [stack.enter_context(closing(each)) for each in forms]
        progress("Prefilling", None)
        yield _prefill(model, forms)
        trials = [(f.seconds(_PREFILL, len(_PREFILL), _PREFILL[:32], 0), f) for f in forms * 3]
        _, peer = min(trials, key=itemgetter(0))
        results = asyncio.run(_race(peer, model.vocabulary, Path(scratch), settings, progress))
    name = "Warm wait for a suggestion, over llama.cpp's for the same tokens"
    yield _wait(name, [(each.seconds, each.whole) for each in results], at_most=0.5)
    if late := [(each.seconds, each.whole) for each in results if not each.is_written_ahead]:
        yield _wait("The same, without those that were written ahead", late)
    name = "The same, if llama.cpp writes only the tokens that are shown"
    yield _wait(name, [(each.seconds, each.shown) for each in results])


def _prefill(model: LanguageModel, forms: Sequence[LlamaCpp]) -> Figure:
    def own() -> float:
        started = time.perf_counter()
        PromptCache(model.runtime).read(_PREFILL, Event())
        return time.perf_counter() - started

    # In turns, so that whatever else the machine is doing slows both.
    rounds = [[own(), *(f.seconds(_PREFILL, 0, [0], 0) for f in forms)] for _ in range(_PREFILLS)]
    ours, *others = (len(_PREFILL) / median(seconds) for seconds in zip(*rounds, strict=True))
    detail = f"{ours:.0f} and {max(others):.0f} tokens a second, on {len(_PREFILL)}"
    detail += f"; llama.cpp is built with {' '.join(built_with())}"
    return Figure(
        "Prefill, times as fast as llama.cpp", ours / max(others), "x", detail, at_least=2
    )


async def _race(
    peer: LlamaCpp, vocabulary: Vocabulary, folder: Path, settings: Settings, progress: Progress
) -> list[_Comparison]:
    """The typist writes a passage, and then llama.cpp writes what the model did meanwhile."""
    journal, results = folder / "journal", []
    client = Client(progress, recording.command(journal))
    chosen = passages.cut_out(releases.REPORTING, folder, _PASSAGES)
    async with client.serving(typist.as_in_an_editor(settings)) as server:
        for done, passage in enumerate(chosen):
            progress("Racing llama.cpp", done / len(chosen))
            strokes = await typist.retype(client, passage, typist.EAGER, seed=done)
            await until_idle(server)
            writings = recording.take(journal)
            for stroke in (each for each in strokes if each.kind == "warm" and each.ghost):
                typed = stroke.snapshot.text[: stroke.cursor]
                own = (each for each in writings if typed.endswith(each.before))
                if writing := next(own, None):  # else it is a later part of an earlier one
                    results.append(_compare(peer, vocabulary, stroke, writing))
    return results


def _compare(
    peer: LlamaCpp, vocabulary: Vocabulary, stroke: typist.Keystroke, writing: recording.Writing
) -> _Comparison:
    tokens, length = writing.tokens, len(writing.typed + stroke.ghost)
    enough = (n for n in range(1, len(tokens)) if len(vocabulary.decode(tokens[:n])) >= length)
    count = next(enough, len(tokens))
    whole, shown = (
        _Run(len(text), [peer.seconds(writing.prompt, writing.cached, text, n) for n in _DRAFTS])
        for text in (tokens, tokens[:count])
    )
    return _Comparison(
        stroke.seconds, writing.started < stroke.answered - stroke.seconds, whole, shown
    )


def _wait(name: str, pairs: Sequence[tuple[float, _Run]], at_most: float | None = None) -> Figure:
    waits, runs = zip(*pairs, strict=True)
    by_draft = map(median, zip(*(each.seconds for each in runs), strict=True))
    ours, (theirs, drafts) = median(waits), min(zip(by_draft, _DRAFTS, strict=True))
    detail = f"p50 of {len(waits)}: {ours * 1000:.0f} and {theirs * 1000:.0f} ms"
    detail += f", for {median(each.tokens for each in runs):g} tokens"
    detail += f"; llama.cpp is fastest with drafts of {drafts}"
    return Figure(name, ours / theirs, "x", detail, at_most=at_most)

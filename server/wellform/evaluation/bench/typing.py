"""A simulated typist on a real server, beside transformers on the same weights."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from wellform.core.progress import Progress
from wellform.evaluation import passages, peers, releases, typist
from wellform.evaluation.bench import Figure
from wellform.evaluation.bench.decoding import step_times
from wellform.evaluation.bench.memory import PeakMemory
from wellform.evaluation.processor import cpu_seconds
from wellform.evaluation.typist import Keystroke
from wellform.lsp.client import Client
from wellform.models.lm.checkpoint import Checkpoint
from wellform.models.lm.loading import load, thread_count
from wellform.settings import Settings

PASSAGES = 36
_TIMED_PASSAGES = 8
_IDLE_SECONDS = 3
_UNCACHED_TOKENS = 512
_UNCACHED_REQUESTS = 9


@dataclass(frozen=True)
class TypingRun:
    keys: int
    strokes: list[Keystroke]
    seconds: float
    cpu_seconds: float
    idle_cpu_seconds: float
    peak_bytes: int

    def waits(self, kind: str) -> list[float]:
        return [stroke.seconds for stroke in self.strokes if stroke.kind == kind]


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    # Only the hesitant typist types along suggestions, so the waits are timed with that one.
    timed = asyncio.run(
        run_typist(releases.REPORTING, _TIMED_PASSAGES, typist.HESITANT, settings, progress)
    )
    eager = asyncio.run(run_typist(releases.REPORTING, PASSAGES, typist.EAGER, settings, progress))
    yield from savings("Eager typist", eager, has_targets=True)
    yield from savings("Hesitant typist", timed)
    yield from _costs(timed)
    yield from _comparisons(timed, settings, progress)


async def run_typist(
    part: Sequence[releases.Release], count: int, delay: int, settings: Settings, progress: Progress
) -> TypingRun:
    """Have a typist write `count` passages through one new server."""
    client, strokes = Client(progress), []
    with TemporaryDirectory(prefix="wellform-") as folder:
        progress("Fetching the projects", None)
        chosen = passages.cut_out(part, Path(folder), count)
        async with client.serving(typist.as_in_an_editor(settings)) as process_id:
            server = psutil.Process(process_id)
            started, loading = time.perf_counter(), cpu_seconds(server)
            async with PeakMemory(server) as peak:
                for done, passage in enumerate(chosen):
                    progress("Typing", done / len(chosen))
                    strokes += await typist.retype(client, passage, delay, seed=done)
            seconds, working = time.perf_counter() - started, cpu_seconds(server) - loading
            await asyncio.sleep(_IDLE_SECONDS)  # let prefetching finish
            resting = cpu_seconds(server)
            await asyncio.sleep(_IDLE_SECONDS)
            idle = cpu_seconds(server) - resting
    keys = sum(len(passages.keys(passage.text)) for passage in chosen)
    return TypingRun(keys, strokes, seconds, working, idle, peak.bytes)


def savings(who: str, run: TypingRun, *, has_targets: bool = False) -> Iterator[Figure]:
    saved, right = (50, 75) if has_targets else (None, None)
    fresh = [stroke for stroke in run.strokes if stroke.kind != "through"]
    shown = [stroke.is_right for stroke in fresh if stroke.is_right is not None]
    taken = [stroke.taken for stroke in run.strokes if stroke.taken]
    yield _share(f"{who}: keys saved", sum(taken) - len(taken), run.keys, saved)
    yield _share(f"{who}: requests with a new suggestion", len(shown), len(fresh))
    yield _share(f"{who}: new suggestions that are right", sum(shown), len(shown), right)
    yield Figure(f"{who}: mean length taken", sum(taken) / max(len(taken), 1), " keys")


def _costs(run: TypingRun) -> Iterator[Figure]:
    shown = [s.seconds for s in run.strokes if s.kind == "warm" and s.is_right is not None]
    yield _wait("Cold wait, right after a file is opened", run.waits("cold"))
    yield _wait("Warm wait, typing through left out", run.waits("warm"))
    yield _wait("Warm wait for a suggestion", shown)
    detail = f"{run.cpu_seconds:.0f} s in {run.seconds:.0f} s"
    yield Figure("CPU while typing", run.cpu_seconds / run.seconds, " cores", detail)
    yield Figure("CPU when idle", run.idle_cpu_seconds / _IDLE_SECONDS, " cores", at_most=0.01)
    yield Figure("Peak memory while typing", run.peak_bytes / 1e9, " GB", at_most=1.4)


def _wait(name: str, seconds: Sequence[float]) -> Figure:
    middle, high = np.percentile(seconds or [np.nan], [50, 95]) * 1000
    return Figure(name, middle, " ms", f"p50 of {len(seconds)}; p95 is {high:.0f} ms")


def _share(name: str, part: int, whole: int, at_least: float | None = None) -> Figure:
    return Figure(name, 100 * part / max(whole, 1), "%", f"{part} of {whole}", at_least)


def _comparisons(run: TypingRun, settings: Settings, progress: Progress) -> Iterator[Figure]:
    model, folder = load(settings, progress), Checkpoint.of(settings.model).fetch(progress)
    vocabulary, limits = model.vocabulary, (settings.max_tokens, thread_count(settings))
    model.runtime.forward(range(_UNCACHED_TOKENS), 0)
    step = median(step_times(model.runtime, range(_UNCACHED_TOKENS + 32), _UNCACHED_TOKENS))
    if through := run.waits("through"):
        detail = f"{median(through) * 1000:.1f} ms, median of {len(through)}; {step * 1000:.1f} ms"
        name = "Typing through, over one decoding step"
        yield Figure(name, median(through) / step, "x", detail, at_most=0.25)

    progress("Asking transformers", None)
    warm = [stroke for stroke in run.strokes if stroke.kind == "warm"]
    whole = (vocabulary.encode(s.snapshot.text[: s.cursor])[-_UNCACHED_TOKENS:] for s in warm)
    long = [prompt for prompt in whole if len(prompt) == _UNCACHED_TOKENS]
    prompts = long[:: len(long) // _UNCACHED_REQUESTS + 1]
    seconds = peers.transformers_seconds(folder, vocabulary, prompts, *limits)
    theirs, ours = list(seconds), median(stroke.seconds for stroke in warm)
    detail = f"p50: {ours * 1000:.0f} ms, and {median(theirs) * 1000:.0f} ms of {len(theirs)}"
    name = f"Warm wait, times shorter than transformers on {_UNCACHED_TOKENS} tokens"
    yield Figure(name, median(theirs) / ours, "x", detail, at_least=12)

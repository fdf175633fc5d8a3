"""The int8 runtime beside transformers in fp32 and the memory's speed, on the same weights."""

import math
import time
import timeit
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np
from safetensors import safe_open

from wellform.app import engine
from wellform.core.progress import Progress
from wellform.core.protocols import Request
from wellform.engine.writer import context_size
from wellform.evaluation import passages, releases
from wellform.evaluation.bench import Figure
from wellform.evaluation.cursors import library_files
from wellform.models.lm.beam import Hypothesis
from wellform.models.lm.checkpoint import Checkpoint
from wellform.models.lm.generator import LanguageModel
from wellform.models.lm.loading import load, thread_count
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.runtime import Runtime, log_softmax
from wellform.python.files.source_file import SourceFile
from wellform.settings import Settings

_CONTEXT = 256
_PASSAGES = 24
_STEPS = 4


class _TimedModel(LanguageModel):
    """Times its decoding, and single steps of both runtimes on the same prompt."""

    def __init__(self, model: LanguageModel, reference: Runtime) -> None:
        super().__init__(model.runtime, model.vocabulary, model.index)
        self._reference = reference
        self.seconds, self.tokens = 0.0, 0
        self.steps: tuple[list[float], list[float]] = [], []

    def decode(self, request: Request, prompt: Prompt, budget: int) -> list[Hypothesis]:
        self._cache.read_and_truncate(prompt.tokens, request.stop)
        started = time.perf_counter()
        found = super().decode(request, prompt, budget)
        self.seconds += time.perf_counter() - started
        # The first token comes from the prefill.
        self.tokens += sum(len(best.tokens) - 1 for best in found[:1])
        self._cache.read_and_truncate(prompt.tokens, request.stop)
        self._reference.forward(prompt.tokens, 0)
        for runtime, steps in zip((self.runtime, self._reference), self.steps, strict=True):
            steps += step_times(runtime, [*prompt.tokens, *range(_STEPS)], len(prompt.tokens))
        return found


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    tuned, reference = (
        load(settings.model_copy(update={"runtime": runtime, "device": "cpu"}), progress)
        for runtime in ("onnx", "torch")
    )
    yield _loss(tuned, reference.runtime, progress)
    yield from _speed(_TimedModel(tuned, reference.runtime), settings, progress)


def step_times(runtime: Runtime, tokens: Sequence[int], start: int) -> Iterator[float]:
    """Time one decoding step for each token from `start` on. Those before it must be cached."""
    for position in range(start, len(tokens)):
        started = time.perf_counter()
        runtime.forward([tokens[position]], position)
        yield time.perf_counter() - started


def _loss(tuned: LanguageModel, reference: Runtime, progress: Progress) -> Figure:
    losses: tuple[list[float], list[float]] = [], []
    for done, path in enumerate(paths := library_files()):
        progress("Reading on both runtimes", done / len(paths))
        tokens = tuned.vocabulary.encode(SourceFile.read(path).text)
        tokens = tokens[len(tokens) // 2 :][:_CONTEXT]
        for runtime, own in zip((tuned.runtime, reference), losses, strict=True):
            scores = log_softmax(runtime.forward(tokens, 0, len(tokens))[:-1])
            own += (-scores[range(len(scores)), tokens[1:]]).tolist()
    quantized, exact = map(mean, losses)
    detail = f"{quantized:.3f} and {exact:.3f} nats a token, on {len(paths)} library files"
    return Figure(
        "Loss, int8 against fp32", abs(quantized / exact - 1) * 100, "%", detail, at_most=1
    )


def _speed(model: _TimedModel, settings: Settings, progress: Progress) -> Iterator[Figure]:
    """Write a statement at the start of each passage, with the project's index to draft from."""
    weights, limits = _weights(Checkpoint.of(settings.model).fetch(progress)), []
    with TemporaryDirectory(prefix="wellform-") as folder:
        for done, passage in enumerate(
            passages.cut_out(releases.REPORTING, Path(folder), _PASSAGES)
        ):
            progress("Decoding on both runtimes", done / _PASSAGES)
            wired = engine(settings, lambda: model)
            site = wired.language.cursor_site(
                passage.snapshot, passage.start, context_size(settings)
            )
            writer = wired.stages(site, Event()).writer
            site.prepare()
            writer.update_index()
            writer.continuations(1, insist=True)
            limits.append(_seconds_to_read(weights, thread_count(settings)))
    token, limit = model.seconds / model.tokens * 1000, median(limits) * 1000
    step, slow = (median(times) * 1000 for times in model.steps)
    written = f"{token:.1f} ms, the mean of {model.tokens}"
    name = "A written token, drafts counted, over the memory-bandwidth limit"
    detail = f"{written}; {limit:.1f} ms for {weights / 1e6:.0f} MB"
    yield Figure(name, token / limit, "x", detail, at_most=2)
    name = "The same, times as fast as a step of transformers in fp32"
    yield Figure(name, slow / token, "x", f"{written}; {slow:.1f} ms", at_least=4)
    yield Figure("One step without a draft, over that limit", step / limit, "x", f"{step:.1f} ms")


def _weights(folder: Path) -> int:
    count = 0
    for path in folder.glob("model*.safetensors"):
        with safe_open(path, "np") as file:
            count += sum(math.prod(file.get_slice(name).get_shape()) for name in file.keys())  # noqa: SIM118
    return count


def _seconds_to_read(size: int, threads: int) -> float:
    """A step reads each weight once, so it cannot beat a plain pass over as many bytes."""
    parts = np.array_split(np.ones(size // 8, np.int64), threads)
    with ThreadPoolExecutor(threads) as pool:
        return min(timeit.repeat(lambda: list(pool.map(np.max, parts)), number=1, repeat=5))

"""The int8 runtime beside transformers in fp32, on the same weights and the same code."""

import statistics
import time
from collections.abc import Iterator, Sequence

import numpy as np

from wellform.core.progress import Progress
from wellform.evaluation.bench import Figure
from wellform.evaluation.cursors import library_files
from wellform.models.lm.loading import load
from wellform.models.lm.runtime import Runtime
from wellform.python.files.source_file import SourceFile
from wellform.settings import Settings

_FILES = 6
_CONTEXT = 256
_STEPS = 16


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    tuned, reference = (
        load(settings.model_copy(update={"runtime": runtime, "device": "cpu"}), progress)
        for runtime in ("onnx", "torch")
    )
    losses: tuple[list[float], list[float]] = [], []
    steps: tuple[list[float], list[float]] = [], []
    for done, path in enumerate(library_files()[:_FILES]):
        progress("Decoding on both runtimes", done / _FILES)
        tokens = tuned.vocabulary.encode(SourceFile.read(path).text)
        tokens = tokens[len(tokens) // 2 :][: _CONTEXT + _STEPS]
        # In turns, so that whatever else the machine is doing slows both.
        for side, model in enumerate((tuned, reference)):
            losses[side].append(_loss(model.runtime, tokens[:_CONTEXT]))
            steps[side].extend(step_times(model.runtime, tokens, _CONTEXT))
    fast, slow = (statistics.median(times) * 1000 for times in steps)
    yield Figure(
        "Decoding speed, int8 over fp32",
        slow / fast,
        "x",
        f"{fast:.1f} ms and {slow:.1f} ms a token, after {_CONTEXT} tokens of context",
        at_least=4,
    )
    quantized, exact = map(statistics.mean, losses)
    yield Figure(
        "Loss, int8 against fp32",
        abs(quantized / exact - 1) * 100,
        "%",
        f"{quantized:.3f} and {exact:.3f} nats a token, on {_FILES} library files",
        at_most=1,
    )


def _loss(runtime: Runtime, tokens: Sequence[int]) -> float:
    logits = runtime.forward([tokens], 0)[0, :-1]
    logits -= logits.max(axis=1, keepdims=True)
    chosen = logits[np.arange(len(logits)), tokens[1:]]
    return float(np.mean(np.log(np.exp(logits).sum(axis=1)) - chosen))


def step_times(runtime: Runtime, tokens: Sequence[int], start: int) -> Iterator[float]:
    """Time one decoding step for each token from `start` on. Those before it must be cached."""
    for position in range(start, len(tokens)):
        started = time.perf_counter()
        runtime.forward([[tokens[position]]], position)
        yield time.perf_counter() - started

"""Loads the language model that the settings name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from tokenizers import Tokenizer

from wellform.core.errors import ModelError
from wellform.core.installation import explaining_missing_libraries
from wellform.core.progress import Progress
from wellform.models.lm import converted
from wellform.models.lm.checkpoint import Checkpoint
from wellform.models.lm.generator import LanguageModel
from wellform.models.lm.layout import Layout
from wellform.models.lm.runtime import Runtime
from wellform.models.lm.store import ConvertedCopy
from wellform.models.lm.token_index import TokenIndex
from wellform.models.lm.vocabulary import Vocabulary
from wellform.settings import Settings

_DEFAULT_MAX_THREADS = 4


def load(settings: Settings, progress: Progress) -> LanguageModel:
    """Downloads and converts the model the first time. After that it needs no network."""
    with _explaining_failure(settings):
        runtime, folder = _open(Checkpoint.of(settings.model), settings, progress)
        vocabulary = Vocabulary(Tokenizer.from_file(str(folder / "tokenizer.json")), settings.model)
    return LanguageModel(runtime, vocabulary, TokenIndex(vocabulary))


def prepare(settings: Settings, progress: Progress) -> None:
    """Download and convert the model, without taking the memory to run it."""
    with _explaining_failure(settings):
        checkpoint = Checkpoint.of(settings.model)
        if not (prefers_onnx(settings) and converted.make_copy(checkpoint, progress)):
            checkpoint.fetch(progress)


def prepared_folder(settings: Settings) -> Path | None:
    """Return the model's folder, or None if loading it needs a download or a first conversion."""
    checkpoint = Checkpoint.of(settings.model)
    if prefers_onnx(settings) and (copy := ConvertedCopy(checkpoint)).is_intact():
        return copy.folder
    source = checkpoint.folder or checkpoint.on_disk()
    return None if source and prefers_onnx(settings) and Layout.of(source) else source


def thread_count(settings: Settings) -> int:
    """A machine with more than two cores keeps one for the editor."""
    cores = psutil.cpu_count(logical=False) or 1
    available = cores - 1 if cores > 2 else cores
    return settings.threads or min(available, _DEFAULT_MAX_THREADS)


def prefers_onnx(settings: Settings) -> bool:
    return settings.runtime != "torch" and settings.device == "cpu"


@contextmanager
def _explaining_failure(settings: Settings) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library on this path has errors of its own
        cause = (" ".join(str(error).split()) or type(error).__name__).removesuffix(".")
        model = "the model" if settings.model in cause else f"the model {settings.model}"
        raise ModelError(f"{cause}, so {model} cannot be loaded") from error


def _open(checkpoint: Checkpoint, settings: Settings, progress: Progress) -> tuple[Runtime, Path]:
    threads = thread_count(settings)
    if settings.runtime == "onnx" and settings.device != "cpu":
        raise ModelError("the `onnx` runtime runs on the CPU only")
    if prefers_onnx(settings):
        if opened := converted.open_copy(checkpoint, threads, progress):
            return opened
        if settings.runtime == "onnx":
            raise ModelError("its architecture does not convert to ONNX; set `runtime` to `auto`")
    source = checkpoint.fetch(progress)
    progress("Loading the model", None)
    with explaining_missing_libraries():
        from wellform.models.lm.torch_runtime import TorchRuntime

    runtime = TorchRuntime(source, settings.device, threads)
    runtime.forward([0], 0)  # fail now, not at the first request
    return runtime, source

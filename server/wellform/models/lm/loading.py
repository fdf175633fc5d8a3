"""Loads the language model that the settings name."""

from contextlib import suppress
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
from wellform.models.lm.store import FORMAT_VERSION
from wellform.models.lm.token_index import TokenIndex
from wellform.models.lm.vocabulary import Vocabulary
from wellform.settings import FORMER_DEFAULT_MODEL, Settings

_DEFAULT_MAX_THREADS = 4


def load(settings: Settings, progress: Progress) -> LanguageModel:
    """Downloads and converts the model the first time. After that it needs no network."""
    try:
        return _load(settings, progress)
    except ModelError as error:
        if (former := _with_former_default(settings)) is None:
            raise
        progress(f"Using {former.model}: {error}", None)
        return _load(former, progress)


def prepared_folder(settings: Settings) -> Path | None:
    """Return the model's folder, or None if loading it needs a download or a first conversion."""
    if folder := _folder(settings):
        return folder
    return _folder(former) if (former := _with_former_default(settings)) else None


def fetch_for_new_format(settings: Settings, progress: Progress) -> None:
    """Try to download a model of which only an `onnx-v1` copy is left. Loading never does."""
    with suppress(ModelError):
        checkpoint = Checkpoint.of(settings.model)
        copy = converted.intact_copy(checkpoint) if _prefers_onnx(settings) else None
        if copy and copy.version < FORMAT_VERSION:
            checkpoint.fetch(progress)


def thread_count(settings: Settings) -> int:
    """A machine with more than two cores keeps one for the editor."""
    cores = psutil.cpu_count(logical=False) or 1
    return settings.threads or min(cores - (cores > 2), _DEFAULT_MAX_THREADS)


def _with_former_default(settings: Settings) -> Settings | None:
    """None if the user has chosen a model, or the former default is not ready to use either."""
    former = settings.model_copy(update={"model": FORMER_DEFAULT_MODEL})
    return former if "model" not in settings.model_fields_set and _folder(former) else None


def _load(settings: Settings, progress: Progress) -> LanguageModel:
    try:
        runtime, folder = _open(Checkpoint.of(settings.model), settings, progress)
        vocabulary = Vocabulary(Tokenizer.from_file(str(folder / "tokenizer.json")))
    except Exception as error:  # each library on this path has errors of its own
        cause = " ".join(str(error).split()) or type(error).__name__
        cause = cause.removesuffix(".")
        raise ModelError(f"{cause}, so the model {settings.model} cannot be loaded") from error
    return LanguageModel(runtime, vocabulary, TokenIndex(vocabulary), settings.model)


def _folder(settings: Settings) -> Path | None:
    checkpoint = Checkpoint.of(settings.model)
    if _prefers_onnx(settings) and (copy := converted.intact_copy(checkpoint)):
        return copy.folder
    source = checkpoint.folder or checkpoint.on_disk()
    return None if source and _prefers_onnx(settings) and Layout.of(source) else source


def _prefers_onnx(settings: Settings) -> bool:
    return settings.runtime != "torch" and settings.device == "cpu"


def _open(checkpoint: Checkpoint, settings: Settings, progress: Progress) -> tuple[Runtime, Path]:
    threads = thread_count(settings)
    if settings.runtime == "onnx" and settings.device != "cpu":
        raise ModelError("the `onnx` runtime runs on the CPU only")
    if _prefers_onnx(settings):
        if opened := converted.open_copy(checkpoint, threads, progress):
            return opened
        if settings.runtime == "onnx":
            raise ModelError("its architecture does not convert to ONNX; set `runtime` to `auto`")
    source = checkpoint.fetch(progress)
    progress("Loading the model", None)
    with explaining_missing_libraries():
        from wellform.models.lm.torch_runtime import TorchRuntime

    runtime = TorchRuntime(source, settings.device, threads)
    runtime.forward([[0]], 0)  # fail now, not at the first request
    return runtime, source

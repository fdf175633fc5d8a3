"""Loads the language model that the settings name."""

from contextlib import suppress
from pathlib import Path

import psutil
from tokenizers import Tokenizer

from wellform.core.errors import ModelError
from wellform.core.installation import explaining_missing_libraries
from wellform.core.progress import Progress
from wellform.models.lm.checkpoint import Checkpoint
from wellform.models.lm.conversion import convert
from wellform.models.lm.generator import LanguageModel
from wellform.models.lm.layout import Layout
from wellform.models.lm.onnx_runtime import OnnxRuntime
from wellform.models.lm.runtime import Runtime
from wellform.models.lm.store import FORMAT_VERSION, Entry
from wellform.models.lm.token_index import TokenIndex
from wellform.models.lm.vocabulary import Vocabulary
from wellform.settings import DEFAULT_MODEL, FORMER_DEFAULT_MODEL, Settings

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
        if _prefers_onnx(settings) and (copy := _intact_copy(checkpoint)) and copy.version == 1:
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
        runtime.forward([[vocabulary.separator]], 0)  # fail now, not at the first request
    except Exception as error:  # each library on this path has errors of its own
        cause = " ".join(str(error).split()) or type(error).__name__
        cause = cause.removesuffix(".")
        raise ModelError(f"{cause}, so the model {settings.model} cannot be loaded") from error
    return LanguageModel(runtime, vocabulary, TokenIndex(vocabulary), settings.model)


def _folder(settings: Settings) -> Path | None:
    checkpoint = Checkpoint.of(settings.model)
    if _prefers_onnx(settings) and (copy := _intact_copy(checkpoint)):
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
        if converted := _converted(checkpoint, progress):
            progress("Loading the model", None)
            return _onnx_runtime(converted, threads), converted.folder
        if settings.runtime == "onnx":
            raise ModelError("its architecture does not convert to ONNX; set `runtime` to `auto`")
    source = checkpoint.fetch(progress)
    progress("Loading the model", None)
    with explaining_missing_libraries():
        from wellform.models.lm.torch_runtime import TorchRuntime

    return TorchRuntime(source, settings.device, threads), source


def _onnx_runtime(copy: Entry, threads: int) -> OnnxRuntime:
    if copy.version == FORMAT_VERSION:
        return OnnxRuntime(copy.folder, threads)
    from wellform.models.lm.first_format import adapted_graph

    runtime = OnnxRuntime(copy.folder, threads, adapted_graph(copy.folder))
    runtime.description += f", in the slower format {copy.folder.parent.name}"
    return runtime


def _intact_copy(checkpoint: Checkpoint) -> Entry | None:
    return next(filter(Entry.is_intact, (Entry(checkpoint), Entry(checkpoint, 1))), None)


def _converted(checkpoint: Checkpoint, progress: Progress) -> Entry | None:
    """Return the int8 ONNX copy, or None if the architecture does not convert."""
    copy = _intact_copy(checkpoint)
    if copy is None:
        copy = _convert(checkpoint, progress)
    elif copy.version < FORMAT_VERSION and (checkpoint.folder or checkpoint.on_disk()):
        try:
            copy = _convert(checkpoint, progress) or copy
        except (ModelError, OSError) as error:
            progress(f"Keeping the model's earlier copy: {error}", None)
    if copy and copy.version == FORMAT_VERSION:
        Entry(checkpoint, 1).give_way_to(copy)
        if (
            checkpoint.name == DEFAULT_MODEL
            and (former := Checkpoint(FORMER_DEFAULT_MODEL)).on_disk()
        ):
            Entry(former, 1).give_way_to(copy)
    return copy


def _convert(checkpoint: Checkpoint, progress: Progress) -> Entry | None:
    entry = Entry(checkpoint)
    try:
        source = checkpoint.fetch(progress)
    except ModelError as error:
        for damaged in filter(Path.exists, (entry.folder, Entry(checkpoint, 1).folder)):
            raise ModelError(f"{damaged} is damaged and cannot be rebuilt: {error}") from error
        raise
    if not Layout.of(source):
        return None

    def write(target: Path) -> None:
        again = " again, as its copy was damaged" if entry.folder.exists() else " (only once)"
        progress(f"Converting the model to int8{again}", None)
        convert(source, target)

    entry.fill(write, progress)
    return entry

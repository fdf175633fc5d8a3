"""Opens a model's converted copy: makes it if need be, and replaces one in `onnx-v1`."""

from dataclasses import replace
from pathlib import Path

from wellform.core.errors import ModelError
from wellform.core.progress import Progress
from wellform.models.lm.checkpoint import Checkpoint
from wellform.models.lm.conversion import convert
from wellform.models.lm.layout import Layout
from wellform.models.lm.onnx_runtime import OnnxRuntime
from wellform.models.lm.store import FORMAT_VERSION, Entry
from wellform.settings import DEFAULT_MODEL, FORMER_DEFAULT_MODEL

_DEFAULT, _FORMER_DEFAULT = Checkpoint(DEFAULT_MODEL), Checkpoint(FORMER_DEFAULT_MODEL)


def intact_copy(checkpoint: Checkpoint) -> Entry | None:
    return next(filter(Entry.is_intact, [Entry(checkpoint), *_old_copies(checkpoint)]), None)


def open_copy(
    checkpoint: Checkpoint, threads: int, progress: Progress
) -> tuple[OnnxRuntime, Path] | None:
    """Return a runtime and its folder, or None if the architecture does not convert."""
    copy = intact_copy(checkpoint)
    try:
        if not copy or (copy.version < FORMAT_VERSION and _is_at_hand(checkpoint)):
            copy = _convert(checkpoint, progress) or copy
        if not copy:
            return None
        runtime = _runtime(copy, threads, progress)
    except Exception as error:  # ONNX Runtime's errors have no common base
        if not (copy := next(filter(Entry.is_intact, _old_copies(checkpoint)), None)):
            raise
        progress(f"Keeping the model's earlier copy: {error}", None)
        runtime = _runtime(copy, threads, progress)
    if copy.version == FORMAT_VERSION:  # and it has run, so the old ones can go
        is_successor = checkpoint == _DEFAULT and _is_at_hand(_FORMER_DEFAULT)
        for old in _old_copies(checkpoint) + _old_copies(_FORMER_DEFAULT) * is_successor:
            old.delete_if_older_than(copy)
    return runtime, copy.folder


def _old_copies(checkpoint: Checkpoint) -> list[Entry]:
    """The first release did not pin the revision of today's default."""
    unpinned = [replace(checkpoint, revision="main")] if checkpoint == _DEFAULT else []
    return [Entry(each, 1) for each in (checkpoint, *unpinned)]


def _is_at_hand(checkpoint: Checkpoint) -> bool:
    return bool(checkpoint.folder or checkpoint.on_disk())


def _runtime(copy: Entry, threads: int, progress: Progress) -> OnnxRuntime:
    progress("Loading the model", None)
    if copy.version == FORMAT_VERSION:
        runtime = OnnxRuntime(copy.folder, threads)
    else:
        from wellform.models.lm.onnx_v1 import adapted_graph

        runtime = OnnxRuntime(copy.folder, threads, adapted_graph(copy.folder))
        runtime.description += f", in the slower format {copy.folder.parent.name}"
    runtime.forward([[0]], 0)  # fail now, not at the first request
    return runtime


def _convert(checkpoint: Checkpoint, progress: Progress) -> Entry | None:
    entry = Entry(checkpoint)
    try:
        source = checkpoint.fetch(progress)
    except ModelError as error:
        for damaged in filter(Path.exists, (e.folder for e in [entry, *_old_copies(checkpoint)])):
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

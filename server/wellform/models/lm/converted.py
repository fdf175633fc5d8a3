"""Opens a model's converted copy, and makes it first if it is missing or damaged."""

from pathlib import Path

from wellform.core.errors import ModelError
from wellform.core.progress import Progress
from wellform.models.lm.checkpoint import Checkpoint
from wellform.models.lm.conversion import convert
from wellform.models.lm.layout import Layout
from wellform.models.lm.onnx_runtime import OnnxRuntime
from wellform.models.lm.store import ConvertedCopy


def open_copy(
    checkpoint: Checkpoint, threads: int, progress: Progress
) -> tuple[OnnxRuntime, Path] | None:
    """Return a runtime and its folder, or None if the architecture does not convert."""
    if not (folder := make_copy(checkpoint, progress)):
        return None
    progress("Loading the model", None)
    runtime = OnnxRuntime(folder, threads)
    runtime.forward([0], 0)  # fail now, not at the first request
    return runtime, folder


def make_copy(checkpoint: Checkpoint, progress: Progress) -> Path | None:
    """Return the copy's folder, or None if the architecture does not convert."""
    copy = ConvertedCopy(checkpoint)
    if not copy.is_intact():
        source = _fetch(checkpoint, copy, progress)
        if not Layout.of(source):
            return None
        _convert(source, copy, progress)
    return copy.folder


def _fetch(checkpoint: Checkpoint, copy: ConvertedCopy, progress: Progress) -> Path:
    """Fetch the published weights. If that fails, also say why a copy on disk is of no use."""
    try:
        return checkpoint.fetch(progress)
    except ModelError as error:
        if copy.folder.exists():
            raise ModelError(f"{copy.folder} is damaged and cannot be rebuilt: {error}") from error
        if other := copy.in_another_format():
            raise ModelError(
                f"this release cannot read the format of {other}; "
                f"`wellform setup` converts the model again, but {error}"
            ) from error
        raise


def _convert(source: Path, copy: ConvertedCopy, progress: Progress) -> None:
    def write(target: Path) -> None:
        again = " again, as its copy was damaged" if copy.folder.exists() else " (only once)"
        progress(f"Converting the model to int8{again}", None)
        convert(source, target)

    copy.fill(write, progress)

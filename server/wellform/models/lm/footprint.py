"""What it takes to run a local model: the bytes to download, and the memory."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from wellform.models.lm.checkpoint import Checkpoint
from wellform.models.lm.loading import prefers_onnx
from wellform.models.lm.store import ConvertedCopy
from wellform.settings import Settings

_WORKING_BYTES = 800_000_000
"""The KV cache and the activations; or, while converting, one layer in full precision."""
_CGROUP = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Footprint:
    download: int
    memory: int
    is_prepared: bool
    """Loading it takes neither a download nor a conversion."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """May ask the hub for the size of a model that is not here. Raises `ModelError`."""
        checkpoint, converts = Checkpoint.of(settings.model), prefers_onnx(settings)
        if converts and (size := ConvertedCopy(checkpoint).size()):
            return cls(0, size + _WORKING_BYTES, is_prepared=True)
        folder = checkpoint.folder or checkpoint.on_disk()
        files = folder.glob("model*.safetensors") if folder else ()
        download = 0 if folder else checkpoint.download_size()
        weights = download + sum(each.stat().st_size for each in files)
        # On a CPU, torch widens the published 16 bits to 32.
        held = 2 * weights if settings.runtime == "torch" and settings.device == "cpu" else weights
        return cls(download, held + _WORKING_BYTES * bool(held), bool(folder) and not converts)

    @property
    def shortage(self) -> str | None:
        """Says so if there is not enough free memory."""
        if (free := _free_memory()) >= self.memory:
            return None
        return f"it needs {gigabytes(self.memory)} of memory, and {gigabytes(free)} is free"


def gigabytes(size: int) -> str:
    return f"{size / 1e9:.1f} GB"


def _free_memory() -> int:
    """The machine's, or less in a container with a limit."""
    free: int = psutil.virtual_memory().available
    with suppress(OSError, ValueError, KeyError):
        usage = dict(map(str.split, (_CGROUP / "memory.stat").read_text().splitlines()))
        return min(free, int((_CGROUP / "memory.max").read_text()) - int(usage["anon"]))
    return free

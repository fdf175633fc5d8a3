"""Stores converted models on disk. Each is written atomically and verified by checksum."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from wellform.core.cache_folder import cache_folder
from wellform.core.progress import Progress
from wellform.models.lm.checkpoint import Checkpoint

_FORMAT = 2
_MANIFEST = "manifest.json"


class ConvertedCopy:
    """The cache folder of one converted model."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._identity = checkpoint.identity
        self._title = re.sub(r"[^\w.]+", "-", checkpoint.name.rpartition("/")[2])[:60]
        digest = hashlib.sha256(os.fsencode(self._identity)).hexdigest()[:12]
        self.folder = cache_folder().absolute() / f"onnx-v{_FORMAT}" / f"{self._title}-{digest}"

    def in_another_format(self) -> Path | None:
        """Find a copy with a similar name that another release of Wellform converted."""
        similar = cache_folder().absolute().glob(f"onnx-v*/{self._title}-*/{_MANIFEST}")
        folders = (manifest.parent for manifest in similar)
        return next((each for each in folders if each.parent != self.folder.parent), None)

    def size(self) -> int:
        """Its bytes, or 0 if there is none. Unlike `is_intact`, this reads no weights."""
        return sum(file.stat().st_size for file in self.folder.glob("*"))

    def is_intact(self) -> bool:
        try:
            files = json.loads((self.folder / _MANIFEST).read_bytes())["files"]
            return all(_digest(self.folder / name) == digest for name, digest in files.items())
        except (OSError, ValueError, LookupError, TypeError):
            return False

    def fill(self, write: Callable[[Path], None], progress: Progress) -> None:
        """Have `write` make the files, unless another process does so first."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{self.folder}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress("Waiting for another Wellform to convert the model", None)
            lock.acquire()
        try:
            if not self.is_intact():
                self._replace(write)
        finally:
            lock.release()

    def _replace(self, write: Callable[[Path], None]) -> None:
        scratch = Path(f"{self.folder}.partial")
        shutil.rmtree(scratch, ignore_errors=True)  # left by a process that was killed
        try:
            draft = scratch / "model"
            draft.mkdir(parents=True)
            write(draft)
            files = {file.name: _digest(file) for file in draft.iterdir() if file.is_file()}
            manifest = {"format": _FORMAT, "source": self._identity, "files": files}
            (draft / _MANIFEST).write_text(json.dumps(manifest, indent=2))
            if self.folder.exists():
                self.folder.rename(scratch / "damaged")
            draft.rename(self.folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

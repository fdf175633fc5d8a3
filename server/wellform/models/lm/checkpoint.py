"""A model as its makers published it: on the Hugging Face hub, or in a folder."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from huggingface_hub import snapshot_download
from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    HFValidationError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from tqdm import tqdm

from wellform.core.errors import ModelError
from wellform.core.progress import Progress

PINNED_REVISIONS = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-360M": "f8027fd0eaeea54caa13c31d31b9fdc459c38b49",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
_DOWNLOAD_SIZES = {"HuggingFaceTB/SmolLM2-1.7B-Instruct": 3_424_887_312}
"""So that the hub is not contacted before the user has agreed to the download."""

# Neither code nor pickles are ever fetched.
_FILES = ["*config.json", "tokenizer.json", "model*.safetensors", "model.safetensors.index.json"]


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str | None = None
    folder: Path | None = None

    @classmethod
    def of(cls, setting: str) -> Self:
        if setting.startswith(("~", ".")) or Path(setting).is_absolute():
            folder = Path(setting).expanduser().resolve()
            if not folder.is_dir():
                raise ModelError(f"there is no folder {folder}")
            return cls(folder.name, folder=folder)
        # Even if it is also a relative path: the working directory is the repository's to fill.
        name, _, revision = setting.partition("@")
        return cls(name, revision or None)

    @property
    def identity(self) -> str:
        """A key that changes when the weights do."""
        if self.folder is None:
            return f"{self.name}@{self.revision or PINNED_REVISIONS.get(self.name, 'main')}"
        files = sorted(file for pattern in _FILES for file in self.folder.glob(pattern))
        stamps = (f"{file.name}:{file.stat().st_size}:{file.stat().st_mtime_ns}" for file in files)
        return " ".join([str(self.folder), *stamps])

    def fetch(self, progress: Progress) -> Path:
        """Return the folder with the model's files, downloading them only if they are missing."""
        folder = self.folder or self.on_disk() or self._download(progress)
        if missing := _missing_file(folder):
            raise ModelError(f"{folder} has no {missing}")
        return folder

    def download_size(self) -> int:
        """The bytes that `fetch` would download; 0 for what cannot be a name on the hub."""
        if self.name in _DOWNLOAD_SIZES:
            return _DOWNLOAD_SIZES[self.name]
        try:
            files = snapshot_download(
                self.name,
                revision=self._revisions[-1],
                allow_patterns=_FILES,
                dry_run=True,
                tqdm_class=_reporting_bar("", lambda *_: None),
            )
        except HFValidationError:
            return 0
        except Exception as error:  # the hub's client lets its transport's errors through
            raise ModelError(f"{self.name}: {_explain(error)}") from error
        return sum(each.file_size or 0 for each in files if each.will_download)

    @property
    def _revisions(self) -> list[str]:
        """A mirror of the hub may hold the main branch only."""
        if self.revision:
            return [self.revision]
        return [PINNED_REVISIONS[self.name], "main"] if self.name in PINNED_REVISIONS else ["main"]

    def on_disk(self) -> Path | None:
        for revision in self._revisions:
            try:
                folder = self._snapshot(revision, local_files_only=True)
            except (OSError, HFValidationError):
                continue
            if not _missing_file(folder):
                return folder
        return None

    def _download(self, progress: Progress) -> Path:
        step = f"Downloading {self.name}"
        progress(step, None)
        for revision in self._revisions:
            try:
                return self._snapshot(revision, tqdm_class=_reporting_bar(step, progress))
            except RevisionNotFoundError:
                continue
            except Exception as error:  # the hub's client lets its transport's errors through
                raise ModelError(_explain(error)) from error
        raise ModelError(f"the hub has no revision {self._revisions[-1]} of it")

    def _snapshot(self, revision: str, **options: Any) -> Path:
        folder = snapshot_download(self.name, revision=revision, allow_patterns=_FILES, **options)
        return Path(folder)


def _missing_file(folder: Path) -> str | None:
    needed = ("config.json", "tokenizer.json", "model*.safetensors")
    return next((pattern for pattern in needed if not any(folder.glob(pattern))), None)


def _explain(error: Exception) -> str:
    match error:
        case HFValidationError():
            return "that is not a Hugging Face name; a folder starts with /, ./ or ~"
        case GatedRepoError():
            return "the model is gated: accept its terms on the hub, then run `hf auth login`"
        case RepositoryNotFoundError():
            return "the hub has no public model of that name; a folder starts with /, ./ or ~"
        case LocalEntryNotFoundError(__cause__=HfHubHTTPError() as refusal):
            status = refusal.response.status_code
            return f"the hub answered HTTP {status}; check the model's name"
        case LocalEntryNotFoundError():
            return "it is not downloaded yet, and the Hugging Face hub cannot be reached"
    return f"the download failed: {error}"


def _reporting_bar(step: str, progress: Progress) -> type:
    """The hub's client reports progress only by driving a tqdm class."""

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            self._counts_stored_bytes = str(options.get("desc")).startswith("Reconstructing")
            super().__init__(*args, **{**options, "file": io.StringIO(), "disable": False})

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            # The small files arrive before the size of the weights is known.
            if self._counts_stored_bytes and self.total and self.total > max(self.n, 10**7):
                progress(step, self.n / self.total)

    return Bar

"""The files as the user sees them: the editor's open buffers over what is on disk."""

import re
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from os.path import isdir, isfile
from pathlib import Path

from wellform.core.errors import SourceError
from wellform.core.roots import project_root
from wellform.core.text import refuse_oversized
from wellform.python.files.conventions import TEMPLATE_SUFFIXES
from wellform.python.files.walk import walk


@dataclass
class Observed:
    """What some work has learned from the files, and so rests on."""

    read: set[Path] = field(default_factory=set)
    probed: dict[Path, bool] = field(default_factory=dict)
    """The paths at which it looked for something, and whether that was there."""
    looked_up: dict[Path, set[str]] = field(default_factory=dict)
    """The modules of which it needed only some units, each with the keys of those."""
    searched: set[re.Pattern[bytes]] = field(default_factory=set)
    """What it looked for in all the files of a project. Those that had it are among `read`."""
    templates: dict[tuple[Path, str], tuple[Path, ...]] = field(default_factory=dict)
    """For a file and a name, the templates of that name that it found in the file's project."""


class FileTree:
    """Paths are absolute. One thread may change the tree while others read it."""

    def __init__(self) -> None:
        self.folders: tuple[Path, ...] = ()
        """The editor's workspace folders."""
        self.buffers: Mapping[Path, str] = {}
        self.revision = 0
        """Grows when a file may have come or gone, or a saved one changed. Typing leaves it."""
        self.observed: Observed | None = None
        self.original = self
        """In a copy with drafts, the tree that it is of. They share what is known of the disk."""

    def set_buffer(self, path: Path, source: str) -> None:
        is_new = path not in self.buffers
        self.buffers = {**self.buffers, path: source}
        if is_new:
            self.revision += 1

    def close_buffer(self, path: Path) -> None:
        self.buffers = {other: source for other, source in self.buffers.items() if other != path}
        self.revision += 1

    def disk_changed(self) -> None:
        self.revision += 1

    def is_file(self, path: Path) -> bool:
        return self._probed(path, path in self.buffers or isfile(path))  # noqa: PTH113

    def is_folder(self, path: Path) -> bool:
        return self._probed(path, isdir(path))  # noqa: PTH112

    def may_be_file(self, path: Path) -> bool:
        """Also true of a broken link, and of a name in a folder that may not be searched."""
        try:
            is_there = path in self.buffers or (bool(path.lstat()) and not isdir(path))  # noqa: PTH112
        except (OSError, ValueError) as error:
            is_there = isinstance(error, PermissionError)
        return self._probed(path, is_there)

    def note_read(self, path: Path) -> None:
        if self.observed:
            self.observed.read.add(path)

    def note_lookup(self, path: Path, *keys: str) -> None:
        if self.observed:
            self.observed.looked_up.setdefault(path, set()).update(keys)

    def note_search(self, pattern: re.Pattern[bytes], found: Iterable[Path]) -> None:
        if self.observed:
            self.observed.searched.add(pattern)
            self.observed.read.update(found)

    def unobserved(self) -> "FileTree":
        """A view for reading whose outcome the caller notes more exactly."""
        view = copy(self)
        view.observed = None
        return view

    def _probed(self, path: Path, is_there: bool) -> bool:
        if self.observed:
            self.observed.probed[path] = is_there
        return is_there

    def content(self, path: Path) -> str | bytes:
        """An open buffer's text, or else the saved bytes. These are read each time."""
        self.note_read(path)
        if (source := self.buffers.get(path)) is not None:
            return source
        refuse_oversized(path.stat().st_size)
        return path.read_bytes()

    def root(self, path: Path) -> Path | None:
        """The outermost of the workspace folders and the marked root that hold `path`."""
        roots = {*self.folders, project_root(path)}
        return next((folder for folder in reversed(path.parents) if folder in roots), None)

    def neighbours(self, path: Path) -> tuple[Path, bool]:
        """Return the folder whose code may use `path`, and whether it is a project's root."""
        if root := self.root(path):
            return root, True
        return next((f for f in path.parents if not _is_package(f)), path.parent), False

    def saved_sources(self, folder: Path, is_root: bool) -> Iterator[Path]:
        """Modules, scripts and notebooks. Below a folder that is no root, only in packages."""
        found = walk(folder, enters=lambda below: is_root or _is_package(below), with_scripts=True)
        return (path for path in found if isinstance(path, Path))

    def saved_templates(
        self, folder: Path, is_root: bool, _revision: int = 0
    ) -> dict[str, tuple[Path, ...]]:
        """By their names. Below a folder that is no root, only in packages and in `templates`."""

        def enters(below: Path) -> bool:
            return is_root or "templates" in below.relative_to(folder).parts or _is_package(below)

        found = dict[str, tuple[Path, ...]]()
        for path in walk(folder, enters=enters, suffixes=TEMPLATE_SUFFIXES):
            if isinstance(path, Path):
                found[path.name] = (*found.get(path.name, ()), path)
        return found

    def data(self, path: Path) -> bytes:
        """`content` as bytes to search in; none if it cannot be read."""
        try:
            content = self.content(path)
        except (OSError, SourceError):
            return b""
        return content.encode(errors="replace") if isinstance(content, str) else content


def _is_package(folder: Path) -> bool:
    return isfile(folder / "__init__.py")  # noqa: PTH113

"""The files as the user sees them: the editor's open buffers over what is on disk."""

from collections.abc import Iterator, Mapping
from os.path import isdir, isfile
from pathlib import Path

from wellform.core.errors import SourceError
from wellform.core.roots import project_root
from wellform.core.text import refuse_oversized
from wellform.python.files.walk import walk


class FileTree:
    """Paths are absolute. One thread may change the tree while others read it."""

    def __init__(self) -> None:
        self.folders: tuple[Path, ...] = ()
        """The editor's workspace folders."""
        self.buffers: Mapping[Path, str] = {}
        self.revision = 0
        """Grows when a file may have come or gone, or a saved one changed. Typing leaves it."""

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
        try:
            return path in self.buffers or path.is_file()
        except OSError:  # such as a name that is too long, or a folder that may not be searched
            return False

    def may_be_file(self, path: Path) -> bool:
        """Also true of a broken link, and of a name in a folder that may not be searched."""
        try:
            return path in self.buffers or (bool(path.lstat()) and not isdir(path))  # noqa: PTH112
        except (OSError, ValueError) as error:
            return isinstance(error, PermissionError)

    def content(self, path: Path) -> str | bytes:
        """An open buffer's text, or else the saved bytes. These are read each time."""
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

    def data(self, path: Path) -> bytes:
        """`content` as bytes to search in; none if it cannot be read."""
        try:
            content = self.content(path)
        except (OSError, SourceError):
            return b""
        return content.encode(errors="replace") if isinstance(content, str) else content


def _is_package(folder: Path) -> bool:
    return isfile(folder / "__init__.py")  # noqa: PTH113

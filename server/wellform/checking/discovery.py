"""From the paths that were named to the files to check, in a stable order."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from wellform.checking.file_settings import FileSettings
from wellform.checking.outcome import Outcome
from wellform.python.files.gitignore import Ignores

_SUFFIXES = (".py", ".pyw", ".ipynb")
_FOREIGN_FOLDERS = frozenset(
    {".bzr", ".git", ".hg", ".svn"}
    | {".eggs", ".nox", ".tox", "__pypackages__", "node_modules", "site-packages"}
    | {".ipynb_checkpoints", ".mypy_cache", ".pytest_cache", ".ruff_cache", "__pycache__"}
)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_SIDE_FILES = (".#", "._")  # Emacs's locks and macOS's resource forks


def discover(paths: Iterable[Path], file_settings: FileSettings) -> Iterator[Path | Outcome]:
    """Each file once, however it is reached, and an outcome for each folder that cannot be read."""
    seen = set()
    for path in paths:
        for found in _walk(path) if os.path.isdir(path) else [path]:  # noqa: PTH112
            if isinstance(found, Outcome):
                if not file_settings.excludes(found.path):
                    yield found
            elif (
                not file_settings.excludes(found) and (real := os.path.realpath(found)) not in seen
            ):
                seen.add(real)
                yield found


def _walk(folder: Path, inherited: Ignores | None = None) -> Iterator[Path | Outcome]:
    try:
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
        if inherited and any(mark in entries for mark in _ENVIRONMENT_MARKS):
            return
        ignores = (inherited or Ignores.above(folder)).with_own(folder)
    except OSError as error:
        yield Outcome.unchecked(Path(error.filename or folder), error)
        return
    for name, entry in sorted(entries.items()):
        if entry.is_dir(follow_symlinks=False):
            if name not in _FOREIGN_FOLDERS and not ignores.match(name, is_folder=True):
                yield from _walk(folder / name, ignores.inside(name))
        elif _is_source(entry) and not ignores.match(name, is_folder=False):
            yield folder / name


def _is_source(entry: os.DirEntry[str]) -> bool:
    """A broken link counts, so that it is reported. A pipe does not, since reading it may hang."""
    name = entry.name.lower()
    if not name.endswith(_SUFFIXES) or name.startswith(_SIDE_FILES):
        return False
    return not os.path.exists(entry) or entry.is_file()  # noqa: PTH110

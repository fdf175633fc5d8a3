"""The source files in a folder, less those that are ignored or are not the project's own."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from wellform.python.files.gitignore import Ignores

MODULE_SUFFIXES = (".py", ".pyw")
_SUFFIXES = (*MODULE_SUFFIXES, ".ipynb")
FOREIGN_FOLDERS = frozenset(
    {".bzr", ".git", ".hg", ".svn"}
    | {".eggs", ".nox", ".tox", "__pypackages__", "node_modules", "site-packages"}
    | {".ipynb_checkpoints", ".mypy_cache", ".pytest_cache", ".ruff_cache", "__pycache__"}
)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_SIDE_FILES = (".#", "._")  # Emacs's locks and macOS's resource forks


def walk(
    folder: Path,
    inherited: Ignores | None = None,
    enters: Callable[[Path], bool] = bool,
    with_scripts: bool = False,
    suffixes: tuple[str, ...] = _SUFFIXES,
) -> Iterator[Path | OSError]:
    """In a stable order, with an error in place of each folder that cannot be read."""
    try:
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
        if inherited and any(mark in entries for mark in _ENVIRONMENT_MARKS):
            return
        ignores = (inherited or Ignores.above(folder)).with_own(folder)
    except OSError as error:
        yield OSError(error.errno, error.strerror, error.filename or folder)
        return
    for name, entry in sorted(entries.items()):
        if entry.is_dir(follow_symlinks=False):
            is_own = name not in FOREIGN_FOLDERS and not ignores.match(name, is_folder=True)
            if is_own and enters(folder / name):
                yield from walk(folder / name, ignores.inside(name), enters, with_scripts, suffixes)
        else:
            is_wanted = _is_source(entry, suffixes) or (with_scripts and _is_script(entry))
            if is_wanted and not ignores.match(name, is_folder=False):
                yield folder / name


def _is_script(entry: os.DirEntry[str]) -> bool:
    """Whether it has no suffix, and a `#!` line that names Python."""
    with suppress(OSError):
        if "." not in entry.name and entry.is_file():
            with Path(entry).open("rb") as file:
                return bool(re.match(rb"#!.*(?:python|uv run)", file.readline(200)))
    return False


def _is_source(entry: os.DirEntry[str], suffixes: tuple[str, ...]) -> bool:
    """A broken link counts, so that it is reported. A pipe does not, since reading it may hang."""
    name = entry.name.lower()
    if not name.endswith(suffixes) or name.startswith(_SIDE_FILES):
        return False
    return not os.path.exists(entry) or entry.is_file()  # noqa: PTH110

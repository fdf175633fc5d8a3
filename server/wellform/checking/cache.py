"""Results of earlier runs, each with the digests of the files that it rests on.

A cache that cannot be read or written is an empty one, so it can only cost time.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from os.path import isdir
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from tempfile import NamedTemporaryFile
from typing import Any

from wellform.core.cache_folder import cache_folder
from wellform.core.roots import MARKS
from wellform.core.text import MAX_SOURCE_BYTES
from wellform.python.files.file_tree import Observed
from wellform.python.semantics import manifest

MOST_BYTES = 200_000_000
"""For all projects together. Those that were checked least recently go first."""
_CLOCK_NANOSECONDS = 20_000_000
"""A file's times may be that far behind the clock."""
_CONFIGURATION = (*MARKS, *manifest.FILES)
_EVERYTHING = "*"


class Cache:
    """One file for a project and a set of flags. `sources` lists all of the project's code."""

    def __init__(self, name: object, sources: Callable[[], Iterable[Path]]) -> None:
        self._file = cache_folder() / "check" / f"{_digest(repr(name))[:32]}.json"
        self._started = time.time_ns() - _CLOCK_NANOSECONDS
        self._sources, self._state = sources, cache(self._read_state)
        self._is_racing, self._digested = False, list[str]()
        stored = self._load()
        self._layout: dict[str, str] = stored.get("layout", {})
        """What was at each path that an import tried. Any change there drops every entry."""
        self._configuration: dict[str, str] = stored.get("configuration", {})
        self._old: dict[str, dict[str, Any]] = stored.get("entries", {})
        self._new: dict[str, dict[str, Any]] = {}
        self._has_news = False
        is_laid_out = all(_kind(path) == kind for path, kind in self._layout.items())
        if not (is_laid_out and self._holds(self._configuration)):
            self._layout, self._configuration, self._old = {}, {}, {}

    def get(self, path: Path, inputs: object) -> str | None:
        """What was put for the file and these inputs, if all that it read is the same."""
        name, key = str(path), _digest(repr(inputs))
        entry = self._old.get(name, {}).get(key)
        if not (entry and self._holds(entry["read"])):
            return None
        self._new.setdefault(name, {})[key] = entry
        return str(entry["result"])

    def put(self, path: Path, inputs: object, result: str, observed: Observed) -> None:
        self.note(observed)
        names = {*map(str, (path, *observed.read)), *([_EVERYTHING] if observed.has_listed else [])}
        entry = {"read": {each: self._state(each) for each in names}, "result": result}
        self._new.setdefault(str(path), {})[_digest(repr(inputs))] = entry
        self._has_news = True

    def note(self, observed: Observed) -> None:
        """Later results may rest on these lookups without making them again."""
        for path, was_there in observed.probed.items():
            self._layout[name] = kind = _kind(name := str(path))
            self._is_racing |= was_there and not kind

    def save(self) -> None:
        if not self._has_news:
            with suppress(OSError):
                self._file.touch() if self._old else None
            return
        kept = {name: own for name, own in self._old.items() if os.path.lexists(name)}
        entries = kept | self._new
        folders = {each for name in {*entries, *self._layout} for each in Path(name).parents}
        names = (str(each / name) for each in filter(isdir, folders) for name in _CONFIGURATION)
        configuration = {name: self._state(name) for name in names}
        body = json.dumps(
            {"layout": self._layout, "configuration": configuration, "entries": entries}
        )
        with suppress(OSError):
            if not self._may_have_changed() and len(body) < MOST_BYTES:
                self._write(f'["{_version()}", "{_digest(body)}",\n{body}]')

    def _may_have_changed(self) -> bool:
        """Whether a file changed during the run, so that a digest may not be of what was read."""
        times = (max(s.st_ctime_ns, s.st_mtime_ns) for s in map(os.stat, self._digested))
        return self._is_racing or any(self._started < each < time.time_ns() for each in times)

    def _holds(self, states: dict[str, str]) -> bool:
        return all(self._state(name) == state for name, state in states.items())

    def _read_state(self, name: str) -> str:
        """A digest of the file, or else what is there in its place."""
        if name == _EVERYTHING:
            return _digest(
                repr([(each, self._state(each)) for each in sorted(map(str, self._sources()))])
            )
        try:
            status = os.stat(name)  # noqa: PTH116
            if not S_ISREG(status.st_mode) or status.st_size > MAX_SOURCE_BYTES * 20:
                return _kind(name)
            self._digested.append(name)
            return sha256(Path(name).read_bytes()).hexdigest()[:32]
        except (OSError, ValueError) as error:
            return _kind(name) and type(error).__name__

    def _load(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            head, _, body = self._file.read_text("ascii").partition("\n")
            if head == f'["{_version()}", "{_digest(body[:-1])}",':
                return dict(json.loads(body[:-1]))
        return {}

    def _write(self, text: str) -> None:
        """Only the user may read it, as it quotes their code. Of two runs, the later one wins."""
        folder = self._file.parent
        folder.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(
            "w", encoding="ascii", newline="", dir=folder, delete=False
        ) as draft:
            try:
                draft.write(text)
                draft.close()
                Path(draft.name).replace(self._file)
            finally:
                Path(draft.name).unlink(missing_ok=True)
        _trim(list(folder.iterdir()))


def _trim(files: Sequence[Path]) -> None:
    total = 0
    for status, file in sorted(((f.stat(), f) for f in files), key=lambda pair: -pair[0].st_mtime):
        if (total := total + status.st_size) > MOST_BYTES:
            file.unlink()


def _kind(name: str) -> str:
    try:
        return "folder" if S_ISDIR(os.stat(name).st_mode) else "file"  # noqa: PTH116
    except (OSError, ValueError) as error:
        return "unknown" if isinstance(error, PermissionError) or os.path.lexists(name) else ""


def _digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()


@cache
def _version() -> str:
    """It changes with Python, and with any file of Wellform's or of Bandit's."""
    digest = sha256(sys.version.encode())
    for package in ("wellform", "bandit"):
        spec = find_spec(package)
        assert spec and spec.submodule_search_locations
        for folder, below, names in os.walk(spec.submodule_search_locations[0]):
            below[:] = sorted({*below} - {"__pycache__", "models", "evaluation", "lsp", "training"})
            for name in sorted(names):
                digest.update(Path(folder, name).read_bytes())
    return digest.hexdigest()

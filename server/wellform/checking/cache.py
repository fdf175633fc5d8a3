"""Results of earlier runs, each with the digests of the files that it rests on.

A cache that cannot be read or written is an empty one, so it can only cost time.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from hashlib import file_digest, sha256
from importlib.util import find_spec
from os.path import isdir, isfile, lexists
from pathlib import Path
from stat import S_ISDIR
from tempfile import mkstemp
from typing import Any, TypedDict, TypeVar

from pydantic import TypeAdapter

from wellform.core.cache_folder import cache_folder
from wellform.core.roots import MARKS
from wellform.python.files.file_tree import Observed
from wellform.python.semantics import manifest

T = TypeVar("T")

MOST_BYTES = 200_000_000
"""For all projects together. Those that were checked least recently go first."""
_MOST_UNUSED = 8
"""How many of a file's entries stay for other kinds of run, such as pre-commit's."""
_CLOCK_NANOSECONDS = 20_000_000
"""A file's times may be that far behind the clock."""
_CONFIGURATION = (*MARKS, ".bandit", *manifest.FILES)
_NOT_FOR_CHECKING = {"__pycache__", "models", "evaluation", "lsp", "training"}
_EVERYTHING = "*"
"""Stands for all of the project's code, among the files that a result has read."""
_NOTHING = ""
"""The state of a path that does not exist."""
_UNKNOWN = "unknown"
"""That of a broken link, or of a path in a folder that may not be searched."""

_States = dict[str, str]
"""For each path, the digest of its file or the kind of thing that is there."""


class _Entry(TypedDict):
    read: _States
    result: str


_Entries = dict[str, dict[str, _Entry]]
"""By the file that they are about, and then by the digest of their other inputs."""


class Cache:
    """The results for one project and one set of flags, which `name` stands for.

    An entry goes when a file that it read changes. All of them go when a project's configuration
    changes, or a file comes or goes where an import looked: work shares such lookups, so it is not
    known which results rest on them. `sources` lists all of the project's code.
    """

    def __init__(self, name: object, sources: Callable[[], Iterable[Path]]) -> None:
        self._file = cache_folder() / "check" / f"{_digest(repr(name))}.json"
        self._disk = _Disk(sources)
        stored = _load(self._file)
        if not self._is_current(stored):
            stored = {}
        self._layout: _States = stored.get("layout", {})
        self._stored: _Entries = stored.get("entries", {})
        self._used: _Entries = {}
        self._has_news = False

    def get(self, path: Path, inputs: object, kind: type[T]) -> T | None:
        """What was put for the file and these inputs, if all that it read is the same."""
        name, key = str(path), _digest(repr(inputs))
        entry = self._stored.get(name, {}).get(key)
        if entry and self._disk.has(entry["read"]):
            with suppress(ValueError):
                result: T = _codec(kind).validate_json(entry["result"])
                self._used.setdefault(name, {})[key] = entry
                return result
        return None

    def put(self, path: Path, inputs: object, kind: type[T], result: T, observed: Observed) -> None:
        self.note(observed)
        names = [str(each) for each in (path, *observed.read)]
        if observed.has_listed:
            names.append(_EVERYTHING)
        with suppress(ValueError):  # a name or a text that is not Unicode
            text = _codec(kind).dump_json(result).decode()
            entry = _Entry(read=self._disk.states(names), result=text)
            self._used.setdefault(str(path), {})[_digest(repr(inputs))] = entry
            self._has_news = True

    def note(self, observed: Observed) -> None:
        """Record the lookups of some work, since later results may use them without looking."""
        for path, was_there in observed.probed.items():
            self._layout[str(path)] = self._disk.kind_after_lookup(str(path), was_there)

    def save(self) -> None:
        with suppress(OSError):
            if not self._has_news:
                os.utime(self._file)  # so that it counts as recently used
                return
            entries = self._entries()
            configuration = self._disk.states(_configuration_above([*entries, *self._layout]))
            if not self._disk.may_have_changed():
                content = {"layout": self._layout, "configuration": configuration}
                _store(self._file, content | {"entries": entries})

    def _is_current(self, stored: dict[str, Any]) -> bool:
        is_laid_out = all(_kind(name) == kind for name, kind in stored.get("layout", {}).items())
        return is_laid_out and self._disk.has(stored.get("configuration", {}))

    def _entries(self) -> _Entries:
        """Those of the files that still exist, with the most recently used last."""
        entries = {name: own for name, own in self._stored.items() if lexists(name)}
        for name, used in self._used.items():
            unused = [(key, each) for key, each in entries.get(name, {}).items() if key not in used]
            entries[name] = dict(unused[-_MOST_UNUSED:]) | used
        return entries


class _Disk:
    """The files as one run finds them. Each is digested once."""

    def __init__(self, sources: Callable[[], Iterable[Path]]) -> None:
        self._started = time.time_ns() - _CLOCK_NANOSECONDS
        self._sources, self._state = sources, cache(self._read_state)
        self._watched: set[str] = set()

    def states(self, names: Iterable[str]) -> _States:
        return {name: self._state(name) for name in names}

    def has(self, states: _States) -> bool:
        return all(self._state(name) == state for name, state in states.items())

    def kind_after_lookup(self, name: str, was_there: bool) -> str:
        kind = _kind(name)
        if kind != _UNKNOWN and was_there != (kind != _NOTHING):
            self._watched.add(name)
        return kind

    def may_have_changed(self) -> bool:
        """Whether a file changed during the run, so that its state may not be what the work saw."""
        try:
            times = [max(s.st_ctime_ns, s.st_mtime_ns) for s in map(os.stat, self._watched)]
        except (OSError, ValueError):
            return True
        now = time.time_ns()
        return any(self._started < each <= now for each in times)

    def _read_state(self, name: str) -> str:
        if name == _EVERYTHING:
            return _digest(repr(self.states(sorted(map(str, self._sources())))))
        if not isfile(name):  # noqa: PTH113
            return _kind(name)
        self._watched.add(name)
        try:
            with Path(name).open("rb") as file:
                return file_digest(file, sha256).hexdigest()[:32]
        except OSError as error:
            return type(error).__name__


def _kind(name: str) -> str:
    try:
        return "folder" if S_ISDIR(os.stat(name).st_mode) else "file"  # noqa: PTH116
    except (OSError, ValueError) as error:
        return _UNKNOWN if isinstance(error, PermissionError) or lexists(name) else _NOTHING


def _configuration_above(names: Iterable[str]) -> list[str]:
    """The paths at which settings or requirements for these files may stand."""
    nearest = {Path(name).parent for name in names}
    folders = nearest.union(*(each.parents for each in nearest))
    return [str(folder / name) for folder in filter(isdir, folders) for name in _CONFIGURATION]


def _load(file: Path) -> dict[str, Any]:
    """Empty unless this version wrote the file, and it is whole."""
    with suppress(OSError, ValueError):
        seal, _, body = file.read_text("ascii").partition("\n")
        if seal == _seal(body):
            return dict(json.loads(body))
    return {}


def _store(file: Path, content: object) -> None:
    """Only the user may read it, as it quotes their code. Of two runs, the later one wins."""
    body = json.dumps(content)
    if len(data := f"{_seal(body)}\n{body}".encode()) > MOST_BYTES:
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = mkstemp(dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(data)
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
    _trim(file.parent)


def _trim(folder: Path) -> None:
    statuses, total = {file: file.stat() for file in folder.iterdir()}, 0
    for file in sorted(statuses, key=lambda file: statuses[file].st_mtime_ns, reverse=True):
        total += statuses[file].st_size
        if total > MOST_BYTES:
            file.unlink(missing_ok=True)


def _seal(body: str) -> str:
    """The first line of a cache's file."""
    return json.dumps({"version": _version(), "digest": _digest(body)})


def _digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


_codec: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


@cache
def _version() -> str:
    """It changes with Python, and with any file of Wellform's or of Bandit's."""
    digest = sha256(sys.version.encode())
    for package in ("wellform", "bandit"):
        spec = find_spec(package)
        assert spec and spec.submodule_search_locations
        for folder, below, names in os.walk(spec.submodule_search_locations[0]):
            below[:] = sorted(set(below) - _NOT_FOR_CHECKING)
            for name in sorted(names):
                digest.update(Path(folder, name).read_bytes())
    return digest.hexdigest()

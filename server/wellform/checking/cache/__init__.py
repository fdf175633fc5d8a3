"""Results of earlier runs, each with the state of the files that it rests on.

A cache that cannot be read or written is an empty one, so it can only cost time.
"""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from os.path import dirname, isdir, join, lexists
from pathlib import Path
from typing import Any, TypedDict, TypeVar

from pydantic import TypeAdapter

from wellform.checking.cache.disk import Disk, States, kind_at
from wellform.checking.cache.outlines import Outlines
from wellform.checking.cache.store import digest, dump, load
from wellform.core.cache_folder import cache_folder
from wellform.core.roots import MARKS
from wellform.python.analyzers.bandit.config import BanditConfig
from wellform.python.files.conventions import is_template
from wellform.python.files.file_tree import FileTree, Observed
from wellform.python.library_models.table import Table
from wellform.python.semantics import manifest
from wellform.python.semantics.project import MAX_SEARCHED_FILES, Project
from wellform.settings import Settings

T = TypeVar("T")

_MOST_UNUSED = 8
"""How many of a file's entries stay for other kinds of run, such as pre-commit's."""
_CONFIGURATION = (*MARKS, ".bandit", *manifest.FILES)


class _Entry(TypedDict):
    read: States
    outlines: dict[str, str]
    """The version of each module of which it read only some units."""
    searches: list[tuple[str, int]]
    """The patterns that it looked for in all of the project's code, each with its flags."""
    templates: list[tuple[str, str, list[str]]]
    """For a file and a name, the templates that were found."""
    result: str


_Entries = dict[str, dict[str, _Entry]]
"""By the file that they are about, and then by the digest of their other inputs."""


class Cache:
    """The results for one project and one set of flags, which `name` stands for.

    An entry goes when something that it read changes. All of them go when a project's configuration
    changes, or a file comes or goes where an import looked: work shares such lookups, so it is not
    known which results rest on them. `sources` lists all of the project's code.
    """

    def __init__(
        self, name: object, project: Project, sources: Callable[[], Iterable[Path]]
    ) -> None:
        self._file = cache_folder() / "check" / f"{digest(repr(name))}.json"
        self._disk, self._sources, self._project = Disk(), sources, project
        stored = load(self._file)
        if not self._is_current(stored):
            stored = {}
        self._layout: States = stored.get("layout", {})
        self._outlines = Outlines(stored.get("outlines", {}), self._disk, project)
        self._stored: _Entries = stored.get("entries", {})
        self._used: _Entries = {}
        self._has_news = False
        if searched := stored.get("searched"):
            self._drop_outdated_searches(searched)

    def get(self, path: Path, inputs: object, kind: type[T]) -> T | None:
        """What was put for the file and these inputs, if all that it read is the same."""
        name, key = str(path), digest(repr(inputs))
        entry = self._stored.get(name, {}).get(key)
        if entry and self._disk.has(entry["read"]) and self._has_lookups(entry):
            with suppress(ValueError):
                result: T = _codec(kind).validate_json(entry["result"])
                self._used.setdefault(name, {})[key] = entry
                return result
        return None

    def put(self, path: Path, inputs: object, kind: type[T], result: T, observed: Observed) -> None:
        self.note(observed)
        whole = (path, *observed.read, *filter(is_template, observed.looked_up))
        read = self._disk.states(map(str, whole))
        listed = observed.templates.items()
        outlined = (name for name in map(str, observed.looked_up) if name not in read)
        with suppress(ValueError):  # a name or a text that is not Unicode
            self._used.setdefault(str(path), {})[digest(repr(inputs))] = _Entry(
                read=read,
                outlines={name: self._outlines.version(name) for name in outlined},
                searches=[(p.pattern.decode("latin-1"), p.flags) for p in observed.searched],
                templates=[(str(at), name, [*map(str, found)]) for (at, name), found in listed],
                result=_codec(kind).dump_json(result).decode(),
            )
            self._has_news = True

    def note(self, observed: Observed) -> None:
        """Record the lookups of some work, since later results may use them without looking."""
        for path, was_there in observed.probed.items():
            self._layout[str(path)] = self._disk.kind_after_lookup(str(path), was_there)
        for path, keys in observed.looked_up.items():
            self._outlines.note(str(path), keys)

    def save(self) -> None:
        with suppress(OSError):
            if not self._has_news:
                os.utime(self._file)  # so that it counts as recently used
                return
            entries = self._entries()
            every = [entry for own in entries.values() for entry in own.values()]
            content = {
                "layout": self._layout,
                "configuration": self._disk.states(_configuration_above([*entries, *self._layout])),
                "outlines": self._outlines.of({n for each in every for n in each["outlines"]}),
                "searched": any(each["searches"] for each in every) and self._all_code,
                "entries": entries,
            }
            if not self._disk.may_have_changed():
                dump(self._file, content)

    @cached_property
    def _all_code(self) -> States:
        return self._disk.states(map(str, self._sources()))

    def _is_current(self, stored: dict[str, Any]) -> bool:
        is_laid_out = all(kind_at(name) == kind for name, kind in stored.get("layout", {}).items())
        return is_laid_out and self._disk.has(stored.get("configuration", {}))

    def _has_lookups(self, entry: _Entry) -> bool:
        for near, name, found in entry["templates"]:
            if found != [*map(str, self._project.templates(Path(near), name))]:
                return False
        return all(self._outlines.version(name) == old for name, old in entry["outlines"].items())

    def _drop_outdated_searches(self, searched: States) -> None:
        """The files that a search found count as read, so only a new match is to be looked for."""
        changed = {name for name, _ in searched.items() ^ self._all_code.items()}
        texts = [FileTree().data(Path(name)) for name in changed]

        @cache
        def is_outdated(pattern: str, flags: int) -> bool:
            matches = (re.search(pattern.encode("latin-1"), text, flags) for text in texts)
            return len(self._all_code) > MAX_SEARCHED_FILES or any(matches)

        for own in self._stored.values():
            for key in [k for k, e in own.items() if any(is_outdated(*s) for s in e["searches"])]:
                del own[key]

    def _entries(self) -> _Entries:
        """Those of the files that still exist, with the most recently used last."""
        entries = {name: own for name, own in self._stored.items() if lexists(name)}
        for name, used in self._used.items():
            unused = [(key, each) for key, each in entries.get(name, {}).items() if key not in used]
            entries[name] = dict(unused[-_MOST_UNUSED:]) | used
        return entries


def configuration(path: Path, settings: Settings, table: Table) -> str:
    """All that decides a file's findings besides the code, to be among the inputs of an entry."""
    own = settings.model_dump_json(), settings.__pydantic_private__
    return digest(repr((own, BanditConfig.of(path), table.digest)))


def _configuration_above(names: Iterable[str]) -> list[str]:
    """The paths at which settings or requirements for these files may stand."""
    folders, waiting = set[str](), set(names)
    while waiting := set(map(dirname, waiting)) - folders:
        folders |= waiting
    return [join(each, n) for each in filter(isdir, folders) for n in _CONFIGURATION]  # noqa: PTH118


_codec: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)

"""The cues of each file in a project, with the project's own names that give out tainted data."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from wellform.python.analyzers.flow.relevance.cues import ROUTES, STORED, Cue, Cues
from wellform.python.analyzers.flow.relevance.words import ModuleWords
from wellform.python.files.conventions import is_test_file
from wellform.python.library_models.table import Table
from wellform.python.semantics import orm
from wellform.python.semantics.index.codebase import NOWHERE
from wellform.python.semantics.project import module_name

_BUILT_IN = frozenset(f".{name}" for kind in (dict, list, str, set) for name in dir(kind))
_HOPS = 2


class Carrier(NamedTuple):
    """A function, a variable or a member that gives tainted data."""

    name: str
    owner: str = ""
    """The class of a member."""
    is_private: bool = False
    """It is set only when its module runs as a script, so no other file can import it."""


FindCarriers = Callable[[Path, frozenset[Cue]], Iterable[Carrier]]
"""Interprets the units of a file that have one of the cues."""


def survey(
    modules: Mapping[Path, ModuleWords], table: Table, find: FindCarriers
) -> dict[Path, frozenset[Cue]]:
    index = _Words(modules)
    cues = Cues(table, index.vocabulary, index.holders)
    found = {path: cues.of_file(own) for path, own in modules.items()}
    seen, waiting = set[tuple[Carrier, Path]](), {path: set(own) for path, own in found.items()}
    while waiting:  # each round looks only at the units that have a new cue
        given = [(p, frozenset(waiting[p] | (found[p] & {ROUTES}))) for p in sorted(waiting)]
        new = {(carrier, path) for path, own in given if own for carrier in find(path, own)} - seen
        seen, waiting = seen | new, {}
        for carrier, home in new:
            for word, path in index.users(carrier, home):
                if (cue := Cue((word,), is_source=True)) not in found[path]:
                    found[path].add(cue)
                    waiting.setdefault(path, set()).add(cue)
    for path in index.near_models():
        found[path].add(STORED)
    return {path: frozenset(own) for path, own in found.items()}


def own_cues(text: str, table: Table) -> frozenset[Cue]:
    """Those that one file shows by itself."""
    return survey({NOWHERE: ModuleWords.of(text)}, table, lambda *_: ())[NOWHERE]


class _Words:
    def __init__(self, modules: Mapping[Path, ModuleWords]) -> None:
        self._of = modules
        self._files: Mapping[str, list[Path]] = defaultdict(list)
        for path, module in modules.items():
            for word in module.every:
                self._files[word].append(path)
        self.vocabulary = set(self._files).union(*(each.reads for each in modules.values()))
        self._imported = set[str]().union(*(each.imported for each in modules.values()))
        self.holders = cache(self._holders)

    def users(self, carrier: Carrier, home: Path) -> Iterable[tuple[str, Path]]:
        """A member with a name such as `get` counts only near its class."""
        name, word = carrier.name, f".{carrier.name}"
        is_shared = not carrier.is_private and self._may_be_imported(home)
        near = self.holders(carrier.owner) if carrier.owner and word in _BUILT_IN else None
        for path in self._files.get(word, ()):
            is_near = is_shared and (near is None or not near.isdisjoint(self._of[path].every))
            if is_near or (path == home and not carrier.is_private):
                yield word, path
        for path in () if carrier.owner else self._files.get(name, ()):
            if path == home or (is_shared and not self._of[path].imported.isdisjoint((name, "*"))):
                yield name, path

    def near_models(self) -> set[Path]:
        """The files that name a model or its records. Tests and migrations serve no requests."""
        declaring = {path for word in orm.WORDS for path in self._files.get(f".{word}", ())}
        for word in orm.WORDS:  # it may also be a word of some message
            having = self._files.get(word, ())
            declaring.update(p for p in having if not self._of[p].imported.isdisjoint((word, "*")))
        names = {n for p in declaring for c in self._of[p].classes for n in orm.spellings(c)}
        names -= {"Meta", "meta", "Migration", "migration"}
        words = (f"{dot}{name}{end}" for name in names for dot in ("", ".") for end in ("", "s"))
        files = {path for word in words for path in self._files.get(word, ())}
        return {p for p in files if p.parent.name != "migrations" and not is_test_file(p)}

    def _may_be_imported(self, path: Path) -> bool:
        """Scripts and tests are not. A package may be, by dots alone."""
        name = path.stem
        return name == "__init__" or name in self._imported or f".{name}" in self._files

    def _holders(self, name: str) -> set[str]:
        """The class's name, and those of the modules and classes that may be built on it."""
        found = {name}
        for _ in range(_HOPS):
            files = {
                p for each in found for w in (each, f".{each}") for p in self._files.get(w, ())
            }
            found.update(*(self._of[path].classes for path in files))
        direct = (path for word in (name, f".{name}") for path in self._files.get(word, ()))
        found.update(map(module_name, direct))
        return found | {f".{each}" for each in found}

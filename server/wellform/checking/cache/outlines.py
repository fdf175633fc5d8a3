"""Tells the edits to a module that can change other files' results from those that cannot.

The analysis reads another module by looking up its units, and most are never looked up.
"""

from collections.abc import Iterable
from pathlib import Path
from secrets import token_hex
from typing import TypedDict

from wellform.checking.cache.disk import Disk
from wellform.checking.cache.store import digest
from wellform.python.semantics.index.codebase import NOWHERE, Codebase
from wellform.python.semantics.project import Project


class Outline(TypedDict):
    version: str
    """It lasts for as long as the answers do."""
    content: str
    """The state of the file when it last gave those answers."""
    keys: list[str]
    """All that were looked up. Results share summaries, so it is not known which rest on which."""
    answers: str


class Outlines:
    def __init__(self, stored: dict[str, Outline], disk: Disk, project: Project) -> None:
        self._stored, self._disk = stored, disk
        self._codebase = Codebase(project, NOWHERE, "")
        self._current: dict[str, Outline] = {}
        self._new_keys: dict[str, set[str]] = {}

    def version(self, name: str) -> str:
        if name not in self._current:
            old, content = self._stored.get(name), self._disk.state(name)
            is_same = old and (
                old["content"] == content or old["answers"] == self._answers(name, old["keys"])
            )
            if not (old and is_same):
                old = Outline(version=token_hex(8), content="", keys=[], answers="")
            self._current[name] = {**old, "content": content}
        return self._current[name]["version"]

    def note(self, name: str, keys: Iterable[str]) -> None:
        self._new_keys.setdefault(name, set()).update(keys)

    def of(self, names: Iterable[str]) -> dict[str, Outline]:
        """The outlines to store for these modules."""
        return {name: self._with_new_keys(name) for name in names}

    def _with_new_keys(self, name: str) -> Outline:
        self.version(name)
        outline = self._current[name]
        keys = sorted(self._new_keys.get(name, set()).union(outline["keys"]))
        if outline["answers"] and keys == outline["keys"]:
            return outline
        return {**outline, "keys": keys, "answers": self._answers(name, keys)}

    def _answers(self, name: str, keys: Iterable[str]) -> str:
        codebase, path = self._codebase, Path(name)
        health = codebase.is_readable(path), codebase.is_broken(path)
        units = [[unit[1:] for unit in codebase.units(path, key)] for key in keys]
        return digest(repr((health, sorted(codebase.imports(path)), units)))

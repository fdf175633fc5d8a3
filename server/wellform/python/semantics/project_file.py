"""A parsed file in its project: what a fix may assume about the code that it cannot see."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from wellform.core.text import Snapshot
from wellform.python.files.walk import MODULE_SUFFIXES
from wellform.python.semantics.calls import last_name, string
from wellform.python.semantics.import_resolver import ImportResolver
from wellform.python.semantics.index.codebase import NOWHERE, Codebase
from wellform.python.semantics.manifest import Manifest
from wellform.python.semantics.project import Project, module_name
from wellform.python.semantics.source import Source, UnsureError

T = TypeVar("T")

_DOTTED = re.compile(r"\w+(?:[.:]\w+)+")


class ProjectFile(Source):
    """A text without a path is a project of its own, which declares nothing."""

    def __init__(self, project: Project, snapshot: Snapshot, _revision: int) -> None:
        super().__init__(snapshot.text, project.parsed(snapshot.text))
        self.snapshot, self.cells = snapshot, snapshot.cells
        self.path = snapshot.path and snapshot.path.absolute()
        self.project = project
        self._first = self
        """The file from which this one was reached. Its text may not be saved yet."""

    @staticmethod
    def of(project: Project, snapshot: Snapshot) -> "ProjectFile":
        """`snapshot` must compile. All the findings in it share the result."""
        revision = project.files.revision
        return project.facts.recent(ProjectFile, project.whole, snapshot, revision, versions=2)

    def file(self, path: Path | None) -> "ProjectFile":
        """Another module of the project; None stands for this one. Raises `UnsureError`."""
        if path is None or path == self.path:
            return self
        if self._first is not self:
            return self._first.file(path)
        text = Codebase(self.project, NOWHERE, "").text(path)
        if text is None or path.suffix not in MODULE_SUFFIXES:
            raise UnsureError
        try:
            return self.once(ProjectFile._parsed, Snapshot(text, path))
        except (SyntaxError, ValueError):
            raise UnsureError from None

    def _parsed(self, snapshot: Snapshot) -> "ProjectFile":
        other = ProjectFile(self.project, snapshot, self.project.files.revision)
        other._first = self
        return other

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest.of(self.path) if self.path else Manifest()

    def is_own(self, module: str) -> bool:
        """Whether importing `module` here loads one of the project's files."""
        return bool(
            self.path and ImportResolver(self.project.files).module(self.path.parent, module)
        )

    def is_anywhere(
        self, pattern: re.Pattern[bytes], confirm: Callable[[ast.Module], bool] = bool
    ) -> bool:
        """Whether the text of this file or another matches, and its tree then confirms that."""
        return self.once(ProjectFile._is_anywhere, pattern, confirm)

    def facts_elsewhere(
        self, pattern: re.Pattern[bytes], derive: Callable[[ast.Module], T]
    ) -> Iterator[T | None]:
        """`derive` of each other file whose text matches; None for any that cannot be read."""
        others = self.project.search(self.path, pattern) if self.path else set()
        if others is None:
            yield None
        for other in sorted(others or ()):
            yield None if other.suffix == ".ipynb" else self.project.fact(derive, other)

    def is_used_elsewhere(self, name: str) -> bool:
        """Whether another file may take the module-level `name` from this one."""
        return not self._taken.isdisjoint({name, "*"})

    def _is_anywhere(
        self, pattern: re.Pattern[bytes], confirm: Callable[[ast.Module], bool]
    ) -> bool:
        if pattern.search(self.text.encode()) and confirm(self.module):
            return True
        return any(each is not False for each in self.facts_elsewhere(pattern, confirm))

    @cached_property
    def _taken(self) -> set[str]:
        if self.path is None:
            return set()
        own = module_name(self.path)
        names = {name for owner, name in self.manifest.entry_points if owner == own}
        if (others := self.project.naming(self.path)) is None:
            return {"*"}
        for other in others:
            if other.suffix == ".ipynb":
                text = self.project.files.data(other).decode(errors="replace")
                names.update(re.findall(r"\w+|(?<=import )\*", text))
            else:
                members = self.project.fact(_members, other)
                unread = [(own, "*")] if members is None else []
                names.update(name for owner, name in members or unread if owner == own)
        return names


def _members(module: ast.Module) -> frozenset[tuple[str, str]]:
    """Each owner's last name with a member that the code takes from it, or `*` for any.

    It goes by names and not by resolved imports, since `sys.path` may be anything.
    """
    nodes = list(ast.walk(module))
    aliases = {n.asname or n.name: n.name.rpartition(".")[2] for n in nodes if type(n) is ast.alias}
    modules = set(aliases.values())
    dotted = {node.value for node in nodes if isinstance(node, ast.Attribute)}

    def taken(node: ast.AST) -> Iterator[tuple[str, str]]:
        match node:
            case ast.ImportFrom(origin, names, level):
                yield from (((origin or "").rpartition(".")[2], alias.name) for alias in names)
                # A package may offer its module under another name.
                yield from ((alias.name, "*") for alias in names if level and alias.asname)
            case ast.Attribute(owner, name):
                yield aliases.get(last_name(owner), last_name(owner)), name
                if node not in dotted and name in modules:
                    yield name, "*"
            case ast.Name(name) if name in aliases and node not in dotted:
                yield aliases[name], "*"  # the module itself is handed on, as to `getattr`
            case ast.Call(function, [first, *_]) if "import" in last_name(function):
                yield (string(first) or "").rpartition(".")[2], "*"
            case ast.Constant(str(text)) if _DOTTED.fullmatch(text):
                yield from pairwise(re.split("[.:]", text))  # as for `mock.patch`

    return frozenset(pair for node in nodes for pair in taken(node))

"""The one model of the user's code: its files, their imports, and the facts derived from them.

Nothing is read until it is asked for, and source is never imported or run. A question about one
file always reads it afresh. Only the reverse import graph relies on `FileTree.disk_changed`.
"""

import ast
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from wellform.core.errors import SourceError
from wellform.core.text import Snapshot
from wellform.python.facts import Facts
from wellform.python.files.file_tree import FileTree
from wellform.python.files.source_file import SourceFile
from wellform.python.semantics.import_resolver import ImportResolver
from wellform.python.semantics.namespace import Namespace
from wellform.python.semantics.source import Source
from wellform.python.syntax.error_recovery import Recovered, parse_healthy, recover

T = TypeVar("T")

_BYTES_A_CHARACTER = 3
"""The size of a fact in memory, over the length of its `repr`."""


def _nothing(path: Path) -> bool:
    return False


@dataclass(frozen=True)
class Project:
    """Paths are absolute. A file outside every root is a project of its own."""

    files: FileTree = field(default_factory=FileTree)
    facts: Facts = field(default_factory=Facts)
    excludes: Callable[[Path], bool] = _nothing

    def excluding(self, excludes: Callable[[Path], bool]) -> "Project":
        """A view of the same files and facts, whose answers leave some files out."""
        return replace(self, excludes=excludes)

    def recovered(self, text: str) -> Recovered | None:
        return self.facts.recent(recover, text)

    def source(self, text: str) -> Source:
        """The tree and scopes of a text that compiles."""
        return self.facts.recent(Source, text, versions=2)

    def fact(self, derive: Callable[[ast.Module], T], path: Path) -> T | None:
        """`derive` of a file's healthy statements. None if it is excluded or cannot be read."""
        if self.excludes(path) or not self.files.is_file(path):
            return None
        try:
            content = self.files.content(path)
            data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
            key = derive, type(content), sha256(data).digest()
            fact: T | None = self.facts.recall(key)
            if fact is None:
                source = content if isinstance(content, str) else SourceFile.of(content).text
                fact = derive(parse_healthy(Snapshot.of(source).text))
                self.facts.keep(key, fact, _BYTES_A_CHARACTER * len(repr(fact)))
            return fact
        except (OSError, SourceError):
            return None

    def modules(self, near: Path) -> list[Path]:
        """The saved modules of the project that holds `near`, less the ignored and excluded."""
        root = self.files.root(near)
        paths = self.files.saved_modules(root) if root else [near]
        return [path for path in paths if not self.excludes(path)]

    def imports(self, path: Path) -> set[Path]:
        """The project's files that `path` imports, at its top or in a function."""
        return {p for p in self._imports(path, ImportResolver(self.files)) if not self.excludes(p)}

    def importers(self, path: Path) -> set[Path]:
        """The modules of its project, and the open buffers, that import `path`."""
        files, whole = self.files, self.excluding(_nothing)
        root = files.root(path)
        graph = self.facts.recent(Project._graph, whole, root, files.revision) if root else {}
        buffers, resolver = files.buffers, ImportResolver(files)
        saved = (each for each in graph.get(path, ()) if each not in buffers)
        edited = (each for each in buffers if path in self._imports(each, resolver))
        return {p for p in (*saved, *edited) if not self.excludes(p)}

    def _imports(self, path: Path, resolver: ImportResolver) -> set[Path]:
        imports = (self.fact(Namespace.of, path) or Namespace()).imports
        modules = (resolver.module(path, module) for module in {each.module for each in imports})
        submodules = (resolver.submodule(path, each) for each in imports)
        return {each for each in (*modules, *submodules) if each and each != path}

    def _graph(self, root: Path, _revision: int) -> dict[Path, set[Path]]:
        """For each file, the saved modules under `root` that import it."""
        importers, resolver = defaultdict(set), ImportResolver(self.files)
        for path in self.files.saved_modules(root):
            for imported in self._imports(path, resolver):
                importers[imported].add(path)
        return importers

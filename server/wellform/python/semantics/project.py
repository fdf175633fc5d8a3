"""The one model of the user's code: its files, their imports, and the facts derived from them.

Nothing is read until it is asked for, and source is never imported or run. A question about one
file always reads it afresh. Only the reverse import graph relies on `FileTree.disk_changed`.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TypeVar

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


class Definition(NamedTuple):
    path: Path
    name: str
    """Empty for the module itself."""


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
            fact: T | None = self.facts.recall(
                key := (derive, type(content), sha256(data).digest())
            )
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
        return [
            p for p in (self.files.saved_modules(root) if root else [near]) if not self.excludes(p)
        ]

    def imports(self, path: Path) -> set[Path]:
        """The project's files that `path` imports, at its top or in a function."""
        return {p for p in self._imports(path, ImportResolver(self.files)) if not self.excludes(p)}

    def importers(self, path: Path) -> set[Path]:
        """The modules of its project, and the open buffers, that import `path`."""
        files, saved = self.files, set[Path]()
        if root := files.root(path):
            graph = self.facts.recent(
                Project._graph, self.excluding(_nothing), root, files.revision
            )
            saved = graph.get(path, saved)
        buffers, resolver = files.buffers, ImportResolver(files)
        edited = (each for each in buffers if path in self._imports(each, resolver))
        return {p for p in (*saved.difference(buffers), *edited) if not self.excludes(p)}

    def definitions(self, path: Path, name: str) -> set[Definition]:
        """Where in the project a module's `name` may come from, through any re-exports."""
        resolver, found = ImportResolver(self.files), set()
        agenda, seen = [Definition(path, name)], set()
        while agenda:
            if (step := agenda.pop()) in seen or not (own := self.fact(Namespace.of, step.path)):
                continue
            seen.add(step)
            if not step.name or step.name in own.defined:
                found.add(step)
            if step.name:
                agenda += self._origins(step, own, resolver)
        return found

    def _origins(
        self, of: Definition, own: Namespace, resolver: ImportResolver
    ) -> Iterator[Definition]:
        """One step back along each import that may bind the name, and to a package's submodule."""
        for each in (each for each in own.imports if each.binds in (of.name, "*")):
            module = resolver.module(of.path, each.module)
            if module and each.member != "*":
                yield Definition(module, each.member)
            elif module and (other := self.fact(Namespace.of, module)) and other.exports(of.name):
                yield Definition(module, of.name)
            elif submodule := resolver.submodule(of.path, each):  # of a namespace package
                yield Definition(submodule, "")
        # In a package, `from .name import name` hides the submodule and `from . import name` is it.
        origins = (each.module for each in own.imports if each.binds == of.name)
        is_hidden = of.name in own.defined or any(
            resolver.module(of.path, m) != of.path for m in origins
        )
        submodule = resolver.module(of.path, f".{of.name}")
        if submodule and of.path.name == "__init__.py" and not is_hidden:
            yield Definition(submodule, "")

    def _imports(self, path: Path, resolver: ImportResolver) -> set[Path]:
        imports = (self.fact(Namespace.of, path) or Namespace()).imports
        modules = (resolver.module(path, module) for module in {each.module for each in imports})
        submodules = (resolver.submodule(path, each) for each in imports)
        return {each for each in (*modules, *submodules) if each and each != path}

    def _graph(self, root: Path, _revision: int) -> Mapping[Path, set[Path]]:
        """For each file, the saved modules under `root` that import it."""
        importers, resolver = defaultdict(set), ImportResolver(self.files)
        for path in self.files.saved_modules(root):
            for imported in self._imports(path, resolver):
                importers[imported].add(path)
        return importers

"""The project as one analysis sees it, and the questions that a remembered result rests on."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG
from typing import Any

from wellform.core.errors import SourceError
from wellform.core.text import Snapshot
from wellform.python.files.file_tree import FileTree
from wellform.python.files.source_file import SourceFile
from wellform.python.semantics.import_resolver import ImportResolver
from wellform.python.semantics.index.units import ModuleUnits, Tree, Unit
from wellform.python.semantics.project import Project

_Answered = tuple[Callable[..., Hashable], tuple[Any, ...], Hashable]
"""A method of `Codebase`, its arguments, and what it returned."""


@dataclass
class Reads:
    """What was looked up for a result in the file at `path`.

    An edit to that file drops the result only if it touches a unit that was read. Any edit to
    another file that was read drops it.
    """

    path: Path
    own: set[_Answered] = field(default_factory=set)
    foreign: set[_Answered] = field(default_factory=set)


class Codebase:
    """`text` stands in for the file at `path`. The others are read once, when first needed."""

    def __init__(self, project: Project, path: Path, text: str) -> None:
        self._project, self._facts = project, project.facts
        self._resolver = project.facts.recent(_resolver, project.files, project.files.revision)
        self._texts: dict[Path, str | None] = {path: text}
        self._indexes: dict[Path, ModuleUnits] = {}
        self._trees: dict[str, Tree] = {}
        self._confirmed: set[_Answered] = set()
        self.reads = Reads(path)
        """Where lookups are noted."""

    @property
    def files(self) -> frozenset[Path]:
        """Those that have been read."""
        return frozenset(self._texts)

    def units(self, path: Path, key: str) -> tuple[Unit, ...]:
        """See `ModuleUnits` for the keys."""
        self._note(path, Codebase._units, path, key)
        return self._units(path, key)

    def imports(self, path: Path) -> frozenset[str]:
        self._note(path, Codebase._imports, path)
        return self._imports(path)

    def module(self, importer: Path, name: str) -> Path | None:
        """The project's file that an import names."""
        found = self._resolved(folder := importer.parent, name)
        self.reads.foreign.add((Codebase._resolved, (folder, name), found))
        return found

    def read(self, path: Path) -> str | None:
        self.reads.foreign.add(self._whole_file(path))
        return self.text(path)

    def inherit(self, reads: Reads) -> None:
        """Note that the result in hand uses another one."""
        self.reads.foreign |= reads.foreign
        if reads.path == self.reads.path:
            self.reads.own |= reads.own
        else:
            self.reads.foreign.add(self._whole_file(reads.path))

    def is_current(self, reads: Reads) -> bool:
        return self._still_hold(reads.own) and self._still_hold(reads.foreign - self._confirmed)

    def tree(self, unit: Unit) -> Tree:
        if unit.text not in self._trees:
            self._trees[unit.text] = Tree.of(unit, self._project.trees)
        return self._trees[unit.text]

    def index(self, path: Path) -> ModuleUnits:
        if (index := self._indexes.get(path)) is None:
            text = self.text(path) or ""
            if (index := self._facts.recall(key := (ModuleUnits, hash(text), path))) is None:
                index = ModuleUnits(path, text, self._facts, self._project.trees)
                if self._saved(path) is text:  # an edited text is seldom seen twice
                    self._facts.keep(key, index, 300 * len(index.lines))
            self._indexes[path] = index
        return index

    def text(self, path: Path) -> str | None:
        if path not in self._texts:
            source = self._project.files.buffers.get(path)
            try:
                text = self._saved(path) if source is None else Snapshot.of(source).text
            except SourceError:
                text = None
            self._texts[path] = None if self._project.excludes(path) else text
        return self._texts[path]

    def _saved(self, path: Path) -> str | None:
        try:
            status = path.stat()
            key = Codebase, path, status.st_mtime_ns, status.st_ctime_ns, status.st_size
            text: str | None = self._facts.recall(key)
            is_new = text is None and S_ISREG(status.st_mode)  # a pipe cannot be read twice
            if is_new and isinstance(data := self._project.files.content(path), bytes):
                text = Snapshot.of(SourceFile.of(data).text).text
                self._facts.keep(key, text, len(text))
            return text
        except (OSError, SourceError):
            return None

    def _note(self, path: Path, question: Callable[..., Hashable], *arguments: object) -> None:
        if path is self.reads.path or path == self.reads.path:
            self.reads.own.add((question, arguments, question(self, *arguments)))
        else:
            self.reads.foreign.add(self._whole_file(path))

    def _still_hold(self, answered: Iterable[_Answered]) -> bool:
        for each in answered:
            if each not in self._confirmed:
                question, arguments, answer = each
                if question(self, *arguments) != answer:
                    return False
                self._confirmed.add(each)
        return True

    def _whole_file(self, path: Path) -> _Answered:
        return Codebase._digest, (path,), self._digest(path)

    def _digest(self, path: Path) -> int:
        return hash(self.text(path))

    def _units(self, path: Path, key: str) -> tuple[Unit, ...]:
        return self.index(path).units.get(key, ())

    def _imports(self, path: Path) -> frozenset[str]:
        return self.index(path).imports

    def _resolved(self, folder: Path, name: str) -> Path | None:
        found = self._resolver(folder, name)
        return found if found and self.text(found) is not None else None


def _resolver(files: FileTree, _revision: int) -> Callable[[Path, str], Path | None]:
    resolver, found = ImportResolver(files), dict[tuple[Path, str], Path | None]()

    def resolve(folder: Path, name: str) -> Path | None:
        if (folder, name) not in found:
            found[folder, name] = resolver.module(folder / "-", name)
        return found[folder, name]

    return resolve

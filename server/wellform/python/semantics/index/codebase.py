"""The project as one analysis sees it, and the questions that a remembered result rests on."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from stat import S_ISREG
from typing import Literal, NamedTuple, TypeVar, cast

from wellform.core.errors import SourceError
from wellform.core.text import Snapshot
from wellform.python.files.source_file import readable
from wellform.python.files.walk import MODULE_SUFFIXES
from wellform.python.semantics.import_resolver import ImportResolver
from wellform.python.semantics.index.units import BODY, ModuleUnits, Tree, Unit
from wellform.python.semantics.installed import is_standard
from wellform.python.semantics.project import Project, as_base

T = TypeVar("T")
_Search = Literal["deriving", "defining", "matching"]
_Question = Literal["units", "imports", "module", "digest", "templates", _Search]
_Keys = tuple[tuple[Path, str], ...]
_Answer = tuple[Unit, ...] | tuple[Path, ...] | _Keys | frozenset[str] | Path | str | bool | None

NOWHERE = Path("/<no file>/untitled.py")
"""Stands for the path of a text that has none, and so has no neighbours to import."""


class Read(NamedTuple):
    """A question about the file or the folder at `path`, and the answer that it got."""

    question: _Question
    path: Path
    key: str
    answer: _Answer


@dataclass
class Reads:
    """What was looked up for a result in the file at `path`.

    An edit to that file drops the result only if it touches a unit that was read. Any edit to
    another file that was read drops it.
    """

    path: Path
    own: set[Read] = field(default_factory=set)
    foreign: set[Read] = field(default_factory=set)


class _Imports(Set[str]):
    """Notes only what it is asked, so that a new import does not outdate every result."""

    def __init__(self, names: frozenset[str], path: Path, note: Callable[[Read], None]) -> None:
        self._names, self._path, self._note = names, path, note

    def __contains__(self, name: object) -> bool:
        self._note(Read("imports", self._path, str(name), name in self._names))
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        self._note(Read("imports", self._path, "", self._names))
        return iter(self._names)

    def __len__(self) -> int:
        return len([*iter(self)])


class Codebase:
    """`text` stands in for the file at `path`. The others are read once, when first needed.

    Imports are also followed into `libraries`, which are folders of installed packages or stubs.
    """

    def __init__(
        self, project: Project, path: Path, text: str, libraries: tuple[Path, ...] = ()
    ) -> None:
        self.project, self.path, self._facts, files = project, path, project.facts, project.files
        if libraries:  # no file event tells of a package that was just installed
            self._resolver = ImportResolver(files, libraries=libraries)
        else:
            self._resolver = project.facts.recent(ImportResolver, files.original, files.revision)
        self.libraries = libraries
        self._texts: dict[Path, str | None] = {path: text}
        self._digests: dict[Path, Read] = {}
        self._indexes: dict[Path, ModuleUnits] = {}
        self._trees: dict[str, Tree] = {}
        self._confirmed: set[Read] = set()
        self._searches: dict[tuple[_Search, Path, str], _Keys | None] = {}
        self.reads = Reads(path)
        """Where lookups are noted."""

    @property
    def files(self) -> frozenset[Path]:
        """Those that have been read."""
        return frozenset(self._texts)

    def units(self, path: Path, key: str) -> tuple[Unit, ...]:
        """See `ModuleUnits` for the keys."""
        self.project.files.note_lookup(path, key)
        self._note(Read("units", path, key, units := self._index(path).units.get(key, ())))
        return units

    def imports(self, path: Path) -> Set[str]:
        """The packages that are imported outside functions."""
        return _Imports(self._index(path).imports, path, self._note)

    def module(self, importer: Path, name: str) -> Path | None:
        """The file that an import names."""
        found = self._resolved(folder := importer.parent, name)
        self.reads.foreign.add(Read("module", folder, name, found))
        return found

    def templates(self, near: Path, name: str) -> tuple[Path, ...]:
        """The files of that name in the project that may be templates."""
        found = self._templates(near, name)
        self.reads.foreign.add(Read("templates", near, name, found))
        return found

    def whole_text(self, path: Path) -> str | None:
        """Unlike `text`, it is for a result that is to be remembered."""
        self.reads.foreign.add(self._whole_file(path))
        return self.text(path)

    def deriving(self, near: Path, name: str) -> _Keys | None:
        """The keys in the project that may stand for a class called `name`, or for a subclass.

        Like the other searches, it gives None if the project is too large.
        """
        return self._search("deriving", near, name)

    def defining(self, near: Path, name: str) -> _Keys | None:
        """The classes in the project that have a method called `name`."""
        return self._search("defining", near, name)

    def matching(self, near: Path, pattern: str) -> list[Unit]:
        """The units in the project that have a match. Each new pattern reads every file."""
        keys = self._search("matching", near, pattern) or ()
        units = dict.fromkeys(unit for key in keys for unit in self.units(*key))
        return [unit for unit in units if re.search(pattern, unit.text)]

    def every_unit(self, path: Path) -> Iterable[Unit]:
        """What is made of them does not outlive any edit to the file."""
        self.reads.foreign.add(self._whole_file(path))
        return self.index(path).lines

    def members(self, path: Path, owner: str) -> list[str]:
        """The names of the functions that a module or a class defines."""
        units = (each for each in self.every_unit(path) if each.owner == owner)
        return [each.name for each in units if each.name and not each.is_class]

    def _search(self, question: _Search, near: Path, word: str) -> _Keys | None:
        found = self._answer(question, near, word)
        self.reads.foreign.add(Read(question, near, word, found))
        return cast("_Keys | None", found)

    def _found(self, question: _Search, near: Path, word: str) -> _Keys | None:
        paths: set[Path] | None = set()
        if near != NOWHERE and question == "matching":
            paths = self.project.search(near, re.compile(word.encode()))
        elif near != NOWHERE:
            search = self.project.deriving if question == "deriving" else self.project.defining
            paths = search(near, word)
        if paths is None:
            return None
        modules = {each for each in paths if each.suffix in MODULE_SUFFIXES} | {near}
        # An answer that depended on the file in hand would be of no use to the next file.
        own = (self._text(self.path) or "").encode(errors="replace")
        if question != "deriving" or as_base(word).search(own):
            modules.add(self.path)
        found = list[tuple[Path, str]]()
        for path in sorted(modules - ({NOWHERE} - {near})):
            text = self.text(path) or ""
            if re.search(word, text) if question == "matching" else word in text:
                found += ((path, key) for key in _keys(self._index(path), question, word))
        return tuple(found)

    def inherit(self, reads: Reads) -> None:
        """Note that the result in hand uses another one."""
        self.reads.foreign |= reads.foreign
        if reads.path == self.reads.path:
            self.reads.own |= reads.own
        else:
            self.reads.foreign.add(self._whole_file(reads.path))

    def is_current(self, reads: Reads) -> bool:
        return self._still_hold(reads.own) and self._still_hold(reads.foreign - self._confirmed)

    def remembered(self, path: Path, key: Hashable, compute: Callable[[], T]) -> T:
        """A small result about the file at `path`, computed again only if what it read changes."""
        known: tuple[T, Reads] | None = self._facts.recall(key := (Reads, self.libraries, key))
        if known is None or not self.is_current(known[1]):
            outer, self.reads = self.reads, Reads(path)
            try:
                known = compute(), self.reads
                self._facts.keep(key, known, 600 + 120 * len(self.reads.own | self.reads.foreign))
            finally:
                self.reads = outer
        self.inherit(known[1])
        return known[0]

    def tree(self, unit: Unit) -> Tree:
        if unit.text not in self._trees:
            self._trees[unit.text] = Tree.of(unit, self.project.trees)
        return self._trees[unit.text]

    def is_readable(self, path: Path) -> bool:
        return self._text(path) is not None

    def is_broken(self, path: Path) -> bool:
        """Whether a syntax error may hide some of its statements."""
        return self._index(path).is_broken

    def index(self, path: Path) -> ModuleUnits:
        """All of a module. Unlike `units`, it is not for a result that is to be remembered."""
        self.project.files.note_read(path)
        return self._index(path)

    def text(self, path: Path) -> str | None:
        self.project.files.note_read(path)
        return self._text(path)

    def _index(self, path: Path) -> ModuleUnits:
        if (index := self._indexes.get(path)) is None:
            text = self._text(path) or ""
            if (index := self._facts.recall(key := (ModuleUnits, self._whole_file(path)))) is None:
                index = ModuleUnits(path, text, self.project)
                if self._saved(path) == text:  # an edited text is seldom seen twice
                    self._facts.keep(key, index, 300 * len(index.lines))
            self._indexes[path] = index
        return index

    def _text(self, path: Path) -> str | None:
        if path not in self._texts:
            self.project.files.note_lookup(path)
            source = self.project.files.buffers.get(path)
            try:
                text = self._saved(path) if source is None else Snapshot.of(source).text
            except SourceError:
                text = None
            is_excluded = self.project.excludes(path) and not is_standard(path)
            self._texts[path] = None if is_excluded else text
        return self._texts[path]

    def _saved(self, path: Path) -> str | None:
        try:
            status = path.stat()
            key = Codebase, path, status.st_mtime_ns, status.st_ctime_ns, status.st_size
            text: str | None = self._facts.recall(key)
            is_new = text is None and S_ISREG(status.st_mode)  # a pipe cannot be read twice
            if is_new and isinstance(data := self.project.files.unobserved().content(path), bytes):
                text = Snapshot.of(readable(data)).text
                self._facts.keep(key, text, len(text))
            return text
        except (OSError, SourceError):
            return None

    def _note(self, read: Read) -> None:
        if read.path is self.reads.path or read.path == self.reads.path:
            self.reads.own.add(read)
        else:
            self.reads.foreign.add(self._whole_file(read.path))

    def _still_hold(self, reads: Iterable[Read]) -> bool:
        for read in reads:
            if read not in self._confirmed:
                if self._answer(read.question, read.path, read.key) != read.answer:
                    return False
                self._confirmed.add(read)
        return True

    def _answer(self, question: _Question, path: Path, key: str) -> _Answer:
        match question:
            case "units":
                return self._index(path).units.get(key, ())
            case "imports":
                return key in self._index(path).imports if key else self._index(path).imports
            case "module":
                return self._resolved(path, key)
            case "digest":
                return self._whole_file(path).answer
            case "templates":
                return self._templates(path, key)
        if (search := (question, path, key)) not in self._searches:
            self._searches[search] = self._found(*search)
        return self._searches[search]

    def _templates(self, near: Path, name: str) -> tuple[Path, ...]:
        return () if near == NOWHERE else self.project.templates(near, name)

    def _whole_file(self, path: Path) -> Read:
        if (read := self._digests.get(path)) is None:
            text = self._text(path)
            digest = text and sha256(text.encode(errors="surrogatepass")).hexdigest()
            read = self._digests[path] = Read("digest", path, "", digest)
        return read

    def _resolved(self, folder: Path, name: str) -> Path | None:
        """A file that is excluded, or cannot be read, counts as missing."""
        found = self._resolver.module(folder, name)
        if found and self._text(found) is None and self.project.files.may_be_file(found):
            return None
        return found


def _keys(module: ModuleUnits, question: _Search, word: str) -> Iterator[str]:
    for key, units in module.units.items():
        owner, _, name = key.rpartition(".")
        if question == "defining":
            yield from [owner] if owner and name == word and units[0].name else []
        elif question == "matching":
            yield from [key] if any(re.search(word, each.text) for each in units) else []
        elif name != BODY and any(word in u.text for u in units if u.is_class or not u.name):
            yield key

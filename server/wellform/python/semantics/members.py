"""All the attributes that a value has and all the arguments that it takes, where that is sure."""

import ast
import pkgutil
import re
from collections.abc import Collection, Iterator
from functools import cache
from inspect import Parameter, Signature
from pathlib import Path
from typing import TypeVar

from wellform.core.text import Snapshot, Span
from wellform.python.semantics.calls import decorators, defaults, last_name
from wellform.python.semantics.index.codebase import Codebase
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import ClassSymbol, Instance, ModuleSymbol
from wellform.python.semantics.index.units import Unit
from wellform.python.semantics.inference import (
    PLAIN_DECORATORS,
    Callee,
    Inference,
    Inferred,
    UnitSource,
)
from wellform.python.semantics.installed import is_standard, libraries
from wellform.python.semantics.project import Project, module_name
from wellform.python.syntax.grammar import parses

_Node = TypeVar("_Node", bound=ast.expr)

_MAKES_NAMES = re.compile(
    r"\b(?:__dict__|__setattr__|sys\.modules|def __getattr|(?:exec|globals|locals|setattr|vars)\()"
)
_STORED = re.compile(r"\.(\w+) ?=(?!=)|(\w+) ?:=")
_SELDOM_SUBCLASSED = re.compile(
    r"str|bytes|bool|int|float|list|dict|set|frozenset|tuple|deque|defaultdict|OrderedDict|Counter"
    r"|Path|Match|Pattern|date|datetime|timedelta|Decimal|UUID"
)
"""What is declared as another class of the standard library may well be of a subclass."""
_PLAIN_BASES = re.compile(r".*/(?:abc|builtins|enum|typing)\.pyi")
"""The other stubs leave out private attributes, which a subclass may use."""
_OF_ANY_CLASS = frozenset({"mro", "register"})


class Members:
    """Serves one request about a file with this text, since it remembers what it has read."""

    def __init__(self, project: Project, path: Path, text: str, root: Path | None) -> None:
        self._codebase = Codebase(project, path, text, libraries(root))
        self._index, self._names = Index(self._codebase), cache(self._names_of)

    def sources(self, lines: range) -> Iterator[tuple[UnitSource, int]]:
        """The units on these lines, outermost first, each with what its line numbers lack."""
        for unit, first in self._codebase.index(self._codebase.path).lines.items():
            if unit.is_class and first in lines:
                unit = self._as_written(unit, first)
            last = first + unit.text.count("\n")
            if not unit.is_class and first < lines.stop and lines.start <= last:
                yield Inference(self._index).source(unit), last - unit.program.count("\n") - 1

    def written(self, kind: type[_Node], span: Span) -> Iterator[tuple[UnitSource, _Node, Span]]:
        """The nodes of one kind that end inside `span`, in order and each with its own span."""
        snapshot = Snapshot(self._codebase.text(self._codebase.path) or "")
        found: dict[Span, tuple[UnitSource, _Node]] = {}
        for source, above in self.sources(span.lines):
            for node in filter(source.is_located, source.every(kind)):
                start = snapshot.point_in_utf8(node.lineno + above, node.col_offset)
                end = snapshot.point_in_utf8(
                    (node.end_lineno or 0) + above, node.end_col_offset or 0
                )
                if span.start < end <= span.end:
                    found[Span(start, end)] = source, node
        return ((*found[each], each) for each in sorted(found, key=lambda each: each.end))

    def lacking(self, source: UnitSource, node: ast.Attribute) -> str | None:
        """The name of the module or the class that is known to lack the attribute."""
        owners = Inference(self._index).of(source, node.value)
        names = self._of_any(owners)
        if names is None or node.attr in names:
            return None
        owner = next(
            each.of if isinstance(each, Instance) else each for each in sorted(owners, key=str)
        )
        assert isinstance(owner, ModuleSymbol | ClassSymbol)
        if node.attr.startswith("_") and owner.path.suffix == ".pyi":
            return None  # stubs leave private names out
        return owner.name if isinstance(owner, ClassSymbol) else module_name(owner.path)

    def after(self, source: UnitSource, name: str, at: ast.AST) -> set[str] | None:
        """What could follow a dotted name and a dot at a node."""
        return self._of_any(Inference(self._index).named(source, name, at))

    def is_instance(self, source: UnitSource, name: str, at: ast.AST) -> bool:
        """Whether a dotted name is known to be neither a class, a module nor a function."""
        values = Inference(self._index).named(source, name, at)
        return bool(values) and all(isinstance(each, Instance) for each in values)

    def is_uncallable(self, source: UnitSource, name: str, at: ast.AST) -> bool:
        """Whether a dotted name is known to be data, such as a number or a list."""
        values = Inference(self._index).named(source, name, at)
        return bool(values) and all(map(self._is_data, values))

    def importable(self, module: str) -> set[str] | None:
        return self._names(self._index.module(self._codebase.path, module))

    def signature(self, source: UnitSource, name: str, at: ast.AST) -> Signature | None:
        """What a dotted name may be called with. The standard library's vary between releases."""
        values = Inference(self._index).named(source, name, at)
        return None if name == "cls" else self._signature(values)  # `cls` may be a subclass

    def class_text(self, of: ClassSymbol) -> str:
        units = self._codebase.index(of.path).lines
        return "\n".join(each.text for each in units if each.owner == of.name)

    def _is_data(self, value: Inferred) -> bool:
        names = self._names(value) if isinstance(value, Instance) else None
        return names is not None and "__call__" not in names

    def _as_written(self, header: Unit, line: int) -> Unit:
        """A class's header in the file's own layout, if it has bases and takes one line."""
        text = (self._codebase.text(header.path) or "").split("\n")[line - 1]
        found = re.match(r"\s*class [^#]*\):", text)
        written = found and Unit(header.path, header.owner, f"{found[0]} ...")
        return written if written and parses(written.program) else header

    def _signature(self, values: Collection[Inferred]) -> Signature | None:
        match list(values):
            case [ClassSymbol() as of]:
                return self._constructor(of)
            case [Callee() as callee] if not callee.receiver or self._is_plain(callee):
                return _parameters(callee)
        return None

    def _is_plain(self, method: Callee) -> bool:
        """Whether its class is fully known, and has no two bases that both have the method."""
        of = method.receiver.of if isinstance(method.receiver, Instance) else method.receiver
        if of is None or self._names(of) is None:
            return False
        classes, name = self._index.classes(of), method.node.name
        is_linear = all(len(h.bases) < 2 for each in classes for h in self._index.headers(each))
        return is_linear or len({self._index.member(each, name) for each in classes} - {()}) == 1

    def _constructor(self, of: ClassSymbol) -> Signature | None:
        names, units = self._names(of), self._codebase.units
        for each in self._index.classes(of) if names else ():
            if is_standard(each.path) or units(each.path, f"{each.name}.__new__"):
                break
            if units(each.path, f"{each.name}.__init__"):
                return self._signature(Inference(self._index).attribute([Instance(of)], "__init__"))
            if any("dataclass" in decorators(header) for header in self._index.headers(each)):
                public = (n for n in names or () if n.isidentifier() and not n.startswith("__"))
                fields = (Parameter(n, Parameter.KEYWORD_ONLY, default=...) for n in public)
                return Signature([Parameter("__fields", Parameter.VAR_POSITIONAL), *fields])
        return None

    def _of_any(self, values: Collection[Inferred]) -> set[str] | None:
        known = [names for each in values if (names := self._names(each)) is not None]
        return set[str]().union(*known) if known and len(known) == len(values) else None

    def _names_of(self, value: Inferred) -> set[str] | None:
        match value:
            case ModuleSymbol():
                return self._of_module(value)
            case ClassSymbol():
                names = self._of_class(value)
                return None if names is None else names | _OF_ANY_CLASS
            case Instance(of) if not is_standard(of.path) or _SELDOM_SUBCLASSED.fullmatch(of.name):
                return self._of_class(of)
        return None

    def _of_module(self, module: ModuleSymbol) -> set[str] | None:
        names, modules = set[str](), list[ModuleSymbol | str]([module])
        for each in modules:
            if isinstance(each, str) or self._codebase.text(each.path) is None:
                return None
            units = self._codebase.index(each.path).lines
            text = "\n".join(unit.text for unit in units if not (unit.owner or unit.name))
            if (own := self._declared(each.path, "", text)) is None:
                return None
            names |= own
            modules += (star for star in self._index.stars(each.path) if star not in modules)
        return names | _submodules(module.path.parent) if module.path.stem == "__init__" else names

    def _of_class(self, of: ClassSymbol) -> set[str] | None:
        names = set[str]()
        for each in self._index.lineage(of):
            if not isinstance(each, ClassSymbol) or not self._is_closed(each, of):
                return None
            text = "" if is_standard(each.path) else self.class_text(each)
            if (own := self._declared(each.path, each.name, text)) is None:
                return None
            slots = self._codebase.units(each.path, f"{each.name}.__slots__")
            names.update(own, *(re.findall(r"\w+", unit.text) for unit in slots))
        return names

    def _is_closed(self, base: ClassSymbol, of: ClassSymbol) -> bool:
        """Whether the body of a class in the lineage of `of` shows all that it gives."""
        if is_standard(base.path):
            is_plain = _PLAIN_BASES.fullmatch(base.path.as_posix()) and base.name != "type"
            return bool(is_plain) or is_standard(of.path)
        return not base.name.endswith("Mixin") and all(
            decorators(header) <= PLAIN_DECORATORS
            and all(last_name(each.value) == "ABCMeta" for each in header.keywords)
            for header in self._index.headers(base)
        )

    def _declared(self, path: Path, owner: str, text: str) -> set[str] | None:
        """The names in a module or a class with this code; None if it may make more as it runs."""
        module = self._codebase.index(path)
        keys = (key.rpartition(".") for key in module.units)
        names = {name.rstrip(":=") for holder, _, name in keys if holder == owner}
        is_broken = module.is_broken and path != self._codebase.path
        if is_broken or "__getattr__" in names or _MAKES_NAMES.search(text):
            return None
        return {*filter(str.isidentifier, names), *map("".join, _STORED.findall(text))}


def is_narrowed(name: str, code: str) -> bool:
    """Whether the code tests the class or the attributes of a dotted name."""
    test = rf"\b(?:(?:isinstance|hasattr|callable|type)\(\s*|match ){re.escape(name)}[,):]"
    return bool(re.search(test, code))


def _parameters(callee: Callee) -> Signature | None:
    listed, marks = callee.node.args, decorators(callee.node)
    in_stub = isinstance(callee.source, UnitSource) and is_standard(callee.source.unit.path)
    if in_stub or marks - PLAIN_DECORATORS:
        return None
    optional = {each for each, default in defaults(listed) if default}
    kinds = (
        (Parameter.POSITIONAL_ONLY, listed.posonlyargs),
        (Parameter.POSITIONAL_OR_KEYWORD, listed.args),
        (Parameter.VAR_POSITIONAL, [listed.vararg]),
        (Parameter.KEYWORD_ONLY, listed.kwonlyargs),
        (Parameter.VAR_KEYWORD, [listed.kwarg]),
    )
    parameters = [
        Parameter(each.arg, kind, default=... if each in optional else Parameter.empty)
        for kind, arguments in kinds
        for each in filter(None, arguments)
    ]
    is_method = isinstance(callee.receiver, Instance) and "staticmethod" not in marks
    if (is_method or "classmethod" in marks) and (listed.posonlyargs or listed.args):
        del parameters[0]
    is_valid = len({each.name for each in parameters}) == len(parameters)
    return Signature(parameters) if is_valid else None


def _submodules(package: Path) -> set[str]:
    folders = (each.name for each in package.glob("*/") if each.name.isidentifier())
    stubs = (each.stem for each in package.glob("*.pyi"))
    return {*(each.name for each in pkgutil.iter_modules([str(package)])), *folders, *stubs}

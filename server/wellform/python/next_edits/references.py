"""Which variable, member or parameter a name refers to, at each place where it stands in a file."""

import ast
import re
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Self

from wellform.core.text import Snapshot
from wellform.python.next_edits.statements import statements_at
from wellform.python.semantics.calls import decorators
from wellform.python.semantics.index.codebase import NOWHERE, Codebase
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import (
    ClassSymbol,
    FunctionSymbol,
    Instance,
    ModuleSymbol,
    VariableSymbol,
    role_of,
)
from wellform.python.semantics.index.units import Unit, qualified
from wellform.python.semantics.inference import Callee, Inference, Inferred, UnitSource
from wellform.python.semantics.project import Project
from wellform.python.semantics.scopes import Comprehension, Function
from wellform.python.syntax.lines import wrapping


@dataclass(frozen=True)
class Scope:
    """Of a function or a comprehension. It is known by what is around it, to outlive an edit."""

    address: tuple[Hashable, ...]

    @classmethod
    def of(cls, source: UnitSource, node: ast.AST) -> Self:
        unit = source.unit
        names = (
            getattr(each, "name", None) or source.every(type(each)).index(each)
            for each in (node, *source.ancestors(node))
            if isinstance(each, ast.Lambda | Comprehension | Function | ast.ClassDef)
        )
        return cls((unit.path, unit.owner, role_of(unit) if unit.name else unit.text, *names))


Owner = ModuleSymbol | ClassSymbol | Scope
"""What holds a name."""

_MARK = re.compile(r"__at(\d+)\b")


def word(*names: str) -> re.Pattern[str]:
    """Matches the names, but not as the prefix of a string, an escape or a conversion."""
    # Looking behind last lets the search skip to the first letter.
    return re.compile("|".join(rf"""{each}(?<![\w\\!]{each})(?![\w'"])""" for each in names))


@dataclass(frozen=True)
class Reference:
    offset: int
    source: UnitSource
    node: ast.AST
    field: str
    """The node's field that holds the name."""

    @property
    def is_binding(self) -> bool:
        is_read = isinstance(getattr(self.node, "ctx", None), ast.Load)
        return not is_read and not isinstance(self.node, ast.keyword)


class References:
    def __init__(self, project: Project, snapshot: Snapshot) -> None:
        self._snapshot, self._path = snapshot, snapshot.path or NOWHERE
        self.index = Index(Codebase(project, self._path, snapshot.text))
        self._in_unit = cache(self._read)

    def at(self, name: str, offsets: Iterable[int]) -> Iterator[Reference]:
        """Those of the offsets where the name stands in code, and not in a string or a comment."""
        for offset in offsets:
            if (holder := self._unit_at(offset)) and (
                found := self._in_unit(name, *holder).get(offset)
            ):
                yield found

    def owners(self, reference: Reference, name: str) -> set[Owner]:
        """Whose `name` would be meant in that place. Two references are one if they share any."""
        source, node = reference.source, reference.node
        match node:
            case ast.Attribute(value):
                return {o for each in self._values(source, value) for o in self._having(each, name)}
            case ast.keyword():
                return self._taking(source, source.parent(node), name)
            case ast.alias(own, renamed) if reference.field == "name":
                if "." in own or not (module := self.exporter(reference)):
                    return set()
                local = set() if renamed else self._variable(source, node, name)
                return local | self._having(module, name)
            case ast.ImportFrom():
                return set()
        return self._variable(source, node, name)

    def exporter(self, reference: Reference) -> Inferred | None:
        """The module that a name in a `from` import comes from."""
        line = reference.source.parent(reference.node)
        if not isinstance(line, ast.ImportFrom):
            return None
        return self.index.module(self._path, "." * line.level + (line.module or ""))

    def is_defined(self, reference: Reference, name: str) -> bool:
        """Whether `name` may mean anything in that place, also a built-in or through `import *`."""
        is_variable = isinstance(reference.node, ast.Name)
        is_unseen = is_variable and (self.index.builtin(name) or self.index.stars(self._path))
        return bool(is_unseen or self.owners(reference, name))

    def undefined(self, offset: int, names: Iterable[str]) -> set[str]:
        """Those of the names that the function or statement at `offset` reads but cannot see."""
        index, path = self.index, self._path
        if not (free := {name for name in names if not index.lookup(path, name)}):
            return free
        with suppress(SyntaxError, ValueError, RecursionError):
            if not index.stars(path) and (holder := self._unit_at(offset)):
                unit, _ = holder
                free &= Inference(index).source(unit).scopes.undefined()
                return {n for n in free if not index.bound(path, qualified(unit.owner, n))}
        return set()

    def callees(self, source: UnitSource, call: ast.Call) -> Iterator[tuple[Owner, Function, int]]:
        """Each function that it may call, and how many parameters that fills by itself."""
        for value in self._values(source, call.func):
            is_class = isinstance(value, ClassSymbol)
            meant = Inference(self.index).attribute([value], "__init__") if is_class else {value}
            for each in meant:
                if isinstance(each, Callee) and isinstance(each.source, UnitSource):
                    marks = decorators(each.node)
                    has_self = is_class or isinstance(each.receiver, Instance)
                    filled = "classmethod" in marks or (has_self and "staticmethod" not in marks)
                    yield Scope.of(each.source, each.node), each.node, int(filled)

    def _values(self, source: UnitSource, node: ast.expr) -> set[Inferred]:
        inference, unit = Inference(self.index), source.unit
        match node:
            case ast.Call(ast.Name("super")) if unit.owner:
                bases = self.index.classes(ClassSymbol(unit.path, unit.owner))
                return {Instance(each) for each in bases[1:2]}
            case ast.Attribute(ast.Call(ast.Name("super")) as base, name):
                return inference.attribute(self._values(source, base), name)
        return inference.of(source, node)

    def _taking(self, source: UnitSource, call: ast.AST, name: str) -> set[Owner]:
        """The functions that have the parameter, or a dataclass that has the field."""
        if not isinstance(call, ast.Call):
            return set()
        if callees := list(self.callees(source, call)):
            return {key for key, node, _ in callees if name in _parameters(node)}
        classes = (v for v in self._values(source, call.func) if isinstance(v, ClassSymbol))
        return {owner for each in classes for owner in self._having(each, name)}

    def _variable(self, source: UnitSource, node: ast.AST, name: str) -> set[Owner]:
        variable, unit = source.scopes.variable(name, node), source.unit
        if variable.scope is not source.module:
            return {Scope.of(source, variable.scope)}
        is_in_class = unit.owner and source.scopes.scope(node) is source.module
        if is_in_class and self.index.bound(unit.path, qualified(unit.owner, name)):
            return self._having(ClassSymbol(unit.path, unit.owner), name)
        return self._having(ModuleSymbol(unit.path), name)

    def _having(self, holder: Inferred, name: str) -> set[Owner]:
        """The classes of a lineage that define a name, or a module and the name's home."""
        units = self.index.codebase.units
        match holder:
            case Instance(of) | (ClassSymbol() as of):
                keys = ((c, qualified(c.name, name)) for c in self.index.classes(of))
                return {c for c, key in keys if units(c.path, key) or units(c.path, f"{key}=")}
            case ModuleSymbol() if symbols := self.index.member(holder, name):
                return {holder, *filter(None, (_home(each, name) for each in symbols))}
        return set()

    def _unit_at(self, offset: int) -> tuple[Unit, int] | None:
        """The innermost, and where it starts. The index keeps no text of a class's header."""
        snapshot, line = self._snapshot, self._snapshot.point(offset).line
        units = self.index.codebase.index(self._path).lines
        above = [(first, unit) for unit, first in units.items() if first <= line]
        for first, unit in sorted(above, key=lambda pair: -pair[0])[:3]:
            if not unit.is_class and line <= first + unit.text.count("\n"):
                return unit, snapshot.offset(snapshot.line_span(first).start)
        for each in statements_at(snapshot.text, [offset]):
            before, after = wrapping(each.code)
            return Unit(self._path, "", before + each.code + after), each.start - len(before)
        return None

    def _read(self, name: str, unit: Unit, start: int) -> dict[int, Reference]:
        """Each name is parsed with its offset as a suffix, since nodes do not say where all are."""
        marked = word(name).sub(lambda each: f"{name}__at{start + each.start()}", unit.text)
        found = {}
        with suppress(SyntaxError, ValueError, RecursionError):
            source = UnitSource(unit._replace(text=marked))
            source.unit = unit
            for node in ast.walk(source.module):
                for field, offset in () if type(node) is ast.Constant else _unmark(node):
                    found[offset] = Reference(offset, source, node, field)
        return {at: each for at, each in found.items() if self._snapshot.text.startswith(name, at)}


def _parameters(function: Function) -> set[str]:
    return {each.arg for each in (*function.args.args, *function.args.kwonlyargs)}


def _home(symbol: object, name: str) -> ModuleSymbol | None:
    """The module that defines a symbol, unless it has another name there."""
    match symbol:
        case (
            FunctionSymbol(Unit(path=path, name=own))
            | ClassSymbol(path, own)
            | VariableSymbol(path, own)
        ):
            return ModuleSymbol(path) if own == name else None
    return None


def _unmark(node: ast.AST) -> Iterator[tuple[str, int]]:
    for field, value in ast.iter_fields(node):
        names = value if isinstance(node, ast.Global | ast.Nonlocal) else [value]
        if marks := [m for n in names if isinstance(n, str) for m in _MARK.finditer(n)]:
            plain = [_MARK.sub("", each) for each in names]
            setattr(node, field, plain if isinstance(value, list) else plain[0])
            yield from ((field, int(each[1])) for each in marks)

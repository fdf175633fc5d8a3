"""The one resolver of names: through imports, re-exports, `import *`, aliases and base classes."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from wellform.python.semantics.calls import dotted, last_name, string
from wellform.python.semantics.import_resolver import submodule
from wellform.python.semantics.index.bindings import assigned_names, bound_name
from wellform.python.semantics.index.codebase import Codebase
from wellform.python.semantics.index.symbols import (
    UNKNOWN,
    ClassSymbol,
    ModuleSymbol,
    Symbol,
    VariableSymbol,
    defined_by,
)
from wellform.python.semantics.index.units import qualified
from wellform.python.syntax.grammar import statements

Symbols = tuple[Symbol, ...]
Lineage = tuple[ClassSymbol | str, ...]

_BUILTINS = frozenset(dir(builtins))
_MAX_DEPTH = 32
"""Of a chain of re-exports or of bases. Without a limit, each file could rest on all the others."""


class Index:
    """A name has several symbols if it is bound several times, as by an import with a fallback.

    The order of statements is ignored. Each answer notes what it rests on in the codebase.
    """

    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        self._followed: dict[tuple[Path, str], Symbols] = {}
        self._depth = 0

    def lookup(self, path: Path, name: str) -> Symbols:
        """What a name such as `app` or `views.detail` means at the top level of a file."""
        first, *attributes = name.split(".")
        found = self.bound(path, first) or self.builtin(first) or self._starred(path, first)
        for attribute in attributes:
            found = _unique(each for owner in found for each in self.member(owner, attribute))
        return found

    def builtin(self, name: str) -> Symbols:
        module = (
            self.module(self.codebase.path, "builtins") if self.codebase.libraries else "builtins"
        )
        return self.member(module, name) if name in _BUILTINS else ()

    def module(self, importer: Path, name: str) -> ModuleSymbol | str:
        path = self.codebase.module(importer, name)
        return ModuleSymbol(path) if path else name

    def imported(self, path: Path, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> Symbols:
        """What an import in the file at `path` binds. It may stand in a function."""
        if isinstance(node, ast.ImportFrom):
            package = self.module(path, origin := "." * node.level + (node.module or ""))
            if isinstance(package, str):  # it may be a namespace package
                return (self.module(path, submodule(origin, alias.name)),)
            return self.member(package, alias.name) or (UNKNOWN,)
        module = self.module(path, alias.name if alias.asname else bound_name(alias))
        if isinstance(module, str) and (inner := self.codebase.module(path, alias.name)):
            levels = (
                alias.name.count(".") if inner.stem == "__init__" else alias.name.count(".") - 1
            )
            return (ModuleSymbol(inner.parents[levels] / "__init__.py"),)  # a namespace package
        return (module,)

    def member(self, owner: Symbol, name: str) -> Symbols:
        """An attribute of a module or a class. What a variable holds is not the index's to say."""
        match owner:
            case str() if owner != UNKNOWN:
                return (submodule(owner, name),)
            case ModuleSymbol(path):
                if found := self.bound(path, name):
                    return found
                inner = path.stem == "__init__" and self.codebase.module(path, f".{name}")
                return (ModuleSymbol(inner),) if inner else self._starred(path, name)
            case ClassSymbol():
                own = (self.bound(c.path, qualified(c.name, name)) for c in self.classes(owner))
                return next(filter(None, own), ())
        return (UNKNOWN,)

    def lineage(self, of: ClassSymbol) -> Lineage:
        """The class and its bases, in the order in which attributes are looked up."""

        def compute() -> Lineage:
            found = self._follow(of.path, f"class {of.name}", self._linearized(of)) or [UNKNOWN]
            return tuple(each if isinstance(each, ClassSymbol | str) else UNKNOWN for each in found)

        # An answer in the middle of a cycle is not one to keep.
        return compute() if self._depth else self.codebase.remembered(of.path, of, compute)

    def classes(self, of: ClassSymbol) -> list[ClassSymbol]:
        """The part of its lineage whose source is at hand."""
        return [each for each in self.lineage(of) if isinstance(each, ClassSymbol)]

    def headers(self, of: ClassSymbol) -> list[ast.ClassDef]:
        """Its `class` statements, without their bodies."""
        units = (each for each in self.codebase.units(of.path, of.name) if each.is_class)
        nodes = (self.codebase.tree(unit).node for unit in units)
        return [node for node in nodes if isinstance(node, ast.ClassDef)]

    def subclasses(self, of: ClassSymbol) -> list[ClassSymbol] | None:
        """All in the project, or None if it is too large to search."""
        key = Index.subclasses, of
        return self.codebase.remembered(of.path, key, lambda: self._subclasses(of))

    def implementations(self, of: ClassSymbol, method: str) -> list[ClassSymbol]:
        """Its subclasses, and for a protocol also the classes that have all of its methods."""
        found = self.subclasses(of) or []
        bases = (b.value if isinstance(b, ast.Subscript) else b for b in self._bases(of))
        if "Protocol" not in map(last_name, bases):
            return found
        wanted = [n for c in self.classes(of) for n in self.codebase.members(c.path, c.name)]
        others = (ClassSymbol(*each) for each in self.codebase.defining(of.path, method) or ())
        fitting = (c for c in others if c != of and all(self.member(c, name) for name in wanted))
        return [*dict.fromkeys([*found, *fitting])]

    def _bases(self, of: ClassSymbol) -> list[ast.expr]:
        return [base for header in self.headers(of) for base in header.bases]

    def _subclasses(self, of: ClassSymbol) -> list[ClassSymbol] | None:
        found, names = {of}, [of.name.rpartition(".")[2]]
        for name in names:  # it grows by the names of subclasses, and by aliases
            if (keys := self.codebase.deriving(of.path, name)) is None:
                return None
            for path, key in keys:
                for each in self.bound(path, key):
                    if isinstance(each, ClassSymbol) and of in self.lineage(each):
                        found.add(each)
                        names += {key.rpartition(".")[2]}.difference(names)
        return sorted(found - {of}, key=lambda each: (each.path, each.name))

    def stars(self, path: Path) -> list[ModuleSymbol | str]:
        """The modules from which a file imports `*`."""
        return [
            self.module(path, "." * node.level + (node.module or ""))
            for node in self._statements(path, "*")
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
        ]

    def bound(self, path: Path, name: str) -> Symbols:
        """What the statements of a module, or of a class in it, bind a name to."""
        if not self.codebase.units(path, name):
            return (VariableSymbol(path, name),) if self._is_reassigned(path, name) else ()
        return self._follow(path, name, self._bindings(path, name))

    def _starred(self, path: Path, name: str) -> Symbols:
        modules = (each for each in self.stars(path) if self.exports(each, name))
        return self._follow(path, f"*{name}", (s for m in modules for s in self.member(m, name)))

    def _follow(self, path: Path, key: str, symbols: Iterator[Symbol]) -> Symbols:
        """Run a lazy lookup once for each question, which also ends a cycle of imports."""
        if self._depth >= _MAX_DEPTH:
            return (UNKNOWN,)
        if (found := self._followed.get((path, key))) is None:
            self._followed[path, key] = ()
            self._depth += 1
            try:
                found = self._followed[path, key] = _unique(symbols)
            finally:
                self._depth -= 1
                if not self._depth:
                    self._followed.clear()
        return found

    def _bindings(self, path: Path, name: str) -> Iterator[Symbol]:
        variable, (owner, _, own) = VariableSymbol(path, name), name.rpartition(".")
        yield from filter(None, map(defined_by, self.codebase.units(path, name)))
        trees = (self.codebase.tree(u) for u in self.codebase.units(path, name) if not u.name)
        for node in (each for tree in trees for each in tree.binders.get(own, ())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in (each for each in node.names if bound_name(each) == own):
                    yield from self.imported(path, node, alias)
            elif own in assigned_names(node):
                yield from (not owner and self._aliased(path, node)) or [variable]
        if self._is_reassigned(path, name):
            yield variable

    def _aliased(self, path: Path, node: ast.AST) -> Symbols:
        """The definitions to which a statement such as `Cart = carts.Cart` gives another name."""
        match node:
            case ast.Assign([ast.Name()], value) if name := dotted(value):
                found = self.lookup(path, name)
                if not any(isinstance(each, VariableSymbol) for each in found):
                    return found
        return ()

    def _is_reassigned(self, path: Path, name: str) -> bool:
        """Whether a function declares the name `global`."""
        writers = self.codebase.units(path, f"{name}=")
        return any(re.search(rf"\bglobal\b[\w\s,\\]*\b{name}\b", each.text) for each in writers)

    def exports(self, module: ModuleSymbol | str, name: str) -> bool:
        """Whether `import *` may take a name. `__all__` counts if it is one list of strings."""
        if isinstance(module, ModuleSymbol):
            match list(self._statements(module.path, "__all__")):
                case []:
                    pass
                case [ast.Assign(value=ast.List(items) | ast.Tuple(items))] if all(
                    map(string, items)
                ):
                    return name in map(string, items)
                case _:
                    return True
        return not name.startswith("_")

    def _statements(self, path: Path, name: str) -> Iterator[ast.AST]:
        """The statements, other than definitions, in the units that bind or change a name."""
        for unit in self.codebase.units(path, name):
            if not unit.name:
                yield from statements(self.codebase.tree(unit).node, into_definitions=False)

    def _linearized(self, of: ClassSymbol) -> Iterator[Symbol]:
        order: list[Symbol] = []
        for node in self._bases(of):
            name = dotted(node.value if isinstance(node, ast.Subscript) else node) or UNKNOWN
            if name.rpartition(".")[2] not in ("Generic", "Protocol"):
                # In `class Form(Form)`, the base is what the name meant before.
                for base in [each for each in self.lookup(of.path, name) if each != of] or [name]:
                    order += self.lineage(base) if isinstance(base, ClassSymbol) else [base]
        yield of
        # A base that several share comes after them all, as in Python's own order.
        yield from reversed(_unique(reversed(order)))


def _unique(symbols: Iterable[Symbol]) -> Symbols:
    return tuple(dict.fromkeys(symbols))

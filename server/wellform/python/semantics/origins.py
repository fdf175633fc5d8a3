"""What an expression is, traced through imports, aliases, variables and annotations.

An origin reads like code: `sqlite3.connect().cursor()`. It starts with `?` where the trail is lost.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable

from wellform.python.semantics.calls import defaults, is_constant
from wellform.python.semantics.reaching import assigned, reaching
from wellform.python.semantics.scopes import Function
from wellform.python.semantics.source import Source

UNKNOWN = "?"
LOCAL = "<local>"
"""A class of the file's own."""

_MAX_ORIGINS = 12


def origin(source: Source, node: ast.expr) -> str:
    """The origin of `node`, if it can have only one."""
    found = origins(source, node)
    return found.pop() if len(found) == 1 else UNKNOWN


def origins(source: Source, node: ast.expr) -> set[str]:
    """Trace every origin of `node`. An import with a fallback, for example, gives two."""
    return _Tracer(source).of(node) or {UNKNOWN}


def may_be_none(source: Source, node: ast.expr) -> bool:
    """Whether `None`, which `origins` passes over, is among the values that can be seen."""
    tracer = _Tracer(source)
    tracer.of(node)
    return tracer.met_none


def imported(source: Source, alias: ast.alias) -> str:
    """The module or member that an import loads."""
    statement = source.parent(alias)
    if isinstance(statement, ast.ImportFrom):
        return f"{'.' * statement.level}{statement.module or ''}.{alias.name}"
    return alias.name


def imported_modules(source: Source, aliases: Iterable[ast.alias] | None = None) -> set[str]:
    """All that the file imports, or `aliases` do, with the packages above each."""
    chosen = source.every(ast.alias) if aliases is None else aliases
    names = (imported(source, alias).split(".") for alias in chosen)
    return {".".join(parts[:depth]) for parts in names for depth in range(1, len(parts) + 1)}


def bound(source: Source, alias: ast.alias) -> str:
    """What the name that an import binds stands for: `import a.b` binds only `a`."""
    is_plain = isinstance(source.parent(alias), ast.Import) and not alias.asname
    return alias.name.partition(".")[0] if is_plain else imported(source, alias)


class _Tracer:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._known: dict[ast.AST, set[str]] = {}
        self.met_none = False

    def of(self, node: ast.expr) -> set[str]:
        """Trace `node`. A cycle has no origin, nor has `None`, which only holds a place."""
        if node not in self._known:
            self._known[node] = set()
            self.met_none |= is_constant(node, None)
            found = set() if is_constant(node, None) else self._trace(node)
            self._known[node] = found if len(found) <= _MAX_ORIGINS else {UNKNOWN}
        return self._known[node]

    def _trace(self, node: ast.expr) -> set[str]:
        match node:
            case ast.Name():
                return self._name(node)
            case ast.Attribute():
                return self._attribute(node)
            case ast.Call(function, [inner]) if self.of(function) == {"contextlib.closing"}:
                return self.of(inner)
            case ast.Call(function):
                return {f"{name}()".replace("<returns>()", "") for name in self.of(function)}
            case ast.Subscript(value):
                return {f"{name}[]" for name in self.of(value)}
            case ast.Await(value) | ast.NamedExpr(value=value):
                return self.of(value)
            case ast.IfExp(_, first, second):
                return self.of(first) | self.of(second)
        return {UNKNOWN}

    def _name(self, node: ast.Name) -> set[str]:
        source = self._source
        if bindings := source.scopes.variable(node.id, node).bindings:
            only = reaching(source, node)
            return {name for b in ([only] if only else bindings) for name in self._binding(b)}
        if hasattr(builtins, node.id):
            return {f"builtins.{node.id}"}
        stars = source.scopes.bindings("*")
        modules = {imported(source, star) for star in stars if isinstance(star, ast.alias)}
        return {module.removesuffix("*") + node.id for module in modules} or {UNKNOWN}

    def _binding(self, binding: ast.AST) -> set[str]:
        match binding:
            case ast.alias():
                return {bound(self._source, binding)}
            case ast.arg(annotation=ast.expr() as annotation):
                signature = self._source.parent(binding)
                assert isinstance(signature, ast.arguments)
                self.met_none |= is_constant(dict(defaults(signature)).get(binding), None)
                return self._instance(annotation)
            case ast.ClassDef():
                return {LOCAL}
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return {f"{name}<returns>" for name in self._results(binding)}
        value = assigned(self._source, binding)
        return self.of(value) if value else {UNKNOWN}

    def _instance(self, annotation: ast.expr) -> set[str]:
        if isinstance(annotation, ast.BinOp):
            return self._instance(annotation.left) | self._instance(annotation.right)
        return {f"{name}()" for name in self.of(annotation)}

    def _results(self, function: Function) -> set[str]:
        if function.returns:
            return self._instance(function.returns)
        returns = (n for n in ast.walk(function) if isinstance(n, ast.Return | ast.Yield))
        values = [n.value for n in returns if n.value and self._source.function(n) is function]
        return {name for value in values for name in self.of(value)} or {UNKNOWN}

    def _attribute(self, node: ast.Attribute) -> set[str]:
        if values := self._stored(node):
            return {name for value in values for name in self.of(value)}
        return {f"{name}.{node.attr}" for name in self.of(node.value)}

    def _stored(self, node: ast.Attribute) -> list[ast.expr]:
        """What the class around `self.name` assigns to it."""
        source = self._source
        owner = next((n for n in source.ancestors(node) if isinstance(n, ast.ClassDef)), None)
        if owner is None or not isinstance(node.value, ast.Name) or node.value.id != "self":
            return []
        return source.once(_fields, owner).get(node.attr, [])


def _fields(source: Source, owner: ast.ClassDef) -> dict[str, list[ast.expr]]:
    fields: dict[str, list[ast.expr]] = defaultdict(list)
    for node in ast.walk(owner):
        match node:
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                fields[name] += filter(None, [assigned(source, node)])
    return fields

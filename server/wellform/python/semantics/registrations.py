"""Reads the decorators, calls and pairs by which a unit registers routes."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from wellform.embedded import route_paths
from wellform.embedded.route_paths import PathParameter
from wellform.python.library_models.patterns import matching
from wellform.python.library_models.rows import Binding, Returns, RouteRow, ViewRow, Where
from wellform.python.library_models.table import Table
from wellform.python.semantics.calls import argument, dotted, last_name, string
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import (
    UNKNOWN,
    ClassSymbol,
    FunctionSymbol,
    VariableSymbol,
)
from wellform.python.semantics.index.units import Location, Unit
from wellform.python.semantics.inference import OWN, Callee, Inference, UnitSource
from wellform.python.semantics.reaching import definition
from wellform.python.semantics.scopes import Function

_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_COMPUTED = "\N{HORIZONTAL ELLIPSIS}"
_PAIR = re.compile(r"""\(\s*r?["'][^"'\n]*/.*["'],\s*\w""")
_MAX_DEPTH = 8


class Route(NamedTuple):
    handler: FunctionSymbol | None
    """None if it was not found, as where a list of other routes is included."""
    methods: tuple[str, ...] = ()
    """In capitals. Empty if the route does not choose."""
    path: str | None = None
    """None if the registration is out of sight. An ellipsis stands for a part that is computed."""
    parameters: tuple[PathParameter, ...] = ()
    decorators: tuple[str, ...] = ()
    """What wraps the handler where it is registered, and then its own, from the top."""
    location: Location | None = None
    binds: Binding = "path"
    returns: Returns = "response"


class Registrations:
    def __init__(self, index: Index, table: Table) -> None:
        self._index, self._table, self._inference = index, table, Inference(index)

    def may_be_in(self, unit: Unit) -> bool:
        """A quick test of its text, so that few units need to be read."""
        (calls, decorator), text = _signs_of_routes(self._table), unit.text
        is_called = any(call in text and re.search(rf"\b{re.escape(call)}", text) for call in calls)
        return not unit.is_class and bool(is_called or decorator.search(text) or _PAIR.search(text))

    def read(self, unit: Unit) -> tuple[Route, ...]:
        self._inference = Inference(self._index)
        source = self._inference.source(unit)
        calls = (route for call in source.every(ast.Call) for route in self._call(source, call))
        pairs = (route for pair in source.every(ast.Tuple) for route in self._pair(source, pair))
        return (*calls, *pairs)

    def view_row(self, view: ClassSymbol, method: str) -> ViewRow | None:
        """The row that makes a method of this class a handler."""
        bases = (each for each in self._index.lineage(view) if isinstance(each, str))
        patterns = {pattern for base in bases for pattern in self._patterns(base)}
        rows = (row for row in self._table.every(ViewRow) if method in row.methods)
        return next((row for row in rows if not patterns.isdisjoint(row.names)), None)

    def _call(self, source: UnitSource, call: ast.Call) -> Iterator[Route]:
        function = source.parent(call)
        is_decorator = isinstance(function, Function) and call in function.decorator_list
        for row in self._rows(source, call):
            if bool(row.handler) == is_decorator:
                continue
            given = _argument(call, row.path)
            path = self._text(source, given) if given else None
            if row.imports and not (path is not None and re.match(f"/|$|{_COMPUTED}", path)):
                continue  # it only shares a name with the framework's method
            methods = map(string, getattr(argument(call, "methods"), "elts", ()))
            is_page = "HTML" in last_name(argument(call, "response_class") or call)
            route = Route(
                None,
                verbs([last_name(call.func), *filter(None, methods)]) or verbs(row.methods),
                path,
                route_paths.parameters(path or "", row.syntax),
                location=_location(source, call),
                binds=row.binds,
                returns="html" if is_page else row.returns,
            )
            if isinstance(function, Function) and is_decorator:
                yield self._handled_by(route, _symbol(source, function))
            elif handler := _argument(call, row.handler):
                yield from list(self._handled(route, source, handler)) or [route]
            return

    def _pair(self, source: UnitSource, pair: ast.Tuple) -> Iterator[Route]:
        """A regular expression and a view, as Tornado lists them."""
        match pair.elts:
            case [ast.Constant(str(path)), ast.Name() | ast.Attribute() as view, *_]:
                parameters = route_paths.parameters(path, "regex")
                route = Route(None, (), path, parameters, location=_location(source, pair))
                for each in self._inference.of(source, view) if "/" in path else ():
                    if isinstance(each, ClassSymbol):
                        yield from self._methods(route, each)

    def _rows(self, source: UnitSource, call: ast.Call) -> Iterator[RouteRow]:
        """The rows that may describe a call, the most specific first."""
        ending = f".{last_name(call.func)}()"
        rows = [r for r in self._table.every(RouteRow) if any(n.endswith(ending) for n in r.names)]
        callees = self._inference.of(source, call.func) if rows else ()
        for name in sorted(
            each if isinstance(each, str) else OWN + ending[:-2] for each in callees
        ):
            imports = self._index.codebase.imports(source.unit.path)
            is_lost = name.startswith((UNKNOWN, OWN))
            for pattern in self._patterns(f"{name}()"):
                for row in (each for each in rows if pattern in each.names):
                    is_guess = bool(row.imports) and pattern.startswith("*")
                    if not is_guess or (is_lost and row.holds_with(imports)):
                        yield row if is_guess else row.model_copy(update={"imports": []})

    def _patterns(self, name: str) -> list[str]:
        package, dot, rest = name.partition(".")
        return matching(self._table.canonical(package) + dot + rest)

    def _handled(
        self, route: Route, source: UnitSource, handler: ast.expr, depth: int = 0
    ) -> Iterator[Route]:
        """The route with each function that `handler` stands for, inside any wrappers."""
        source, handler = self._definition(source, handler)
        match handler:
            case ast.Call(ast.Attribute(view, "as_view")):
                yield from self._handled(route, source, view, depth + 1)
            case ast.Call(wrapper, arguments) if depth < _MAX_DEPTH:
                wrapped = route._replace(decorators=(*route.decorators, _title(wrapper)))
                for each in arguments:
                    yield from self._handled(wrapped, source, each, depth + 1)
            case ast.Lambda():
                yield self._handled_by(route, _symbol(source, handler))
            case ast.Name() | ast.Attribute():
                for value in self._inference.of(source, handler):
                    if isinstance(value, ClassSymbol):
                        yield from self._methods(route, value)
                    elif isinstance(value, Callee) and isinstance(value.source, UnitSource):
                        yield self._handled_by(route, _symbol(value.source, value.node))

    def _methods(self, route: Route, view: ClassSymbol) -> Iterator[Route]:
        for name in dict.fromkeys(n for row in self._table.every(ViewRow) for n in row.methods):
            members = (m for m in self._index.member(view, name) if isinstance(m, FunctionSymbol))
            if (member := next(members, None)) and (row := self.view_row(view, name)):
                own = route._replace(methods=verbs([name]), binds=row.binds, returns=row.returns)
                yield self._handled_by(own, FunctionSymbol(member.unit))

    def _handled_by(self, route: Route, handler: FunctionSymbol) -> Route:
        node = self._index.codebase.tree(handler.unit).function(handler.position)
        own = map(_title, getattr(node, "decorator_list", ()))
        return route._replace(handler=handler, decorators=(*route.decorators, *own))

    def _text(self, source: UnitSource, node: ast.expr, depth: int = 0) -> str:
        """What is known of a string that is written out, or put together from constants."""
        source, node = self._definition(source, node)
        parts: Sequence[ast.expr] = ()
        match node:
            case ast.Constant(str(text)):
                return text
            case ast.JoinedStr(values):
                parts = [
                    each.value if type(each) is ast.FormattedValue else each for each in values
                ]
            case ast.BinOp(left, ast.Add(), right):
                parts = left, right
            case ast.BinOp(form, ast.Mod()) | ast.Call(ast.Attribute(form, "format")):
                parts = (form,)
        if not parts or depth > _MAX_DEPTH // 2:
            return _COMPUTED
        return "".join(self._text(source, each, depth + 1) for each in parts)

    def _definition(self, source: UnitSource, node: ast.expr) -> tuple[UnitSource, ast.expr]:
        """Follow a variable that is assigned once, in the function or in a module, to its value."""
        node = definition(source, node)
        match self._index.lookup(source.unit.path, name) if (name := dotted(node)) else ():
            case [VariableSymbol(path, own)] if len(self._index.codebase.units(path, own)) == 1:
                other = self._inference.source(self._index.codebase.units(path, own)[0])
                match other.module.body:
                    case [ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value)]:
                        return other, value
        return source, node


def verbs(words: Iterable[str]) -> tuple[str, ...]:
    """The HTTP methods among names such as `get`, `add_get` and `GET`."""
    endings = (word.lower().rpartition("_")[2] for word in words)
    return tuple(each.upper() for each in endings if each in _VERBS)


@lru_cache(maxsize=8)
@lru_cache(maxsize=8)
def _signs_of_routes(table: Table) -> tuple[set[str], re.Pattern[str]]:
    """The starts of the calls that may register a route, and a pattern for such decorators."""
    names: dict[bool, set[str]] = {True: set(), False: set()}
    for row in table.every(RouteRow):
        names[bool(row.handler)].update(name.rpartition(".")[2][:-1] for name in row.names)
    return names[True], re.compile(rf"@[\w.]*(?:{'|'.join(map(re.escape, sorted(names[False])))})")


def _argument(call: ast.Call, where: Sequence[Where]) -> ast.expr | None:
    places = (argument(call, w) if isinstance(w, str) else argument(call, "", w) for w in where)
    return next(filter(None, places), None)


def _title(decorator: ast.expr) -> str:
    return dotted(decorator.func if isinstance(decorator, ast.Call) else decorator) or UNKNOWN


def _symbol(source: UnitSource, function: Function | ast.Lambda) -> FunctionSymbol:
    is_whole_unit = bool(source.unit.name) and source.function(function) is None
    position = None if is_whole_unit else _location(source, function)[1:3]
    return FunctionSymbol(source.unit, position)


def _location(source: UnitSource, node: ast.expr | ast.stmt) -> Location:
    first = source.text.count("\n") - source.unit.text.count("\n") + 1
    end = (node.end_lineno or 0) - first, node.end_col_offset or 0
    return Location(source.unit, node.lineno - first, node.col_offset, *end)

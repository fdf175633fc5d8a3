"""A backward slice from a finding's sink: which expressions carry its data, across calls and files.

A trace names only a few steps of one flow. The slice fills in the rest from the syntax, and so may
take in too much. It only places a fix: whether that works is for the verifier to say.
"""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache

from wellform.python.repairs.trace import Place, Trace
from wellform.python.semantics.calls import (
    argument,
    decorators,
    dotted,
    last_name,
    method_call,
    string,
)
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import always_before, assigned, reaching
from wellform.python.semantics.scopes import Comprehension, Function, position
from wellform.python.semantics.source import UnsureError

Value = Place[ast.expr]

_GIVES_NO_TEXT = r"int|float|len|bool|hexdigest|uuid\d|UUID"
_ADDS = frozenset({"append", "extend", "insert", "add", "update", "write"})
_UNPACKS = ast.Tuple | ast.List | ast.Starred


class Carriers:
    def __init__(self, trace: Trace, sanitizers: str = "") -> None:
        """`sanitizers` is a pattern for the names of functions that stop the data."""
        self._stops = re.compile("|".join(filter(None, [_GIVES_NO_TEXT, sanitizers])))
        steps = [Place(file, _unwrapped(node)) for file, node in trace.steps()]
        self._calls = [Place(file, node) for file, node in steps if isinstance(node, ast.Call)]
        self.calls = list(self._calls)
        """The calls that the trace names, from the source to the sink."""
        around = ((file, n if isinstance(n, Function) else file.function(n)) for file, n in steps)
        self._functions = [Place(file, function) for file, function in around if function]
        self._sources = {node for _, node in steps[:1]} | set(_source_nodes(trace))
        first = trace.finding.trace[0].message if trace.finding.trace else ""
        self._spellings = set(re.findall(r"`(\w+\.[\w.]+)`", first))
        self._verdicts: dict[Value, bool] = {}
        self.givers, self.parts = cache(self._givers), cache(self._parts)

    def is_tainted(self, value: Value) -> bool:
        if value not in self._verdicts:
            seen = []
            for each in _closure(value, self._undecided_parts):
                if self._verdicts.get(each) or self._is_source(each):
                    self._verdicts[value] = True
                    return True
                seen.append(each)
            self._verdicts |= dict.fromkeys(seen, False)
        return self._verdicts[value]

    def _undecided_parts(self, value: Value) -> list[Value]:
        return [] if value in self._verdicts else self.parts(value)

    def _is_source(self, value: Value) -> bool:
        """Before Python 3.12, a source in an f-string may be known only by its spelling."""
        source, node = value
        bindings = source.once(_bindings, node) if isinstance(node, ast.Name) else []
        return not self._sources.isdisjoint([node, *bindings]) or dotted(node) in self._spellings

    def tainted(self, source: ProjectFile, nodes: Iterable[ast.expr | None]) -> list[Value]:
        values = (Place(source, node) for node in nodes if node)
        return list(filter(self.is_tainted, values))

    def slice(self, value: Value) -> list[Value]:
        """`value`, and all that it may be computed from."""
        return list(_closure(value, self.parts))

    def values(self, value: Value) -> list[Value]:
        """The expressions whose result `value` may be, or have appended to it."""
        return [each for each in self.aliases(value) if not self.givers(each)]

    def aliases(self, value: Value) -> list[Value]:
        """Those, and the expressions that hand them on, nearest first."""
        return list(_closure(value, self.givers))

    def _givers(self, value: Value) -> list[Value]:
        """One step back, where a value is only handed on: by a name, a choice or a `return`."""
        source, node = value
        match node:
            case ast.Name():
                return [
                    each for b in source.once(_bindings, node) for each in self._given(source, b)
                ]
            case ast.IfExp(_, first, second):
                return [Place(source, first), Place(source, second)]
            case ast.BoolOp(_, options):
                return [Place(source, each) for each in options]
            case ast.Await(inner) | ast.NamedExpr(_, inner):
                return [Place(source, inner)]
            case ast.Attribute(ast.Name("self")):
                return [Place(source, each) for each in _stored(source, node)]
            case ast.Call(function) if not self._stops.fullmatch(last_name(function)):
                return list(self._returned(Place(source, node)))
        return []

    def _parts(self, value: Value) -> list[Value]:
        """One step back, through anything that computes with a value."""
        source, node = value
        inner: Iterable[ast.AST | None] = ast.iter_child_nodes(node)
        match node:
            case ast.Call(function) if self._stops.fullmatch(last_name(function)):
                return []
            case ast.Compare():
                return []
            case ast.Call(function, arguments, keywords):
                inner = [function, *arguments, *(each.value for each in keywords)]
            case ast.Subscript(owner):
                inner = [owner]
            case ast.Name():
                holders = (
                    n for each in source.once(_bindings, node) for n in self._holders(source, each)
                )
                inner = [*holders, *added(source, node)]
            case _ if givers := self.givers(value):
                return givers
            case _ if isinstance(node, Comprehension):
                inner = [getattr(node, "elt", None) or getattr(node, "value", None)]
        own = (Place(source, each) for each in inner if isinstance(each, ast.expr))
        return list(dict.fromkeys([*self.givers(value), *own]))

    def _given(self, source: ProjectFile, binding: ast.AST) -> Iterator[Value]:
        outer = source.parent(binding)
        if isinstance(binding, ast.arg) and binding not in self._sources:
            yield from self._arguments(source, binding)
        elif isinstance(outer, ast.AugAssign):
            yield Place(source, outer.value)
        elif not isinstance(outer, ast.withitem) and (value := assigned(source, binding)):
            yield Place(source, value)

    def _holders(self, source: ProjectFile, binding: ast.AST) -> Iterator[ast.AST | None]:
        """What a binding takes its value out of: a loop's items, or what a handler catches."""
        if isinstance(binding, ast.ExceptHandler):
            tried = (
                n for each in getattr(source.parent(binding), "body", ()) for n in ast.walk(each)
            )
            for node in tried:
                if isinstance(node, ast.Raise) or Place(source, node) in self.calls:
                    yield getattr(node, "exc", node)
            yield binding.type
        elif isinstance(binding, ast.Name):
            giver = next(n for n in source.ancestors(binding) if not isinstance(n, _UNPACKS))
            yield from (getattr(giver, name, None) for name in ("value", "iter", "context_expr"))

    def _arguments(self, source: ProjectFile, parameter: ast.arg) -> Iterator[Value]:
        """What is passed for it by the calls on the trace, and by those in its own file."""
        function = source.parent(source.parent(parameter))
        if not isinstance(function, Function):
            return
        owner, listed = source.parent(function), [*function.args.posonlyargs, *function.args.args]
        name = function.name
        if isinstance(owner, ast.ClassDef) and "staticmethod" not in decorators(function):
            listed, name = listed[1:], owner.name if name == "__init__" else name
        index = listed.index(parameter) if parameter in listed else None
        near = (Place(source, call) for call in source.once(_calls_by_name).get(name, ()))
        for file, made in dict.fromkeys([*self._calls, *near]):
            if call := made if last_name(made.func) == name else _deferred(made, name):
                spread = (each.value for each in call.keywords if each.arg is None)
                if given := argument(call, parameter.arg, index) or next(spread, None):
                    yield Place(file, given)

    def _returned(self, place: Place[ast.Call]) -> Iterator[Value]:
        source, call = place
        known = [each for each in self._functions if each.node.name == last_name(call.func)]
        own = _own_function(source, call.func)
        for file, function in [Place(source, own)] if own else known[:1]:
            if file is source and function in source.ancestors(call):
                continue  # such as `super().get()` in `get`
            if place not in self._calls:
                self._calls.append(place)
            returns = (each for each in file.every(ast.Return) if file.function(each) is function)
            yield from (Place(file, each.value) for each in returns if each.value)


def sink_nodes(trace: Trace) -> list[Place[ast.AST]]:
    """Each is an expression or an assignment. The repeats that a finding stands for count too."""
    repeats = (trace.source.flagged(span, ast.AST) for span in trace.finding.repeats)
    found = [*trace.sinks(ast.AST), *(Place(trace.source, node) for node in repeats if node)]
    return list(dict.fromkeys(Place(source, _unwrapped(node)) for source, node in found))


def added(source: ProjectFile, name: ast.Name) -> Iterator[ast.expr]:
    """What is put into the container that a variable holds."""
    for read in source.scopes.variable(name.id, name).reads:
        call, outer = method_call(source, read), source.parent(read)
        if call and last_name(call.func) in _ADDS:
            yield from call.args[-1:]
        elif isinstance(outer, ast.Subscript) and isinstance(outer.ctx, ast.Store):
            yield from filter(None, [assigned(source, outer)])


def _closure(start: Value, steps: Callable[[Value], list[Value]]) -> Iterator[Value]:
    found, agenda = {start}, [start]
    for value in agenda:
        yield value
        new = [each for each in steps(value) if each not in found]
        found.update(new)
        agenda += new


def _source_nodes(trace: Trace) -> Iterator[ast.AST]:
    for step in trace.finding.sources:
        with suppress(UnsureError):
            if node := trace.source.file(step.path).flagged(step.span, ast.AST):
                yield _unwrapped(node)


def _unwrapped(node: ast.AST) -> ast.AST:
    """A call that is a statement has the same place as that."""
    return node.value if isinstance(node, ast.Expr) else node


def _deferred(call: ast.Call, name: str) -> ast.Call | None:
    """The call of a function that `call` hands to a thread, a pool or the like."""
    if last_name(argument(call, "target") or call) == name:
        given, named = argument(call, "args"), argument(call, "kwargs")
        keys = map(string, getattr(named, "keys", ()))
        keywords = list(map(ast.keyword, keys, getattr(named, "values", ())))
        return ast.Call(call.func, getattr(given, "elts", []), keywords)
    at = next((index for index, each in enumerate(call.args) if last_name(each) == name), None)
    return None if at is None else ast.Call(call.func, call.args[at + 1 :], call.keywords)


def _bindings(source: ProjectFile, read: ast.Name) -> list[ast.AST]:
    """Those that may reach `read`: back to the last that always does, and more in a loop."""
    variable = source.scopes.variable(read.id, read)
    if variable.scope not in (source.function(read) or source.module, source.scopes.scope(read)):
        return variable.bindings
    loops = {n for n in source.ancestors(read) if isinstance(n, ast.For | ast.AsyncFor | ast.While)}
    found: list[ast.AST] = []
    for binding in reversed(variable.bindings):
        statement = source.statement(binding)
        is_being_set = statement is source.statement(read) and assigned(source, binding)
        is_earlier = position(binding) < position(read) and not is_being_set
        if is_earlier or isinstance(variable.scope, Comprehension):
            found.append(binding)
            if always_before(source, binding, read) and not isinstance(statement, ast.AugAssign):
                break
        elif not loops.isdisjoint(source.ancestors(binding)):
            found.append(binding)
    return found[::-1]


def _stored(source: ProjectFile, read: ast.Attribute) -> Iterator[ast.expr]:
    """What the class's methods assign to this attribute of `self`."""
    owner = next((n for n in source.ancestors(read) if isinstance(n, ast.ClassDef)), None)
    for target in source.once(_stores_by_name).get(dotted(read), ()):
        if owner and owner in source.ancestors(target) and (value := assigned(source, target)):
            yield value


def _own_function(source: ProjectFile, callee: ast.expr) -> Function | None:
    found: ast.AST | None = None
    match callee:
        case ast.Name():
            found = reaching(source, callee)
        case ast.Attribute(ast.Name("self" | "cls"), name):
            classes = (n.body for n in source.ancestors(callee) if isinstance(n, ast.ClassDef))
            found = next((n for n in next(classes, ()) if getattr(n, "name", "") == name), None)
    return found if isinstance(found, Function) else None


def _calls_by_name(source: ProjectFile) -> dict[str, list[ast.Call]]:
    calls: dict[str, list[ast.Call]] = {}
    for call in source.every(ast.Call):
        calls.setdefault(last_name(call.func), []).append(call)
    return calls


def _stores_by_name(source: ProjectFile) -> dict[str, list[ast.Attribute]]:
    stores: dict[str, list[ast.Attribute]] = {}
    for target in source.every(ast.Attribute):
        if isinstance(target.ctx, ast.Store):
            stores.setdefault(dotted(target), []).append(target)
    return stores

"""Judges decorators, dependencies, mixins and functions' bodies by how they treat the caller.

The project's own code counts by what it does. Only what cannot be read counts by its name.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from wellform.python.analyzers.web import identity
from wellform.python.analyzers.web.reader import Reader, location
from wellform.python.analyzers.web.signs import (
    DOINGS,
    LEVELS,
    RIGHTS,
    Sign,
    by_library,
    by_name,
    combined,
    words,
)
from wellform.python.semantics.calls import argument, defaults, is_constant, last_name, string
from wellform.python.semantics.index.symbols import ClassSymbol, FunctionSymbol, Symbol
from wellform.python.semantics.index.units import Location
from wellform.python.semantics.inference import UnitSource
from wellform.python.semantics.scopes import Function
from wellform.python.syntax.grammar import walk

DEPTH = 3
"""How many calls and dependencies deep a guard is looked for."""
_MOST_NESTED = 8
LISTS = ("dependencies", "decorators", "method_decorators", "permission_classes", "auth")
"""The keywords and the attributes of classes that hold guards."""
_CARRIERS = frozenset({"Depends", "Security", "method_decorator", "permission_classes", "partial"})
_INJECTS = ("Depends", "Security")
_GATES = (
    *("__call__", "__init__", "dispatch", "dispatch_request", "initial", "setup", "prepare"),
    *("process_request", "process_view", "before_request", "check_permissions", "as_view"),
)
"""The methods that run before a view's handler."""
_VOTES = ("has_permission", "has_object_permission", "test_func", "is_accessible")
"""Those whose result the framework turns into a refusal."""
_REFUSES = re.compile(r"abort|\w*(?:unauthori[sz]ed|forbid|denied|deny|no_permission)\w*", re.I)
_ONLY_SHOWS = re.compile(r"render\w*|print|flash|log|debug|info|warning|error|exception")
_SEES_A_RECORD = re.compile(
    r"kw\w*(?:\.get|\.pop|\[)|view_args|path_params|resolver_match|get_object|self\.object"
    r"|def \w+\([^)]*\b(?:\w+_id|id|pk|slug|obj)\b"
)
_OF_THE_CALLER = Sign.ASKS | Sign.USES | Sign.RIGHTS | Sign.COOKIE | Sign.TOKEN


class Role(Enum):
    """How a function is run, which decides what counts as a refusal and which calls are read."""

    GATE = auto()
    """A view, a decorator or a hook: what it returns is the answer."""
    HELPER = auto()
    """A dependency or a called function, which must raise to stop the request."""
    SUSPECT = auto()
    """A view that seems to lack a guard, so that all its calls are worth following."""


class Guard(NamedTuple):
    signs: Sign
    location: Location
    title: str = ""
    """Empty for a check that is written out in the body."""
    is_in_body: bool = False


def guard(reader: Reader, source: UnitSource, node: ast.expr, depth: int = DEPTH) -> Guard:
    """What a decorator, a dependency, a permission class or a list of them does."""
    lists = [each.value for each in getattr(node, "keywords", ()) if each.arg in LISTS]
    named = (last_name(each) for part in lists or [node] for each in walk(part))
    titles = [n for n in named if n and n not in _CARRIERS and n != "Annotated"]
    title = max(titles, key=lambda each: (by_name(each) & LEVELS).value, default="")
    return Guard(_of_expression(reader, source, node, depth), location(source, node), title)


def of_symbol(reader: Reader, symbol: Symbol, depth: int = DEPTH, role: Role = Role.GATE) -> Sign:
    match symbol:
        case str():
            known = by_library(symbol)
            return by_name(symbol.rpartition(".")[2]) if known is None else known
        case FunctionSymbol(unit) if depth > 0:
            return reader.remembered(unit.path, _of_function, symbol, depth - 1, role)
        case ClassSymbol(path) if depth > 0:
            found = reader.remembered(path, of_class, symbol, depth - 1)
            return combined(each.signs for each in found)
    return Sign.NONE


def of_class(reader: Reader, view: ClassSymbol, depth: int = DEPTH) -> tuple[Guard, ...]:
    """What holds for all the handlers of a view, or what a class does as a guard."""
    found = list[Guard]()
    for owner in reader.index.classes(view):
        headers = (u for u in reader.codebase.units(owner.path, owner.name) if u.is_class)
        for source in map(reader.source, headers):
            header = source.every(ast.ClassDef)[0]
            bases = [each for each in header.bases if not reader.class_of(source, each)]
            found += (guard(reader, source, n, depth) for n in (*header.decorator_list, *bases))
    for code in filter(None, (reader.attribute(view, name) for name in LISTS)):
        found.append(guard(reader, *code, depth))
    for source, _, statement in reader.body(view):
        parts = (getattr(statement, each, None) for each in ("annotation", "value"))
        found += (guard(reader, source, n, depth) for n in parts if n and _injects(n))
    for method in reader.methods(view, *_GATES, *_VOTES, "get_permissions"):
        signs = of_symbol(reader, method, depth + 1) & ~DOINGS
        if method.unit.name not in _GATES:
            signs |= Sign.ASKS | (LEVELS if Sign.RIGHTS in signs else Sign.LOGIN)
            signs |= Sign.NONE if method.unit.name == "has_permission" else Sign.USES
        source, node = reader.function(method)
        found += [Guard(signs, location(source, node), method.unit.owner)] if node else []
    return tuple(each for each in found if each.signs)


class Conduct:
    """How one function treats its caller."""

    def __init__(
        self, reader: Reader, source: UnitSource, function: Function, depth: int, role: Role
    ) -> None:
        self._reader, self._source, self._function = reader, source, function
        self._depth, self._role = depth, role
        self.nodes = [node for statement in function.body for node in walk(statement)]
        self.guards = [guard(reader, source, each, depth) for each in function.decorator_list]
        self._names: dict[str, Sign] = {}
        """The variables that hold the caller, or something that was made from them."""
        self._read_parameters()
        self._asking = {node: signs for node in self.nodes if (signs := self._asks(node))}
        self._read_assignments()
        self._only_for_login = set[ast.AST]()
        self.guards += self._checks()

    @property
    def signs(self) -> Sign:
        return self.mentioned(self.nodes) | combined(each.signs for each in self.guards)

    @property
    def use(self) -> Sign:
        return Sign.USES if any(map(self._is_use, self.nodes)) else Sign.NONE

    def mentioned(self, nodes: Iterable[ast.AST]) -> Sign:
        """What these nodes ask about the caller."""
        if not (self._asking or self._names):
            return Sign.NONE
        nodes = list(nodes)
        signs = combined(filter(None, map(self._held_by, nodes))) & _OF_THE_CALLER
        about = (words(last_name(each) or string(each) or "") for each in nodes)
        return signs | Sign.RIGHTS if signs and any(map(RIGHTS.search, about)) else signs

    def _held_by(self, node: ast.AST) -> Sign | None:
        is_read = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        return self._asking.get(node) or (self._names.get(last_name(node)) if is_read else None)

    def _read_parameters(self) -> None:
        signature = self._function.args
        given = dict(defaults(signature))
        for each in (*signature.args, *signature.kwonlyargs):
            parts = filter(None, (each.annotation, given.get(each)))
            injected = (n for n in parts if _injects(self._reader.value(self._source, n).node))
            found = [guard(self._reader, self._source, node, self._depth) for node in injected]
            self.guards += found
            signs = combined(one.signs for one in found) | identity.asks(
                ast.Name(each.arg, ast.Load())
            )
            if identity.is_credential(each.arg) or each.arg == "authorization":
                signs |= Sign.ASKS | Sign.TOKEN
            if signs & (Sign.ASKS | Sign.LOGIN):
                self._names[each.arg] = signs & ~(Sign.USES | Sign.RIGHTS) | Sign.ASKS

    def _asks(self, node: ast.AST) -> Sign:
        own = identity.asks(node)
        if isinstance(node, Function):  # a decorator's wrapper may have guards of its own
            inner = (guard(self._reader, self._source, n, self._depth) for n in node.decorator_list)
            self.guards += inner
        if not isinstance(node, ast.Call) or _ONLY_SHOWS.fullmatch(name := last_name(node.func)):
            return own
        if name in _INJECTS:
            self.guards.append(guard(self._reader, self._source, node, self._depth))
        if Sign.LOGIN in by_name(name) or name == "as_view":
            own |= Sign.ASKS | by_name(name) & Sign.RIGHTS
        is_handed_request = any(map(identity.is_request, node.args))
        if not (by_name(name) or is_handed_request or self._role is Role.SUSPECT):
            return own
        is_used = not isinstance(self._source.parent(node), ast.Expr | ast.Await | ast.Return)
        for each in self._reader.meanings(self._source, node.func):
            if isinstance(each, FunctionSymbol):
                # What a factory of decorators returns is run as a decorator.
                is_gate = isinstance(self._source.parent(node), ast.Return)
                role = Role.GATE if is_gate else Role.HELPER
                signs = of_symbol(self._reader, each, self._depth, role)
                if is_handed_request and each.unit.text.startswith("@"):
                    signs &= ~Sign.COOKIE  # another view, which may serve this caller another way
            elif isinstance(each, str) and (signs := of_symbol(self._reader, each)) & Sign.LOGIN:
                signs = signs & ~LEVELS | Sign.ASKS if is_used else signs
            else:
                continue
            if signs & LEVELS:
                kept = signs & (LEVELS | Sign.COOKIE | Sign.TOKEN) | Sign.ASKS
                self.guards.append(Guard(kept, location(self._source, node), name, True))
            own |= signs & _OF_THE_CALLER
        return own

    def _read_assignments(self) -> None:
        for node in self.nodes if self._asking or self._names else ():
            if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
                signs = self.mentioned(walk(node.value)) & ~Sign.USES
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                names = (n for each in targets for n in getattr(each, "elts", [each]))
                self._names |= {n.id: signs for n in names if signs and isinstance(n, ast.Name)}

    def _checks(self) -> Iterator[Guard]:
        """The statements that refuse the request, depending on the caller."""
        for node in self.nodes if self._asking or self._names else ():
            match node:
                case ast.If(test, body, otherwise) if self._refuses([*body, *otherwise]):
                    tested = walk(test)
                case ast.Assert(test):
                    tested = walk(test)
                case ast.Try(body, handlers) if self._refuses(handlers):
                    inside = (each for statement in body for each in walk(statement))
                    tested = [n for n in inside if Sign.TOKEN in self._asking.get(n, Sign.NONE)]
                case _:
                    continue
            if signs := self.mentioned(tested):
                level = LEVELS if Sign.RIGHTS in signs else Sign.LOGIN
                if not any(map(self._compares, tested)) and level is Sign.LOGIN:
                    self._only_for_login.update(tested)
                yield Guard(
                    signs | level,
                    location(self._source, getattr(node, "test", node)),
                    is_in_body=True,
                )

    def _refuses(self, block: Iterable[ast.AST]) -> bool:
        for node in (each for statement in block for each in walk(statement)):
            if isinstance(node, ast.Return) and self._role is not Role.HELPER:
                return True
            if isinstance(node, ast.Raise) or _REFUSES.fullmatch(last_name(node)):
                return True
        return False

    def _compares(self, node: ast.AST) -> bool:
        """Whether it sets the caller against something else, as a check of ownership does."""
        if isinstance(node, ast.Compare):
            parts = [node.left, *node.comparators]
        elif isinstance(node, ast.Call) and node not in self._asking:
            parts = [*node.args, *([node.func] if node.args else [])]
        else:
            return False
        return sum(not isinstance(each, ast.Constant) for each in parts) > 1

    def _is_use(self, node: ast.AST) -> bool:
        """Giving the caller a name, logging them or testing for a login is none."""
        if not self._held_by(node) or node in self._only_for_login:
            return False
        if isinstance(node, ast.Call) and isinstance(self._source.parent(node), ast.Expr):
            return bool(node.keywords) or not all(map(identity.is_request, node.args))
        statement = self._source.statement(node)
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            given = {each.arg for each in self._function.args.args} - {"self", "request", "db"}
            return any(last_name(n) in given - self._names.keys() for n in walk(statement.value))
        calls = (n for n in self._source.ancestors(node) if isinstance(n, ast.Call))
        return not any(_ONLY_SHOWS.fullmatch(last_name(each.func)) for each in calls)


def _of_function(reader: Reader, symbol: FunctionSymbol, depth: int, role: Role) -> Sign:
    source, function = reader.function(symbol)
    if function is None:
        return Sign.NONE
    conduct = Conduct(reader, source, function, depth, role)
    # Any other use of the caller is only part of finding out who they are.
    return conduct.signs | conduct.use if _SEES_A_RECORD.search(symbol.unit.text) else conduct.signs


def _of_expression(
    reader: Reader,
    source: UnitSource,
    node: ast.expr,
    depth: int,
    role: Role = Role.GATE,
    around: tuple[ast.expr, ...] = (),
) -> Sign:
    """`around` has the expressions that it is part of, since a variable may name itself."""
    guess = by_name(last_name(node))
    source, node = reader.value(source, node)

    def of_all(nodes: Iterable[ast.expr], role: Role = role) -> Sign:
        outer = (*around, node)
        return combined(_of_expression(reader, source, n, depth, role, outer) for n in nodes)

    match node:
        case _ if node in around or len(around) > _MOST_NESTED:
            return guess
        case ast.List([]) | ast.Tuple([]):
            return Sign.OPEN
        case ast.List(items) | ast.Tuple(items) | ast.Dict(values=items):
            return of_all(items)
        case ast.BinOp(left, _, right):
            return of_all([left, right])
        case ast.Subscript(form, ast.Tuple([kind, *marks])) if last_name(form) == "Annotated":
            return of_all(marks) or of_symbol(reader, reader.origin(source, kind)) & Sign.TOKEN
        case ast.Subscript(generic):
            return of_all([generic])
        case ast.Call(function, given) if (name := last_name(function)) in _CARRIERS:
            given = given or [each.value for each in node.keywords][:1]
            signs = of_all(given[:1], Role.HELPER if name in _INJECTS else role)
            return signs | LEVELS if name == "Security" and argument(node, "scopes") else signs
        case ast.Call(function):
            listed = of_all(each.value for each in node.keywords if each.arg in LISTS)
            signs = of_all([function], Role.GATE)
            signs |= LEVELS if Sign.LOGIN in signs and _names_rights(node) else Sign.NONE
            is_optional = is_constant(argument(node, "optional"), True)
            if is_optional or is_constant(argument(node, "auto_error"), False):
                return signs & ~LEVELS | Sign.ASKS
            return signs | (listed if listed & LEVELS else listed & ~Sign.OPEN)
        case ast.Name() | ast.Attribute():
            meanings = reader.meanings(source, node)
            signs = combined(of_symbol(reader, each, depth, role) for each in meanings)
            is_known = any(isinstance(m, str) and by_library(m) is not None for m in meanings)
            if is_known:
                return signs
            if signs & Sign.LOGIN:
                return signs | guess & (LEVELS | Sign.OPEN)
            # A dependency that was read and raises nothing lets anyone through, whatever its name.
            is_read = role is Role.HELPER and Sign.ASKS in signs
            return signs if is_read else signs | guess
    return Sign.NONE


def _names_rights(call: ast.Call) -> bool:
    """As in `login_required(role="admin")`."""
    names = (each.arg or "" for each in call.keywords)
    return any(RIGHTS.search(words(n)) for n in (*names, *filter(None, map(string, call.args))))


def _injects(node: ast.AST) -> bool:
    return any(isinstance(n, ast.Call) and last_name(n.func) in _INJECTS for n in walk(node))

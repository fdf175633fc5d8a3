"""What an expression may be, inferred from reaching definitions, annotations and the index."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, replace

from wellform.python.semantics.calls import decorators, defaults, dotted, is_constant, last_name
from wellform.python.semantics.index.annotations import alternatives
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import (
    UNKNOWN,
    ClassSymbol,
    FunctionSymbol,
    Instance,
    ModuleSymbol,
    Symbol,
    VariableSymbol,
)
from wellform.python.semantics.index.units import Unit, qualified
from wellform.python.semantics.installed import is_standard
from wellform.python.semantics.reaching import assigned, reaching_at
from wellform.python.semantics.scopes import Function
from wellform.python.semantics.source import Source

OWN = "<own>"
"""Something of the project's own code, about which no more is known."""

PLAIN_DECORATORS = frozenset(
    {"abstractmethod", "cache", "classmethod", "dataclass", "deprecated", "final", "lru_cache"}
    | {"overload", "override", "runtime_checkable", "staticmethod", "total_ordering", "unique"}
)
"""They change neither what a function takes and returns, nor the attributes of a class."""
_PROPERTIES = frozenset({"property", "cached_property"})
_MANAGERS = frozenset({"contextmanager", "asynccontextmanager"})
_DISPLAYS = {ast.List: "list", ast.ListComp: "list", ast.Dict: "dict", ast.DictComp: "dict"}
_DISPLAYS |= {ast.Set: "set", ast.SetComp: "set", ast.Tuple: "tuple", ast.JoinedStr: "str"}
_MAX_VALUES, _MAX_DEPTH, _MAX_STEPS = 12, 60, 2000


class UnitSource(Source):
    """One unit, parsed alone. The index says what its free names mean."""

    def __init__(self, unit: Unit) -> None:
        super().__init__(unit.program)
        self.unit = unit


@dataclass(frozen=True)
class Callee:
    source: Source
    node: Function
    receiver: ClassSymbol | Instance | None = None
    """What a method was read from."""


@dataclass(frozen=True)
class _Pending:
    """A coroutine or a context manager, with what `await` or `with` gets from it."""

    result: "Inferred"


Inferred = ModuleSymbol | ClassSymbol | Instance | Callee | _Pending | str
"""A string spells the way from a library, as `sqlite3.connect()`, or from `UNKNOWN` or `OWN`."""


class Inference:
    """Serves one question. `None` is never among the values, as it only holds a place."""

    def __init__(self, index: Index, *, with_subclasses: bool = False) -> None:
        self._index, self._codebase, self._with_subclasses = index, index.codebase, with_subclasses
        self._known: dict[ast.AST, set[Inferred]] = {}
        self._depth = 0
        self.met_none = False
        self.met_own_code = False
        """Whether the trail led by name to a class of the project, or into another file."""

    def of(self, source: Source, node: ast.AST) -> set[Inferred]:
        """The values of an expression, or those that a binding gives. A cycle adds none."""
        if self._depth > _MAX_DEPTH or len(self._known) > _MAX_STEPS:
            return {UNKNOWN}
        if node not in self._known:
            self._known[node] = set()
            self._depth += 1
            found = self._infer(source, node)
            self._depth -= 1
            self._known[node] = found if len(found) <= _MAX_VALUES else {UNKNOWN}
        return self._known[node]

    def named(self, source: Source, name: str, at: ast.AST) -> set[Inferred]:
        """The values that a dotted name would have at a node."""
        first, *attributes = name.split(".")
        found = self._variable(source, first, at) if first else self._meant([])
        for attribute in attributes:
            found = self.attribute(found, attribute)
        return found

    def source(self, unit: Unit) -> UnitSource:
        trees = self._codebase.project.trees
        source: UnitSource | None = trees.recall(unit)
        if source is None:
            trees.keep(unit, source := UnitSource(unit), 3000 + 100 * len(unit.text))
        return source

    def _infer(self, source: Source, node: ast.AST) -> set[Inferred]:
        match node:
            case ast.Constant(None):
                self.met_none = True
                return set()
            case ast.Name(name, ast.Load()):
                return self._variable(source, name, node)
            case ast.Attribute(owner, name, ast.Load()):
                owners = self.of(source, owner)
                stored = self._stored_nearby(source, node) if _are_names(owners) else None
                return stored or self.attribute(owners, name)
            case ast.Name() | ast.Attribute():
                return self._assigned(source, node)
            case ast.Call(function, [inner]) if self.of(source, function) == {"contextlib.closing"}:
                return self.of(source, inner)
            case ast.Call(function):
                return self._called(self.of(source, function))
            case ast.Subscript(value):
                return {f"{v}[]" if isinstance(v, str) else UNKNOWN for v in self.of(source, value)}
            case ast.Await(value):
                return {v.result if isinstance(v, _Pending) else v for v in self.of(source, value)}
            case ast.NamedExpr(value=value):
                return self.of(source, value)
            case ast.IfExp(_, first, second):
                return self.of(source, first) | self.of(source, second)
            case ast.alias() if isinstance(
                line := source.parent(node), ast.Import | ast.ImportFrom
            ):
                return self._meant(self._index.imported(self._unit(source).path, line, node))
            case ast.arg():
                return self._parameter(source, node)
            case ast.ClassDef():
                return self._meant([self._class(source, node) or OWN])
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return {Callee(source, node)}
            case ast.Constant(str() | bytes() | int() | float() as literal) | ast.UnaryOp(
                ast.USub(), ast.Constant(int() | float() as literal)
            ):
                return self._builtin(type(literal).__name__)
        return self._builtin(_DISPLAYS.get(type(node), ""))

    def _variable(self, source: Source, name: str, at: ast.AST) -> set[Inferred]:
        variable, unit = source.scopes.variable(name, at), self._unit(source)
        is_free = variable.scope is source.module and isinstance(source, UnitSource)
        if variable.bindings and not is_free:
            only = reaching_at(source, name, at)
            return self._any(source, [only] if only else variable.bindings)
        if not (is_free or source.scopes.bindings("*")):  # no need to cut the file into units
            return self._meant(self._index.builtin(name))
        in_class = unit.owner and source.scopes.scope(at) is source.module
        own = self._index.bound(unit.path, qualified(unit.owner, name)) if in_class else ()
        # A method such as `list` does not hide the class that an annotation beside it names.
        own = tuple(each for each in own if not isinstance(each, FunctionSymbol))
        return self._meant(own or self._index.lookup(unit.path, name))

    def _meant(self, symbols: Iterable[Symbol]) -> set[Inferred]:
        for each in (symbols := list(symbols)):
            if not isinstance(each, str):
                path = each.unit.path if isinstance(each, FunctionSymbol) else each.path
                self.met_own_code |= isinstance(each, ClassSymbol) or path != self._codebase.path
        return self.values(symbols) if symbols else {UNKNOWN}

    def values(self, symbols: Iterable[Symbol]) -> set[Inferred]:
        """What the index's symbols stand for. A variable gives all that is assigned to it."""
        found = set[Inferred]()
        for symbol in symbols:
            match symbol:
                case FunctionSymbol(unit):
                    source = self.source(unit)
                    node = next(n for n in ast.walk(source.module) if isinstance(n, Function))
                    found.add(Callee(source, node))
                case VariableSymbol(path, name):
                    units = self._codebase.units
                    for source in map(self.source, (*units(path, name), *units(path, f"{name}="))):
                        variable = source.scopes.variable(name.rpartition(".")[2], source.module)
                        found |= self._any(source, variable.bindings)
                case _:
                    found.add(symbol)
        return found

    def _assigned(self, source: Source, target: ast.expr) -> set[Inferred]:
        statement, value = source.parent(target), assigned(source, target)
        if isinstance(statement, ast.AnnAssign):
            declared = self._declared(source, statement.annotation)
            # Nothing checks `id: int = request.args["id"]`, so a built-in type proves nothing.
            is_doubtful = any(str(each).startswith(("builtins.", UNKNOWN)) for each in declared)
            if value is None or not is_doubtful:
                self.met_none |= is_constant(value, None)
                return declared
        found: set[Inferred] = self.of(source, value) if value else {UNKNOWN}
        if isinstance(statement, ast.withitem):
            method = "__enter__" if type(source.parent(statement)) is ast.With else "__aenter__"
            objects = {each for each in found if isinstance(each, Instance)}
            found = (found - objects) | self._called(self.attribute(objects, method))
            return {each.result if isinstance(each, _Pending) else each for each in found}
        unit = self._unit(source)
        if not unit.owner or source.scopes.scope(target) is not source.module:
            return found
        # An object in the body of a class may be a descriptor, or become a member of an enum.
        bases = self._index.lineage(ClassSymbol(unit.path, unit.owner))
        may_be_enum = any(isinstance(each, str) or "Enum" in each.name for each in bases)
        classes = (each.of for each in found if isinstance(each, Instance))
        is_replaced = any(may_be_enum or self._index.member(each, "__get__") for each in classes)
        return {OWN} if is_replaced else found

    def _parameter(self, source: Source, node: ast.arg) -> set[Inferred]:
        signature = source.parent(node)
        assert isinstance(signature, ast.arguments)
        function, positional = source.parent(signature), signature.posonlyargs + signature.args
        if isinstance(function, Function) and positional[:1] == [node]:
            owner, marks = self._owner(source, function), decorators(function)
            if owner and "staticmethod" not in marks:
                takes_class = "classmethod" in marks or node.arg == "cls"
                return {owner if takes_class else Instance(owner)}
        if node.annotation is None or node in (signature.vararg, signature.kwarg):
            return {UNKNOWN}
        self.met_none |= is_constant(dict(defaults(signature)).get(node), None)
        return self._declared(source, node.annotation)

    def _declared(self, source: Source, annotation: ast.expr) -> set[Inferred]:
        found = set[Inferred]()
        for option in alternatives(annotation):
            name = dotted(generic := option.value if isinstance(option, ast.Subscript) else option)
            if is_constant(option, None):
                self.met_none = True
            elif last_name(option) in ("Any", "object"):
                found.add(UNKNOWN)
            elif last_name(option) == "LiteralString":
                found |= self._builtin("str")
            elif (classes := self.named(source, name, annotation)) and all(map(_is_alias, classes)):
                found |= self._builtin(last_name(generic).lower())
            else:
                found.update(map(_instance, classes))
        return found

    def attribute(self, owners: Iterable[Inferred], name: str) -> set[Inferred]:
        found = set[Inferred]()
        for owner in owners:
            match owner:
                case str():
                    found.add(f"{owner}.{name}")
                case ModuleSymbol():
                    found |= self._meant(self._index.member(owner, name))
                case ClassSymbol() | Instance():
                    found |= self._member(owner, name)
                case _:
                    found.add(OWN)
        return found

    def _member(self, owner: ClassSymbol | Instance, name: str) -> set[Inferred]:
        """What the class and its relatives define under a name, or store there through `self`."""
        index, of = self._index, owner.of if isinstance(owner, Instance) else owner
        subclasses = index.subclasses(of) if self._with_subclasses else []
        if subclasses is None:
            return {OWN}
        family, found = [of, *subclasses], set[Inferred]()
        symbols = {symbol for each in family for symbol in index.member(each, name)}
        for value in self.values(symbols):
            if isinstance(value, Callee) and self._owner(value.source, value.node):
                value = replace(value, receiver=owner)
                if decorators(value.node) & _PROPERTIES:
                    found |= self._result(value, _PROPERTIES)
                    continue
            found.add(value)
        stores = [
            (source, target)
            for each in {relative for member in family for relative in index.classes(member)}
            for source in map(self.source, self._codebase.units(each.path, f"{each.name}.{name}="))
            for target in source.every(ast.Attribute)
            if target.attr == name and isinstance(target.ctx, ast.Store)
            if not isinstance(source.parent(target), ast.AugAssign)  # it keeps the kind of value
        ]
        found.update(value for store in stores for value in self.of(*store))
        return found if symbols or stores else {f"{UNKNOWN}.{name}"}

    def _stored_nearby(self, source: Source, read: ast.Attribute) -> set[Inferred]:
        """What the function around `g.db` assigns to it."""
        name, function = dotted(read), source.function(read)
        stores = source.once(_attribute_stores).get(name, ()) if function else ()
        return self._any(source, (each for each in stores if source.function(each) is function))

    def _called(self, callees: Iterable[Inferred]) -> set[Inferred]:
        found = set[Inferred]()
        for callee in callees:
            if isinstance(callee, Callee):
                found |= self._result(callee, _MANAGERS)
            elif isinstance(callee, ClassSymbol) and not is_standard(callee.path):
                is_factory = self._codebase.units(callee.path, f"{callee.name}.__new__")
                found.add(OWN if is_factory else Instance(callee))
            else:
                found.add(_instance(callee))
        return found

    def _result(self, callee: Callee, allowed: frozenset[str]) -> set[Inferred]:
        """What a function gives, if it has only plain decorators and `allowed` ones."""
        source, function, marks = callee.source, callee.node, decorators(callee.node)
        returns = [node for node in source.every(ast.Return) if source.function(node) is function]
        yields = [node for node in source.every(ast.Yield) if source.function(node) is function]
        if marks - PLAIN_DECORATORS - allowed or bool(yields) != bool(marks & _MANAGERS):
            return {UNKNOWN}
        owner, receiver = self._owner(source, function), callee.receiver
        if owner and function.returns and last_name(function.returns) == "Self":
            found: set[Inferred] = {Instance(owner)}
        elif function.returns and not yields:
            found = self._declared(source, function.returns)
        else:
            values = [node.value for node in (yields or returns) if node.value]
            found = self._any(source, values) if values else {UNKNOWN}
        if owner and receiver:  # a method that returns `self` keeps the class of its receiver
            own = receiver if isinstance(receiver, Instance) else Instance(receiver)
            found = {own if each == Instance(owner) else each for each in found}
        is_pending = yields or isinstance(function, ast.AsyncFunctionDef)
        return {_Pending(each) for each in found} if is_pending else found

    def _builtin(self, name: str) -> set[Inferred]:
        """An instance of a built-in class, if the index has its stub."""
        found = self._index.builtin(name)
        return {Instance(each) for each in found if isinstance(each, ClassSymbol)} or {UNKNOWN}

    def _any(self, source: Source, nodes: Iterable[ast.AST]) -> set[Inferred]:
        return {value for node in nodes for value in self.of(source, node)}

    def _unit(self, source: Source) -> Unit:
        return source.unit if isinstance(source, UnitSource) else Unit(self._codebase.path, "", "")

    def _owner(self, source: Source, method: Function) -> ClassSymbol | None:
        scope, unit = source.scopes.scope(method), self._unit(source)
        if isinstance(scope, ast.ClassDef):
            return self._class(source, scope)
        return ClassSymbol(unit.path, unit.owner) if unit.owner and scope is source.module else None

    def _class(self, source: Source, node: ast.ClassDef) -> ClassSymbol | None:
        """None for a class inside a function, which the index does not hold."""
        outer = [each.name for each in source.ancestors(node) if isinstance(each, ast.ClassDef)]
        name, unit = ".".join([*reversed(outer), node.name]), self._unit(source)
        return (
            None if source.function(node) else ClassSymbol(unit.path, qualified(unit.owner, name))
        )


def _instance(of: Inferred) -> Inferred:
    if isinstance(of, ClassSymbol):
        return Instance(of)
    return f"{of}()" if isinstance(of, str) else OWN


def _is_alias(value: Inferred) -> bool:
    """Whether it is one of `typing.List` and its like, which the stubs do not spell out."""
    return isinstance(value, Instance) and value.of.name == "_Alias" and is_standard(value.of.path)


def _are_names(values: Iterable[Inferred]) -> bool:
    return all(isinstance(each, str) for each in values)


def _attribute_stores(source: Source) -> dict[str, list[ast.Attribute]]:
    stores: dict[str, list[ast.Attribute]] = {}
    for node in source.every(ast.Attribute):
        if isinstance(node.ctx, ast.Store) and (name := dotted(node)):
            stores.setdefault(name, []).append(node)
    return stores

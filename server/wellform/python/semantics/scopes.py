"""Which variable a name stands for, by Python's rules of scope."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(eq=False)
class Variable:
    scope: ast.AST
    bindings: list[ast.AST] = field(default_factory=list)
    """Names that are assigned or deleted, parameters, import aliases, definitions and captures."""
    reads: list[ast.Name] = field(default_factory=list)
    is_set_elsewhere: bool = False
    """Another scope binds it, through `global` or `nonlocal`."""


class Scopes:
    def __init__(self, module: ast.Module, parents: Mapping[ast.AST, ast.AST]) -> None:
        self._module, self._parents = module, parents
        self._bindings: dict[str, list[ast.AST]] = defaultdict(list)
        self._reads: dict[str, list[ast.Name]] = defaultdict(list)
        self._declared: dict[tuple[str, ast.AST], ast.Global | ast.Nonlocal] = {}
        self._variables: dict[str, dict[ast.AST, Variable]] = {}
        for node in parents:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self._reads[node.id].append(node)
            elif isinstance(node, ast.Global | ast.Nonlocal):
                self._declared |= {(name, self.scope(node)): node for name in node.names}
            elif name := _bound_name(node):
                self._bindings[name].append(node)

    def variable(self, name: str, at: ast.AST) -> Variable:
        """What `name` means at a node. A name that is never bound belongs to the module."""
        if name not in self._variables:
            self._variables[name] = self._resolve(name)
        variables = self._variables[name]
        return variables[self._owner(name, at, variables)]

    def bindings(self, name: str) -> list[ast.AST]:
        """In any scope."""
        return self._bindings.get(name, [])

    def is_used(self, name: str, at: ast.AST) -> bool:
        variable = self.variable(name, at)
        return bool(variable.bindings or variable.reads)

    def scope(self, node: ast.AST) -> ast.AST:
        return next(self._visible(node))

    def _resolve(self, name: str) -> dict[ast.AST, Variable]:
        scopes = {self.scope(binding) for binding in self.bindings(name)}
        owners = {scope for scope in scopes if (name, scope) not in self._declared}
        variables = {scope: Variable(scope) for scope in {*owners, self._module}}
        for binding in sorted(self.bindings(name), key=position):
            variable = variables[self._owner(name, binding, variables)]
            variable.bindings.append(binding)
            variable.is_set_elsewhere |= self.scope(binding) is not variable.scope
        for read in sorted(self._reads.get(name, []), key=position):
            variables[self._owner(name, read, variables)].reads.append(read)
        return variables

    def _owner(self, name: str, at: ast.AST, owners: Mapping[ast.AST, Variable]) -> ast.AST:
        for scope in self._visible(at):
            if isinstance(self._declared.get((name, scope)), ast.Global):
                break
            if scope in owners:
                return scope
        return self._module

    def _visible(self, node: ast.AST) -> Iterator[ast.AST]:
        """The scopes that `node` can see, innermost first."""
        parent = self._parents.get(node)
        is_walrus = isinstance(parent, ast.NamedExpr) and parent.target is node
        path, is_innermost = [node], True
        while parent := self._parents.get(path[-1]):
            if _holds(parent, path) and not (is_walrus and isinstance(parent, Comprehension)):
                if is_innermost or not isinstance(parent, ast.ClassDef):
                    yield parent
                is_innermost = False
            path.append(parent)
        yield self._module


def position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def first_free(stem: str, is_taken: Callable[[str], bool]) -> str:
    """`stem`, `stem_2`, `stem_3` or a later one."""
    names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if not is_taken(name))


def _holds(scope: ast.AST, path: list[ast.AST]) -> bool:
    """Whether `scope` is one, and the node that `path` climbs from is evaluated inside it."""
    if isinstance(scope, Comprehension):
        return scope.generators[0].iter not in path[-2:]
    if isinstance(scope, Function | ast.Lambda | ast.ClassDef):
        is_parameter = isinstance(path[0], ast.arg) and len(path) == 2
        is_body = path[-1] is scope.body or isinstance(path[-1], ast.stmt)
        return is_parameter or is_body
    return False


def _bound_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name) | ast.arg(name) | ast.MatchMapping(rest=name):
            return name
        case ast.alias(name, asname):
            return asname or name.partition(".")[0]
    # Definitions, handlers, captures and type parameters all call it `name`.
    name = getattr(node, "name", None)
    return name if isinstance(name, str) else None

"""The one scope resolver: which variable a name stands for, by Python's rules of scope."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from wellform.python.syntax.grammar import parse, statements

Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Container = ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.SetComp
"""An expression that makes a mutable container."""
_Definition = Function | ast.ClassDef
_HAS_SPECIAL_PARTS = _Definition | Comprehension | ast.Lambda | ast.arg | ast.NamedExpr
_PREDEFINED = frozenset({*dir(builtins), "__class__"})


@dataclass(eq=False)
class Variable:
    scope: ast.AST
    bindings: list[ast.AST] = field(default_factory=list)
    """Names that are assigned or deleted, parameters, import aliases, definitions and captures."""
    reads: list[ast.Name] = field(default_factory=list)
    is_set_elsewhere: bool = False
    """Another scope binds it, through `global` or `nonlocal`."""


class Scopes:
    def __init__(self, module: ast.Module) -> None:
        self._module = module
        self._scopes: dict[ast.AST, ast.AST] = {module: module}
        self._bindings: dict[str, list[ast.AST]] = defaultdict(list)
        self._reads: dict[str, list[ast.Name]] = defaultdict(list)
        self._declared: dict[tuple[str, ast.AST], ast.Global | ast.Nonlocal] = {}
        self._variables: dict[str, dict[ast.AST, Variable]] = {}
        nodes: list[ast.AST] = [module]
        for node in nodes:
            scope = self._scopes[node]
            if isinstance(node, ast.Name):
                named = self._reads if isinstance(node.ctx, ast.Load) else self._bindings
                named[node.id].append(node)
                continue
            if isinstance(node, ast.Global | ast.Nonlocal):
                self._declared |= {(name, scope): node for name in node.names}
            elif name := _bound_name(node):
                self._bindings[name].append(node)
            if isinstance(node, _HAS_SPECIAL_PARTS):
                self._scopes.update(self._special_parts(node, scope))
            for child in ast.iter_child_nodes(node):
                self._scopes.setdefault(child, scope)
                nodes.append(child)

    def variable(self, name: str, at: ast.AST) -> Variable:
        """What `name` means at a node. A name that is never bound belongs to the module."""
        if name not in self._variables:
            self._variables[name] = self._resolve(name)
        variables = self._variables[name]
        return variables[self._owner(name, at, variables)]

    def bindings(self, name: str) -> list[ast.AST]:
        """The bindings of `name` in any scope."""
        return self._bindings.get(name, [])

    def is_used(self, name: str, at: ast.AST) -> bool:
        variable = self.variable(name, at)
        return bool(variable.bindings or variable.reads)

    def scope(self, node: ast.AST) -> ast.AST:
        """The module, definition, lambda or comprehension in which `node` is evaluated or bound."""
        return self._scopes[node]

    def globals(self) -> set[str]:
        """The names that are bound at the top level, or through `global`."""
        names = self._bindings.keys() - {"*"}
        return {name for name in names if self.variable(name, self._module).bindings}

    def undefined(self) -> set[str]:
        """The names that are read at run time, but are neither bound nor built in."""
        postponed = self._postponed_annotations()
        return {
            name
            for name in self._reads.keys() - _PREDEFINED
            if not (variable := self.variable(name, self._module)).bindings
            and not postponed.issuperset(variable.reads)
        }

    def variables_around(self, line: int, depth: int) -> set[str]:
        """The names, imports aside, of the scopes around a new statement at this indentation."""
        # The line may be past the last statement of its block, so the tree's spans do not tell.
        above = (n for n in statements(self._module) if isinstance(n, ast.stmt) and n.lineno < line)
        last = max((n for n in above if n.col_offset < depth), key=position, default=self._module)
        around = [last if isinstance(last, _Definition) else self.scope(last)]
        while around[-1] is not self._module:
            around.append(self.scope(around[-1]))
        bindings = (node for nodes in self._bindings.values() for node in nodes)
        own = (n for n in bindings if self.scope(n) in around and not isinstance(n, ast.alias))
        return set(filter(None, map(_bound_name, own)))

    def _special_parts(self, node: ast.AST, scope: ast.AST) -> dict[ast.AST, ast.AST]:
        """The parts of `node` that do not share its scope, each with the scope that it has."""
        match node:
            case ast.arg(annotation=annotation):
                return {annotation: self.scope(scope)} if annotation else {}
            case ast.NamedExpr(target):
                while isinstance(scope, Comprehension):
                    scope = self.scope(scope)
                return {target: scope}
            case ast.ClassDef(body=body):
                return dict.fromkeys(body, node)
        if isinstance(node, Comprehension):
            first = node.generators[0].iter
            return {**dict.fromkeys(ast.iter_child_nodes(node), node), first: scope}
        assert isinstance(node, Function | ast.Lambda)
        parameters = (each for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg))
        inside = [node.body] if isinstance(node, ast.Lambda) else node.body
        return dict.fromkeys([*parameters, *inside], node)

    def _postponed_annotations(self) -> set[ast.AST]:
        imports = (n for n in self._module.body if getattr(n, "module", "") == "__future__")
        if not any(each in self.bindings("annotations") for n in imports for each in ast.walk(n)):
            return set()
        hints = (getattr(n, part, None) for n in self._scopes for part in ("annotation", "returns"))
        return {node for hint in hints if hint for node in ast.walk(hint)}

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
        """The scopes that `node` can see, innermost first. A class's is hidden from those in it."""
        yield (scope := self.scope(node))
        while scope is not self._module:
            if not isinstance(scope := self.scope(scope), ast.ClassDef):
                yield scope


def undefined_names(text: str) -> set[str]:
    return Scopes(parse(text)).undefined()


def position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def first_free(stem: str, is_taken: Callable[[str], bool]) -> str:
    return next(name for name in numbered(stem) if not is_taken(name))


def numbered(stem: str) -> Iterator[str]:
    """`stem`, `stem_2`, `stem_3` and so on."""
    return (f"{stem}_{number}" if number > 1 else stem for number in count(1))


def _bound_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name) | ast.arg(name) | ast.MatchMapping(rest=name):
            return name
        case ast.alias(name, asname):
            return asname or name.partition(".")[0]
    # Definitions, handlers, captures and type parameters all call it `name`.
    name = getattr(node, "name", None)
    return name if isinstance(name, str) else None

"""Slices of a file: the code that a value may be computed from, and what it may go into."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from wellform.python.semantics.calls import passed_to
from wellform.python.semantics.reaching import reaching
from wellform.python.semantics.scopes import Function
from wellform.python.semantics.source import Source

_Node = TypeVar("_Node", bound=ast.AST)


def ingredients(source: Source, value: ast.expr) -> set[ast.AST]:
    """The parts of `value`, and through variables and the file's functions, their parts.

    Where the trail leaves the file, the result holds the parameter or the import's alias.
    """
    start: ast.AST = value
    return _closure(start, partial(_steps_back, source))


def products(source: Source, value: ast.expr) -> set[ast.expr]:
    """`value`, and the expressions that take it in, through variables and the file's functions."""
    return _closure(value, partial(_steps_forward, source))


def _closure(start: _Node, steps: Callable[[_Node], Iterable[_Node]]) -> set[_Node]:
    found, agenda = set[_Node](), [start]
    while agenda:
        if (node := agenda.pop()) not in found:
            found.add(node)
            agenda += steps(node)
    return found


def _steps_forward(source: Source, value: ast.expr) -> Iterator[ast.expr]:
    match outer := source.parent(value):
        case (
            ast.Assign([ast.Name(name)])
            | ast.AnnAssign(ast.Name(name))
            | ast.AugAssign(ast.Name(name))
        ):
            yield from source.scopes.variable(name, outer).reads
        case ast.Return() if function := source.function(outer):
            yield from source.scopes.variable(function.name, function).reads
        case ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"), [item]) if item is value:
            yield from source.scopes.variable(name, outer).reads
        case ast.keyword() if call := passed_to(source, value):
            yield call
        case ast.Compare() | ast.IfExp() if isinstance(outer, ast.Compare) or outer.test is value:
            return  # it only decides what happens
        case ast.expr():
            yield outer


def _steps_back(source: Source, node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        only = reaching(source, node)
        yield from [only] if only else source.scopes.variable(node.id, node).bindings
    elif isinstance(node, ast.Name):
        giver = next(n for n in source.ancestors(node) if not isinstance(n, _TARGETS))
        if isinstance(giver, ast.AugAssign):
            yield from source.scopes.variable(node.id, node).bindings
        given = (getattr(giver, field, None) for field in ("value", "iter", "context_expr"))
        yield from filter(None, given)
    elif isinstance(node, Function):
        yield from (n for n in ast.walk(node) if isinstance(n, ast.Return | ast.Yield))
    elif isinstance(node, ast.expr | ast.Return | ast.keyword | ast.comprehension):
        yield from (n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr_context))


_TARGETS = ast.Tuple | ast.List | ast.Starred

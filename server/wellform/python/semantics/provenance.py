"""A backward slice: all the code in a file that a value may be computed from."""

import ast
from collections.abc import Iterator

from wellform.python.semantics.reaching import reaching
from wellform.python.semantics.scopes import Function
from wellform.python.semantics.source import Source


def ingredients(source: Source, value: ast.expr) -> set[ast.AST]:
    """The parts of `value`, and through variables and the file's functions, their parts.

    Where the trail leaves the file, the result holds the parameter or the import's alias.
    """
    found: set[ast.AST] = set()
    agenda: list[ast.AST] = [value]
    while agenda:
        if (node := agenda.pop()) not in found:
            found.add(node)
            agenda += _steps_back(source, node)
    return found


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

"""The variables that code at some line can see."""

import ast
from collections.abc import Iterator

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_OWN_SCOPES = (ast.Lambda, ast.comprehension)


def variables(module: ast.Module, line: int, depth: int) -> set[str]:
    """For a statement with `depth` characters of indentation. Imports are left out, because in
    "the current time" or "a random item" the word is seldom the module.
    """
    return set(_bound(module, line, depth))


def _bound(scope: ast.AST, line: int, depth: int) -> Iterator[str]:
    agenda, inner = list(ast.iter_child_nodes(scope)), None
    while agenda:
        match node := agenda.pop():
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.ExceptHandler(name=str(name)):
                yield name
        if isinstance(node, _DEFINITIONS):
            yield node.name
        elif not isinstance(node, _OWN_SCOPES):
            agenda += ast.iter_child_nodes(node)
        # The line may be past the last statement of its block, so the tree's spans do not tell.
        is_open = isinstance(node, ast.stmt) and node.lineno < line and node.col_offset < depth
        if is_open and isinstance(node, ast.stmt) and (inner is None or node.lineno > inner.lineno):
            inner = node
    if isinstance(inner, _DEFINITIONS):
        yield from _bound(inner, line, depth)
